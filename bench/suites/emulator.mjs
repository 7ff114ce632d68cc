// The emulator alone, beside @xterm/headless: 120x40, with 10,000 lines of scrollback.
import assert from 'node:assert/strict';
import xterm from '@xterm/headless';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';
import { generate, SCREEN, WORKLOADS } from '../workloads.mjs';

const BYTES = 8e6;

function ours(chunks) {
  const term = new glasstty.Emulator(SCREEN);
  for (const chunk of chunks) term.write(chunk);
  return term;
}

async function theirs(chunks) {
  const term = new xterm.Terminal({ ...SCREEN, allowProposedApi: true });
  // Queued all at once, so that it never waits for the next chunk.
  for (const chunk of chunks) term.write(chunk);
  await new Promise((resolve) => term.write('', resolve));
  return term;
}

function theirText({ rows, buffer: { active } }) {
  return Array.from({ length: rows }, (_, y) => active.getLine(active.baseY + y).translateToString(true));
}

for (const [name, make] of Object.entries(WORKLOADS)) {
  const bytes = generate(make, BYTES);
  const megabytes = bytes.reduce((sum, chunk) => sum + chunk.length, 0) / 1e6;
  const [a, b] = [ours(bytes).text(), theirText(await theirs(bytes))];
  assert.equal(a.at(-2), b.at(-2).trimEnd(), `the screens differ after ${name}`);
  for (const [form, chunks] of Object.entries({ bytes, strings: bytes.map(String) })) {
    await compare(
      `${name}, as ${form}`,
      { glasstty: () => ours(chunks).text(), '@xterm/headless': async () => theirText(await theirs(chunks)) },
      { rounds: 5, per: megabytes, unit: 'ms/MB' },
    );
  }
}

const history = generate(WORKLOADS['coloured logs'], BYTES);
const reflow = (term) => () => {
  term.resize(50, SCREEN.rows);
  term.resize(SCREEN.cols, SCREEN.rows);
};
await compare(
  'reflow a full scrollback',
  { glasstty: reflow(ours(history)), '@xterm/headless': reflow(await theirs(history)) },
  { per: 2 },
);
