// Drives an Ink app, and prints its screen after each step.
import { fileURLToPath } from 'node:url';
import { openPty } from 'glasstty';

const app = await openPty(process.execPath, [fileURLToPath(new URL('pizza.mjs', import.meta.url))], {
  cols: 44,
  rows: 8,
});
const show = async (step) => console.log(`\n${step}\n${await app.snapshot()}`);

await app.waitForText('Name:');
await app.type('Ada');
await show("type('Ada')");

await app.press('enter');
await app.pressUntil('down', '❯ large');
await show("press('enter'), pressUntil('down', '❯ large')");

await app.press(['enter', 'space', 'down', 'down', 'space']);
await show("press(['enter', 'space', 'down', 'down', 'space'])");

await app.press('enter');
await show(`press('enter'), and waitExit() gives ${await app.waitExit()}`);
await app.close();
