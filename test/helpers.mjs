import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { test as baseTest } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { closeAll, configure, openPty } from 'glasstty';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const isBun = !!process.versions.bun;
export const isLinux = process.platform === 'linux';
/** Generous, since it matters only to a test that fails. */
export const PATIENCE = 20_000;

export const fixture = (name) => join(root, 'test', 'fixtures', name);

export function which(program) {
  const executable = (path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  };
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(executable);
}

/** Node itself, also when the tests run on Bun. */
export const node = isBun ? which('node') : process.execPath;

/**
 * A test that closes whatever it opened. `needs` lists programs, or `'linux'`; without one the test is skipped, unless
 * GLASSTTY_TEST_STRICT is set. The body gets `{ dir }`, a scratch directory that is made on first use.
 */
export function test(name, options, body = options) {
  const missing = (options.needs ?? []).filter((need) => (need === 'linux' ? !isLinux : !which(need)));
  if (missing.length > 0 && !process.env.GLASSTTY_TEST_STRICT) {
    return baseTest.skip(`${name} (skipped: needs ${missing.join(', ')})`, () => {});
  }
  return baseTest(name, { timeout: options.timeout ?? 120_000 }, async () => {
    let dir;
    configure({ timeout: PATIENCE });
    try {
      await body({
        get dir() {
          return (dir ??= realpathSync(mkdtempSync(join(tmpdir(), 'glasstty-test-'))));
        },
      });
    } finally {
      await closeAll();
      if (dir) rmSync(dir, { recursive: true, force: true });
    }
  });
}

export const sh = (script, options) => openPty('sh', ['-c', script], options);

/** The error with which `promise` rejects. */
export const failure = (promise) =>
  promise.then(
    () => assert.fail('it should have rejected'),
    (error) => error,
  );

/** A zombie is not alive: it waits for a parent that is not ours. */
export function isAlive(pid) {
  assert.ok(pid > 1, `${pid} is not a pid`);
  if (!isLinux) return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

/** Whether the pid is still taken, even by a zombie. */
export const exists = (pid) => (isLinux ? existsSync(`/proc/${pid}`) : isAlive(pid));

/** Polls for what no handle can wait for, such as the end of another host's processes. */
export async function eventually(condition, what, timeout = PATIENCE) {
  for (const deadline = Date.now() + timeout; !(await condition()); await delay(5)) {
    assert.ok(Date.now() < deadline, `timed out waiting until ${what}`);
  }
}

/** A seeded source of whole numbers below a bound (xorshift32). */
export function random(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % bound;
  };
}
