import { expect, test } from 'bun:test';
import { openPty } from 'glasstty';
import 'glasstty/bun';

test('orders a pizza', async () => {
  await using app = await openPty(process.execPath, ['examples/pizza.mjs']);
  await app.type('Linus\n');
  await expect(app).toShow('❯ small');
  await expect(app).not.toShow('Name:');
  await app.press(['enter', 'down', 'space', 'enter']);
  await expect(app).toShow('Order: Linus/small/olives.', { style: { fg: 'green' } });
  await expect(app).toExitWith(0);
}, 30_000);
