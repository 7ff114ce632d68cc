// Times contenders side by side, and prints one line for each workload.

export const runtime = process.versions.bun ? 'Bun' : 'Node';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Gives each contender's median time in milliseconds. They take turns, so that noise falls on all alike, and the
 * first round only warms up. A contender that returns a number has timed itself, to leave out its setup.
 */
export async function measure(contenders, { rounds = 7, repeat = 1 } = {}) {
  const entries = Object.entries(contenders).filter(([, run]) => run);
  const times = Object.fromEntries(entries.map(([name]) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, run] of entries) {
      let total = 0;
      for (let count = 0; count < repeat; count++) {
        const started = performance.now();
        const own = await run();
        total += typeof own === 'number' ? own : performance.now() - started;
      }
      if (round > 0) times[name].push(total / repeat);
    }
  }
  return Object.fromEntries(entries.map(([name]) => [name, median(times[name])]));
}

export const format = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));

/** Prints the times, divided by `per`, with how many times as fast as each the first contender is. */
export function report(workload, times, { unit = 'ms', per = 1 } = {}) {
  const [[, ours]] = Object.entries(times);
  const cells = Object.entries(times).map(
    ([name, time], index) =>
      `${name} ${format(time / per)} ${unit}${index > 0 ? ` (${(time / ours).toFixed(2)}x)` : ''}`,
  );
  console.log(`${runtime.padEnd(5)}${workload.padEnd(46)}${cells.join(' | ')}`);
}

export async function compare(workload, contenders, options) {
  const times = await measure(contenders, options);
  report(workload, times, options);
  return times;
}
