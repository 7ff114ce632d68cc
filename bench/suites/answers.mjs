// A key, and then the screen with all that the key has caused.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchTerminal } from 'tuistory';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';

const directory = mkdtempSync(join(tmpdir(), 'glasstty-bench-'));
const file = join(directory, 'lines.txt');
writeFileSync(file, Array.from({ length: 2000 }, (_, index) => `line ${index}\n`).join(''));
const ink = fileURLToPath(new URL('../../examples/pizza.mjs', import.meta.url));

const PROGRAMS = {
  // less does not know the terminal that tuistory names.
  less: { command: 'env', args: ['TERM=xterm-256color', 'less', file], ready: 'line 0', key: 'j' },
  Vim: { command: 'vim', args: ['--clean', '-n', file], ready: 'line 0', key: 'j' },
  Neovim: { command: 'nvim', args: ['--clean', '-n', file], ready: 'line 0', key: 'j' },
  Ink: { command: 'node', args: [ink], ready: 'Name:', key: 'a' },
  fzf: { command: 'sh', args: ['-c', `fzf <${file}`], ready: '2000/2000', key: 'up' },
};

for (const [name, { command, args, ready, key }] of Object.entries(PROGRAMS)) {
  const ours = await glasstty.openPty(command, args);
  const theirs = await launchTerminal({ command, args, cols: 80, rows: 24, env: { CI: undefined } });
  await Promise.all([ours.waitForText(ready), theirs.waitForText(ready)]);
  await ours.waitForIdle();
  const contenders = {
    async glasstty() {
      await ours.press(key);
      await ours.snapshot();
    },
    async tuistory() {
      await theirs.press(key);
      await theirs.text();
    },
  };
  await compare(`a key and a snapshot on ${name}`, contenders, { rounds: 7, repeat: 3 });
  await ours.close();
  theirs.close();
}
rmSync(directory, { recursive: true });
