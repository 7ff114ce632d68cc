import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import glasstty from '../glasstty.mjs';
import { measure, report } from '../measure.mjs';

const FRAMES = 1000;
const WORDS = 'build test deploy cache worker queue index query socket buffer render parse'.split(' ');
const dir = mkdtempSync(join(tmpdir(), 'glasstty-bench-'));

/** A full row of coloured words between borders, different for each seed. */
function row(seed) {
  const word = (column) => {
    const hash = Math.imul(seed * 8 + column + 1, 0x9e3779b1) >>> 8;
    return `\x1b[${hash % 3 === 0 ? 1 : 22};${31 + (hash % 7)}m${WORDS[hash % WORDS.length].padEnd(10)}`;
  };
  return `│${String(seed).padEnd(8)}${Array.from({ length: 7 }, (_, column) => word(column)).join('')}\x1b[0m│`;
}

/** Every frame repaints the whole screen, on which `changing` rows are new. */
async function play(changing, options) {
  const screen = (frame) => Array.from({ length: 24 }, (_, y) => row(y < changing ? frame * 24 + y : y)).join('\n');
  const frames = Array.from({ length: FRAMES }, (_, frame) => `\x1b[?2026h\x1b[H${screen(frame)}\x1b[?2026l`);
  writeFileSync(join(dir, 'output'), frames.join(''));
  const app = await glasstty.openPty('cat', [join(dir, 'output')], options);
  await app.waitExit();
  return app;
}

async function time(workload, file, save) {
  const path = join(dir, file);
  const times = await measure({ glasstty: () => save(path) }, { rounds: 15 });
  report(`${workload} (${Math.round(statSync(path).size / 1024)} KB)`, times);
}

const [usual, restless, guarded] = [await play(3), await play(24), await play(3, { secrets: ['hunter2'] })];
await time('PNG of a full 80x24 screen', 'shot.png', (path) => usual.screenshot(path));
await time('SVG of the same', 'shot.svg', (path) => usual.screenshot(path));
await time('1,000 frames as HTML', 'trace.html', (path) => usual.saveTrace(path));
await time('the same, with a secret set', 'trace.html', (path) => guarded.saveTrace(path));
await time('the same, every row new', 'trace.html', (path) => restless.saveTrace(path));
await time('1,000 frames as a cast', 'trace.cast', (path) => usual.saveTrace(path));
await glasstty.closeAll();
rmSync(dir, { recursive: true });
