// A persistent shell, against starting a process for each command.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import glasstty from '../glasstty.mjs';
import { compare, format, runtime } from '../measure.mjs';

const exec = promisify(execFile);
const shell = await glasstty.openShell();
const expect = (actual, wanted) => {
  if (actual !== wanted) throw new Error(`got ${actual}, not ${wanted}`);
};

const script = 'x=1; echo "hi $x"';
await compare(
  'a small Bash script',
  {
    glasstty: async () => expect((await shell.run({ script })).stdout.text(), 'hi 1\n'),
    execFile: async () => expect((await exec('bash', ['-c', script])).stdout, 'hi 1\n'),
  },
  { repeat: 200 },
);
await compare(
  'an argument list',
  {
    glasstty: async () => expect((await shell.run(['/bin/echo', 'hi'])).stdout.text(), 'hi\n'),
    execFile: async () => expect((await exec('/bin/echo', ['hi'])).stdout, 'hi\n'),
  },
  { repeat: 200 },
);

const SIZE = 1e9;
const flood = ['head', '-c', String(SIZE), '/dev/zero'];
const throughShell = async () => expect((await shell.run(flood)).stdout.received, SIZE);
const before = process.memoryUsage.rss();
let peak = before;
const sampler = setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 10);
await throughShell();
clearInterval(sampler);
console.log(
  `${runtime.padEnd(5)}${'1 GB of output: peak growth of memory'.padEnd(46)}${format((peak - before) / 1e6)} MB`,
);
await compare(
  '1 GB of output',
  {
    glasstty: throughShell,
    '| cat': () => exec('sh', ['-c', `${flood.join(' ')} | cat >/dev/null`]),
    spawn: () => once(spawn(flood[0], flood.slice(1)).stdout.resume(), 'end'),
  },
  { rounds: 3 },
);
await shell.close();
