// Programs that we did not write, typed at, resized and checked with no waits for text, beside four busy loops.
// SOAK_PROGRAMS, a regular expression, picks some by name, and SOAK_RUNS sets the number of runs.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openPty } from 'glasstty';
import { matchers } from 'glasstty/matchers';
import { SCENARIOS } from './programs/scenarios.mjs';
import { countFailures, report, size, underLoad } from './tools.mjs';

const names = Object.keys(SCENARIOS).filter((name) => new RegExp(process.env.SOAK_PROGRAMS ?? '').test(name));
const runs = Number(process.env.SOAK_RUNS ?? size(1000, 20));
/** The first snapshot of each screen, which every later one must equal. */
const snapshots = new Map();

async function checkScreen(app, title, expected) {
  const screen = await app.snapshot();
  assert.match(screen, expected);
  if (!snapshots.has(title)) snapshots.set(title, screen);
  assert.equal(screen, snapshots.get(title));
}

const passesNot = async (matcher, app, text) => !(await matchers[matcher].call({ isNot: true }, app, text)).pass;

async function drive(name) {
  const { command, prepare, enter, shows, resized, provoke, error } = SCENARIOS[name];
  const home = mkdtempSync(join(tmpdir(), 'glasstty-soak-'));
  const folders = ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => [`XDG_${kind}_HOME`, undefined]);
  const extraEnv = { HOME: home, ...Object.fromEntries(folders) };
  const app = await openPty(command[0], command.slice(1), { cwd: prepare?.(home) ?? home, extraEnv });
  try {
    await enter(app);
    await checkScreen(app, name, shows);
    app.resize(100, 30);
    await checkScreen(app, `${name}, resized`, resized);
    assert.ok(await passesNot('toShow', app, error), 'an absence that holds has failed');
    await provoke(app);
    assert.ok(!(await passesNot('toHaveShown', app, error)), 'an absence that must fail has passed');
  } catch (failure) {
    const trace = join(tmpdir(), `glasstty-soak-${app.pid}.cast`);
    await app.saveTrace(trace);
    throw new Error(`${name}, recorded in ${trace}: ${failure.message}`, { cause: failure });
  } finally {
    await app.close();
    rmSync(home, { recursive: true });
  }
}

await underLoad(async () => {
  const wrong = await countFailures(runs, 4, (run) => drive(names[run % names.length]));
  report(wrong === 0, `${wrong} wrong in ${runs} runs of ${names.join(', ')}`);
});
