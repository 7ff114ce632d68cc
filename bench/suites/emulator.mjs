// The emulator alone, beside @xterm/headless: 120x40, with 10,000 lines of scrollback.
import assert from 'node:assert/strict';
import xterm from '@xterm/headless';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';

const SCREEN = { cols: 120, rows: 40, scrollback: 10_000 };
const BYTES = 8e6;
const CHUNK = 64 * 1024;

// The text is random, since a repeated line would let the processor predict every branch.
let seed = 1;
const below = (bound) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
const pick = (items) => items[below(items.length)];
const several = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);

const WORDS = 'the request server compiled module in failed warning src/index.ts 200 GET /api/users cache 12ms a of';
const MIXED = '終端 模拟器 こんにちは 世界 テスト 한국어 완료 文件已保存 エラー 🚀 ✅ 👩‍💻 🇯🇵 👍🏽 ❤️ build ok café';
const [word, mixedWord] = [WORDS, MIXED].map((text) => text.split(' ')).map((words) => () => pick(words));
const words = (least, most) => several(least, most, word).join(' ');
const rgb = () => `2;${below(256)};${below(256)};${below(256)}`;
const colored = () => `\x1b[${pick([`3${below(8)}`, `38;5;${below(256)}`, `38;${rgb()}`])}m${word()}\x1b[39m`;
const row = (_, y) =>
  `\x1b[${y + 1};1H\x1b[38;5;${below(256)}m${String(below(99999)).padStart(6)} ` +
  `\x1b[1;3${below(8)}m${words(2, 2)}\x1b[0m │ ${words(6, 11).slice(0, 80)}\x1b[K`;
const redraw = () => Array.from({ length: SCREEN.rows }, row).join('');

const WORKLOADS = {
  'plain logs': () => `10:42:${below(60)} INFO ${words(4, 13)}\r\n`,
  'coloured logs': () => `\x1b[2m10:42:${below(60)}\x1b[22m ${several(3, 8, colored).join(' ')}\r\n`,
  'full-screen redraws': redraw,
  'CJK and emoji': () => `${several(6, 17, mixedWord).join(' ')}\r\n`,
  'synchronized redraws': () => `\x1b[?2026h${redraw()}\x1b[?2026l`,
  'a true colour in each cell': () => `\x1b[38;${rgb()};48;${rgb()}m▀`,
};

/** About BYTES of output, in pieces of whole lines as a program might write them. */
function generate(make) {
  const chunks = [];
  for (let total = 0; total < BYTES; total += chunks.at(-1).length) {
    let text = '';
    while (text.length < CHUNK) text += make();
    chunks.push(Buffer.from(text));
  }
  return chunks;
}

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
  const bytes = generate(make);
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

const history = generate(WORKLOADS['coloured logs']);
const reflow = (term) => () => {
  term.resize(50, SCREEN.rows);
  term.resize(SCREEN.cols, SCREEN.rows);
};
await compare(
  'reflow a full scrollback',
  { glasstty: reflow(ours(history)), '@xterm/headless': reflow(await theirs(history)) },
  { per: 2 },
);
