import { spawn } from 'node:child_process';
import { configure } from 'glasstty';
import { isBun } from '../test/common.mjs';

configure({ timeout: 60_000 });

/** The full figure, or the one for CI's short round. */
export const size = (full, short) => (process.env.SOAK_SHORT ? short : full);

export function report(passed, words) {
  console.log(`${isBun ? 'Bun ' : 'Node'} ${passed ? 'ok    ' : 'FAILED'} ${words}`);
  if (!passed) process.exitCode = 1;
}

/** Runs `body` beside four busy loops. Each also stops by itself once this process is gone. */
export async function underLoad(body) {
  const loop = `while kill -0 ${process.pid}; do i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; done`;
  const loops = Array.from({ length: 4 }, () => spawn('sh', ['-c', loop], { stdio: 'ignore' }));
  try {
    return await body();
  } finally {
    for (const child of loops) child.kill();
  }
}

/** Calls `run` with each number below `count`, `width` at a time, and gives how many calls failed. */
export async function countFailures(count, width, run) {
  let [next, failures] = [0, 0];
  const lane = async () => {
    while (next < count) await run(next++).catch((error) => console.error(error, `(failure ${++failures})`));
  };
  await Promise.all(Array.from({ length: width }, lane));
  return failures;
}
