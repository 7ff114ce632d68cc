import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import { closeAll, openPty } from 'glasstty';

afterEach(() => closeAll());

// With node:test, the waits are the assertions.
test('orders a pizza', async () => {
  const app = await openPty(process.execPath, ['examples/pizza.mjs']);
  await app.type('Ada\n');
  await app.press(['enter', 'space', 'enter']);
  const { groups } = await app.waitForText(/Order: (?<order>.*)\./);
  assert.equal(groups.order, 'Ada/small/basil');
  assert.equal(await app.waitExit(), 0);
});
