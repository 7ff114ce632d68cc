// Kinds of output, for a 120x40 screen.

export const SCREEN = { cols: 120, rows: 40, scrollback: 10_000 };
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

export const WORKLOADS = {
  'plain logs': () => `10:42:${below(60)} INFO ${words(4, 13)}\r\n`,
  'coloured logs': () => `\x1b[2m10:42:${below(60)}\x1b[22m ${several(3, 8, colored).join(' ')}\r\n`,
  'full-screen redraws': redraw,
  'CJK and emoji': () => `${several(6, 17, mixedWord).join(' ')}\r\n`,
  'synchronized redraws': () => `\x1b[?2026h${redraw()}\x1b[?2026l`,
  'a true colour in each cell': () => `\x1b[38;${rgb()};48;${rgb()}m▀`,
};

/** About `size` bytes of output, in pieces of whole lines as a program might write them. */
export function generate(make, size) {
  const chunks = [];
  for (let total = 0; total < size; total += chunks.at(-1).length) {
    let text = '';
    while (text.length < CHUNK) text += make();
    chunks.push(Buffer.from(text));
  }
  return chunks;
}
