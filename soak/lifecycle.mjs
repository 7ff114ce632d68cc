// The promises of docs/lifecycle.md, at full length. Linux only, for it reads /proc.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { closeAll, openPty } from 'glasstty';
import { eventually, fixture, isAlive, isBun, sh } from '../test/common.mjs';
import { countFailures, report, size, underLoad } from './tools.mjs';

const megabytes = () => process.memoryUsage.rss() / 2 ** 20;

// V8 doubles its young generation at a moment of its own choosing, which would look like a leak of 16 MB.
if (!isBun) setFlagsFromString('--semi-space-growth-factor=1');

/** Finalizers run in a later task than the collection. */
async function settledMegabytes() {
  for (let round = 0; round < 3; round++) {
    if (isBun) Bun.gc(true);
    else globalThis.gc();
    await delay(50);
  }
  return megabytes();
}

async function flood() {
  const quiet = await sh('stty raw -echo; exec cat');
  const answer = async (token) => {
    const started = performance.now();
    await quiet.send(`\r${token}`);
    await quiet.waitFor((term) => term.includes(token));
    return performance.now() - started;
  };
  for (let count = 0; count < 200; count++) await answer(`(${count})`);
  const [before, seconds, times] = [await settledMegabytes(), size(60, 3), []];
  const yes = await openPty('yes');
  let peak = 0;
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await delay(20)) {
    times.push(await answer(`<${times.length}>`));
    peak = Math.max(peak, megabytes() - before);
  }
  report(
    peak < 64,
    `${seconds} s of yes (${(yes.mark().offset / 2 ** 20).toFixed(0)} MB) added ${peak.toFixed(0)} MB at most`,
  );
  times.sort((a, b) => a - b);
  const at = (share) => times[Math.floor((times.length - 1) * share)].toFixed(2);
  console.log(
    `            meanwhile another session answered in ${at(0.5)} ms (median), ${at(0.99)} (99%), ${at(1)} (worst)`,
  );
  await closeAll();
}

async function manyAtOnce() {
  const before = await settledMegabytes();
  const apps = await Promise.all(Array.from({ length: 500 }, () => openPty('cat', [], { echo: false })));
  await Promise.all(apps.map((app, index) => app.sendLine(`<${index}>`).then(() => app.waitForText(`<${index}>`))));
  const each = (((await settledMegabytes()) - before) * 1024) / apps.length;
  await closeAll();
  report(
    each < 1024 && !apps.some(({ pid }) => isAlive(pid)),
    `500 sessions ran at once, with ${each.toFixed(0)} KB for each`,
  );
}

async function opensAndCloses() {
  const threads = () => readdirSync('/proc/self/task');
  const read = (thread, file) => readFileSync(`/proc/self/task/${thread}/${file}`, 'latin1');
  const counts = () => ({
    descriptors: readdirSync('/proc/self/fd').length,
    // The runtime's own threads come and go.
    threads: threads().filter((thread) => read(thread, 'comm').startsWith('glasstty')).length,
    children: threads().flatMap((thread) => read(thread, 'children').match(/\d+/g) ?? []).length,
  });
  const cycle = async () => {
    const app = await sh('echo word; read line');
    await app.waitForText('word');
    await app.close();
  };
  await countFailures(size(3000, 1000), 1, cycle);
  const [before, memory, runs] = [counts(), await settledMegabytes(), size(10_000, 1000)];
  const failures = await countFailures(runs, 1, cycle);
  const [after, growth] = [counts(), (await settledMegabytes()) - memory];
  const same = JSON.stringify(before) === JSON.stringify(after);
  report(
    failures === 0 && same && growth < 16,
    `${runs} opens and closes: ${JSON.stringify(before)} became ${JSON.stringify(after)}, and memory grew ${growth.toFixed(1)} MB`,
  );
}

async function lastOutput() {
  const [runs, lines] = [size(1000, 50), 35_000];
  const expected = Array.from({ length: lines }, (_, index) => `${index + 1}\n`).join('');
  const run = async () => {
    const app = await openPty('seq', ['1', String(lines)]);
    await app.waitExit();
    assert.ok(app.term.text()[22] === String(lines) && app.output() === expected);
    await app.close();
  };
  const losses = await underLoad(() => countFailures(runs, 4, run));
  report(losses === 0, `${losses} losses in ${runs} runs of 200 KB just before exit, under load`);
}

async function workers() {
  const count = size(200, 20);
  const pids = JSON.parse(
    execFileSync(process.execPath, [fixture('hosts/workers.mjs'), String(count)], { encoding: 'utf8' }),
  );
  await eventually(() => !pids.some(isAlive), 'their programs are gone', 2000);
  report(pids.length === count, `${pids.length} workers were terminated in a flood, with no crash and nothing left`);
}

for (const run of [flood, manyAtOnce, opensAndCloses, lastOutput, workers]) await run();
