// Forms and a vim edit, typed with no waits, beside four busy loops.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openPty } from 'glasstty';
import { fixture, node } from '../test/common.mjs';
import { EXPECTED, fill } from '../test/fixtures/forms/answers.mjs';
import { countFailures, report, size, underLoad } from './tools.mjs';

const directory = mkdtempSync(join(tmpdir(), 'glasstty-soak-'));

async function using(opening, body) {
  const app = await opening;
  await body(app).finally(() => app.close());
}

const form = (name) => () =>
  using(openPty(node, [fixture(`forms/${name}.mjs`)]), async (app) => {
    await fill(app, name);
    await app.waitForText(EXPECTED);
  });

const vim = (run) =>
  using(openPty('vim', ['--clean', '-n', String(run)], { cwd: directory }), async (app) => {
    await app.type('ione\nthree\x1bOtwo\x1bggdd:wq\n');
    assert.deepEqual([await app.waitExit(), readFileSync(join(directory, String(run)), 'utf8')], [0, 'two\nthree\n']);
  });

const inkKeys = () =>
  using(openPty(node, [fixture('ink-keys.mjs')]), async (app) => {
    await app.waitForText('ready');
    for (const key of ['x', 'escape', 'a', 'escape', 'up', 'enter']) void app.sendKey(key);
    await app.waitForText('got x escape a escape up.');
  });

const kinds = [...['ink', 'inquirer', 'clack', 'readline'].map(form), vim];
const [forms, escapes] = [size(1000, 25), size(100, 4)];
await underLoad(async () => {
  const wrong = await countFailures(forms, 4, (run) => kinds[run % kinds.length](run));
  report(wrong === 0, `${wrong} wrong in ${forms} runs of Ink, Inquirer, Clack, readline and vim`);
  const merged = await countFailures(escapes, 4, inkKeys);
  report(merged === 0, `${merged} wrong in ${escapes} runs of Escape and other keys on Ink`);
});
rmSync(directory, { recursive: true });
