import { openPty } from 'glasstty';
import 'glasstty/vitest';
import { expect, test } from 'vitest';

test('orders a pizza', async () => {
  await using app = await openPty(process.execPath, ['examples/pizza.mjs']);
  await app.waitForText('Name:');
  await app.type('Ada');
  await app.press(['enter', 'down', 'enter', 'space']);
  await expect(app).toShow('[x] basil', { style: { inverse: true } });
  expect(await app.snapshot({ styles: true })).toMatchSnapshot();
  await app.press('enter');
  await expect(app).toExitWith(0);
}, 30_000);
