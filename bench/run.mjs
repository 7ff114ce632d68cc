// Runs each file of suites/ in a process of its own, on Node and on Bun.
//   npm run bench -- [node] [bun] [SUITE...]
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { cpus, release } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
const env = { ...process.env, PATH: [join(here, '..', 'node_modules', '.bin'), process.env.PATH].join(delimiter) };
if (!existsSync(join(here, 'node_modules')))
  execFileSync('npm', ['ci', '--ignore-scripts'], { cwd: here, stdio: 'inherit' });

const runtimes = { node: process.execPath, bun: 'bun' };
const suites = readdirSync(join(here, 'suites')).map((file) => file.replace('.mjs', ''));
const words = process.argv.slice(2);
const unknown = words.find((word) => !(word in runtimes) && !suites.includes(word));
if (unknown) throw new Error(`unknown suite "${unknown}"; the suites are ${suites.join(', ')}`);
const chosen = (all) => (all.some((name) => words.includes(name)) ? all.filter((name) => words.includes(name)) : all);

const bunVersion = execFileSync('bun', ['--version'], { env, encoding: 'utf8' }).trim();
console.log(
  `${cpus().length} x ${cpus()[0].model}, ${process.platform} ${release()}, Node ${process.versions.node}, Bun ${bunVersion}`,
);
console.log('In brackets: how many times as fast glasstty is.');
for (const suite of chosen(suites)) {
  console.log(`\n${suite}`);
  for (const runtime of chosen(Object.keys(runtimes))) {
    const { status } = spawnSync(runtimes[runtime], [join(here, 'suites', `${suite}.mjs`)], { env, stdio: 'inherit' });
    if (status !== 0) process.exitCode = 1;
  }
}
