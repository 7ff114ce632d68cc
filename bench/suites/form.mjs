// A name, a menu and a list of checkboxes, from the first key to the result.
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { launchTerminal } from 'tuistory';
import { EXPECTED, fill, KEYS_AFTER_NAME } from '../../test/fixtures/forms/answers.mjs';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';

async function timed(app, answer) {
  await app.waitForText('Name:');
  // tuistory loses a first key that comes with Ink's first frame.
  await delay(200);
  const started = performance.now();
  await answer();
  await app.waitForText(EXPECTED);
  const time = performance.now() - started;
  await app.close();
  return time;
}

for (const form of ['ink', 'inquirer', 'clack']) {
  const args = [fileURLToPath(new URL(`../../test/fixtures/forms/${form}.mjs`, import.meta.url))];
  const contenders = {
    async glasstty() {
      const app = await glasstty.openPty('node', args);
      return timed(app, () => fill(app, form));
    },
    async tuistory() {
      const app = await launchTerminal({ command: 'node', args, cols: 80, rows: 24, env: { CI: undefined } });
      return timed(app, async () => {
        await app.type('Ada');
        for (const key of KEYS_AFTER_NAME) await app.press(key);
      });
    },
  };
  await compare(`a form on ${form}`, contenders, { rounds: 5 });
}
