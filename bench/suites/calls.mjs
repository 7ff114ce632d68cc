// Every public call, on a usual input and on one about ten times as large, worst first. A growth well above the
// growth of the input would be a bug.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Writable } from 'node:stream';
import { matchers } from '../../dist/matchers.js';
import glasstty from '../glasstty.mjs';
import { format, measure, runtime } from '../measure.mjs';
import { generate, WORKLOADS } from '../workloads.mjs';

const { closeAll, configure, EOF, Emulator, openProcess, openPty, openStream } = glasstty;
const directory = mkdtempSync(join(tmpdir(), 'glasstty-bench-'));
const file = (name) => join(directory, name);
configure({ timeout: 60_000 });

/** About `scale` times the usual: the screen is 400x200 at 10, which is 17 times the cells. */
async function calls(scale) {
  const size = scale === 1 ? { cols: 120, rows: 40 } : { cols: 400, rows: 200 };
  const [cells, count] = [size.cols * size.rows, 100 * scale];
  const logs = generate(WORKLOADS['coloured logs'], 150_000 * scale).join('');
  const secrets = Array.from({ length: count }, (_, index) => `secret-${(index * 2654435761).toString(36)}`);
  const showing = async (text, options) => {
    writeFileSync(file('output'), `${text}THE-END`);
    const app = await openPty('sh', ['-c', 'stty raw -echo; cat "$0"; exec cat >/dev/null', file('output')], {
      ...size,
      ...options,
    });
    await app.waitForText('THE-END');
    await app.waitForIdle();
    return app;
  };
  const log = await showing(`\x1b[?1002;1006h${logs}`);
  const styled = await showing(Array.from({ length: cells - 8 }, WORKLOADS['a true colour in each cell']).join(''));
  const redrawn = await showing(Array.from({ length: count }, WORKLOADS['synchronized redraws']).join(''));
  const secretive = await showing(logs + secrets.join(' '), { secrets });
  const veteran = await showing('');
  for (let index = 0; index < 20 * count; index++) await veteran.send('x');
  const emulator = new Emulator(size);
  emulator.write(logs);

  const fresh = (read) => () => (emulator.write('x\b'), read(emulator));
  const failing = (app) => () => app.waitForText('something absent', { timeout: 0 }).catch(() => {});
  const overStream = (body, options) => async () => {
    const pipe = new PassThrough();
    const session = openStream(pipe, options);
    pipe.end(logs);
    await body(session);
    await session.close();
  };
  const rows = Array.from({ length: size.rows }, (_, y) => y);
  return {
    'openPty and close': async () => (await openPty('cat', [], size)).close(),
    'openProcess, waitExit and close': async () => {
      const app = await openProcess('head', ['-c', String(logs.length), '/dev/zero']);
      await app.waitExit();
      await app.close();
    },
    'new Emulator': () => new Emulator(size),
    'text()': fresh((term) => term.text()),
    'scrollback()': fresh((term) => term.scrollback()),
    'includes, absent': fresh((term) => term.includes('absent')),
    'includes a RegExp, in the scrollback': fresh((term) => term.includes(/\w+ absent$/m, { scrollback: true })),
    'includes, normalizeWhitespace': fresh((term) => term.includes('is absent', { normalizeWhitespace: true })),
    'resize with reflow, there and back': () => (emulator.resize(50, size.rows), emulator.resize(size.cols, size.rows)),
    'spans of every row, each cell styled': () => rows.map((y) => styled.term.spans(y)),
    'cellAt of every cell': () =>
      rows.forEach((y) => Array.from({ length: size.cols }, (_, x) => styled.term.cellAt(x, y))),
    'toAnsi, each cell styled': () => styled.term.toAnsi(),
    'toSvg, each cell styled': () => styled.term.toSvg(),
    'snapshot with styles, each cell styled': () => styled.snapshot({ styles: true }),
    'snapshot with masks': () => log.snapshot({ mask: [/\d+/, 'server'] }),
    'snapshot, many secrets': () => secretive.snapshot(),
    'screenshot as PNG': () => log.screenshot(file('shot.png')),
    'locator count(), a match in each cell': () => styled.getByText('▀').count(),
    'locator all(), and box() of each': () =>
      Promise.all(
        log
          .getByText('e')
          .all()
          .map((match) => match.box()),
      ),
    'waitForText, already there': () => log.waitForText('THE-END'),
    'waitForIdle, already idle': () => log.waitForIdle(),
    'toShow with a style': () => matchers.toShow.call({}, log, 'THE-END', { style: { bold: false } }),
    'not.toHaveShown, logs': () => matchers.toHaveShown.call({ isNot: true }, log, 'absent'),
    'not.toHaveShown, redraws': () => matchers.toHaveShown.call({ isNot: true }, redrawn, 'absent'),
    'frames()': () => redrawn.frames(),
    'saveTrace as HTML': () => redrawn.saveTrace(file('trace.html')),
    'saveTrace as a cast, many secrets': () => secretive.saveTrace(file('trace.cast')),
    'a failed wait': failing(redrawn),
    'a failed wait, many secrets': failing(secretive),
    'a failed wait, long-lived session': failing(veteran),
    'output()': () => log.output(),
    'waitForOutput, at the end': () => log.waitForOutput(/THE-E\w+/),
    'transcript(), many secrets': () => secretive.transcript(),
    'transcript(), long-lived session': () => veteran.transcript(),
    'expect, line by line': overStream(async (session) => {
      while ((await session.expect([EOF, /absent \d+/, { line: /\S/ }])).index > 0);
    }),
    'log, many secrets': overStream(
      (session) => (session.log(new Writable({ write: (chunk, _, done) => done() })), session.expect(EOF)),
      { secrets },
    ),
    'type, 100 or 1,000 characters': () => log.type('x'.repeat(count)),
    'paste, 100 KB or 1 MB': () => log.paste('x'.repeat(1000 * count)),
    'drag, 10 or 100 steps': () => log.drag({ x: 0, y: 0 }, { x: 10 * scale, y: 0 }),
    'processes()': () => log.processes(),
  };
}

const times = [];
for (const scale of [1, 10]) {
  const contenders = Object.entries(await calls(scale)).map(([name, call]) => [name, async () => void (await call())]);
  times.push(await measure(Object.fromEntries(contenders), { rounds: 5 }));
  await closeAll();
}
rmSync(directory, { recursive: true });

const [usual, large] = times;
for (const name of Object.keys(large).sort((a, b) => large[b] - large[a])) {
  const cells = [usual[name], large[name]].map((time) => `${format(time)} ms`.padStart(12));
  console.log(
    `${runtime.padEnd(5)}${name.padEnd(42)}${cells.join('')}  grows ${(large[name] / usual[name]).toFixed(1)}x`,
  );
}
