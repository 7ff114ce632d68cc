const { expect, test } = require('@jest/globals');
const { openPty } = require('glasstty');
require('glasstty/jest');

// glasstty/jest closes what a file leaves open.
test('orders a pizza', async () => {
  const app = await openPty(process.execPath, ['examples/pizza.mjs']);
  await app.type('Grace\n');
  await app.pressUntil('down', '❯ large');
  expect(await app.snapshot()).toMatchSnapshot();
  await app.press(['enter', 'space', 'enter']);
  await expect(app).toShow('Order: Grace/large/basil.');
  await expect(app).toHaveShown('Size:');
}, 30_000);
