// A name, a menu and a list of checkboxes, from the first key to the result.
import { fileURLToPath } from 'node:url';
import { launchTerminal } from 'tuistory';
import { EXPECTED, fill, KEYS_AFTER_NAME } from '../../test/fixtures/forms/answers.mjs';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';

async function timed(name, app, answer) {
  await app.waitForText('Name:');
  const started = performance.now();
  await answer();
  await app.waitForText(/Order: .*\./);
  const time = performance.now() - started;
  const screen = await (app.snapshot?.() ?? app.text());
  if (!screen.includes(EXPECTED)) console.log(`     ${name} got a wrong result: ${/Order: .*/.exec(screen)[0]}`);
  await app.close();
  return time;
}

for (const form of ['ink', 'inquirer', 'clack']) {
  const args = [fileURLToPath(new URL(`../../test/fixtures/forms/${form}.mjs`, import.meta.url))];
  const contenders = {
    async glasstty() {
      const app = await glasstty.openPty('node', args);
      return timed('glasstty', app, () => fill(app, form));
    },
    async tuistory() {
      const app = await launchTerminal({ command: 'node', args, cols: 80, rows: 24, env: { CI: undefined } });
      return timed('tuistory', app, async () => {
        await app.type('Ada');
        for (const key of KEYS_AFTER_NAME) await app.press(key);
      });
    },
  };
  await compare(`a form on ${form}`, contenders, { rounds: 5 });
}
