// Runs each file of suites/ on Node and on Bun.
//   npm run bench -- [node] [bun] [SUITE...]
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus, release } from 'node:os';
import { join } from 'node:path';
import { env, install, root, runEach } from '../scripts/each-runtime.mjs';

const suites = join(root, 'bench', 'suites');
install('bench');

const bun = execFileSync('bun', ['--version'], { env: env(), encoding: 'utf8' }).trim();
console.log(
  `${cpus().length} x ${cpus()[0].model}, ${process.platform} ${release()}, Node ${process.versions.node}, Bun ${bun}`,
);
console.log('In brackets: how many times as fast glasstty is.');
runEach(
  readdirSync(suites).map((file) => join(suites, file)),
  process.argv.slice(2),
);
