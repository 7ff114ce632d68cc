// Output through a real pty, with a wait pending.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';
import { FLOOR, openBare, openPeer, PEER } from '../peers.mjs';
import { generate, SCREEN, WORKLOADS } from '../workloads.mjs';

const END = 'THE-END';
const directory = mkdtempSync(join(tmpdir(), 'glasstty-bench-'));

function contenders(make, size, programs) {
  const file = join(directory, 'output');
  // The terminal adds the carriage returns, as it does for a real program.
  writeFileSync(file, `${generate(make, size).join('').replaceAll('\r\n', '\n')}\n${END}`);
  const program = ['sh', ['-c', 'cat "$0"; read line', file]];
  const together = (run) => () => Promise.all(Array.from({ length: programs }, run));
  const peer = (open) =>
    together(async () => {
      const app = open(...program);
      await app.until(END);
      await app.close();
    });
  return {
    glasstty: together(async () => {
      const app = await glasstty.openPty(...program, { ...SCREEN, timeout: Infinity });
      await app.waitFor((term) => term.text().some((line) => line.includes(END)));
      await app.close();
    }),
    [PEER]: peer(openPeer),
    [FLOOR]: peer(openBare),
  };
}

try {
  for (const name of ['plain logs', 'coloured logs', 'full-screen redraws', 'CJK and emoji']) {
    await compare(`cat 12 MB of ${name}`, contenders(WORKLOADS[name], 12e6, 1), { per: 12, unit: 'ms/MB' });
  }
  await compare('100 programs at once, 700 KB each', contenders(WORKLOADS['coloured logs'], 7e5, 100), { rounds: 3 });
} finally {
  rmSync(directory, { recursive: true });
}
