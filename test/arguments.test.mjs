import assert from 'node:assert/strict';
import { configure, delegate, Emulator, openProcess, openPty, openStream, retry } from 'glasstty';
import { failure, sh, test } from './helpers.mjs';

async function assertRefused(cases) {
  for (const [call, Kind, name] of cases) {
    const error = await failure((async () => call())());
    assert.equal(error.constructor, Kind, `${call}: ${error.stack}`);
    assert.ok(error.message.includes(name), `${call}: ${error.message}`);
    assert.match(
      error.stack.split('\n').find((line) => /^\s+at /.test(line)),
      /arguments\.test\.mjs/,
      String(call),
    );
  }
}

test('bad arguments to open are refused by name', () => {
  const option = (options, Kind, name) => [() => openPty('true', [], options), Kind, name];
  return assertRefused([
    [() => openPty(), TypeError, 'command'],
    [() => openPty(''), TypeError, 'command'],
    [() => openPty('tr\0ue'), TypeError, 'command'],
    [() => openPty('true', 'a'), TypeError, 'args'],
    [() => openPty('true', { cols: 80 }), TypeError, 'args'],
    [() => openPty('true', ['a', 1]), TypeError, 'args[1]'],
    [() => openPty('true', ['a\0']), TypeError, 'args[0]'],
    option(null, TypeError, 'options'),
    ...[0, -1, 1.5, NaN, Infinity, 1e6].map((cols) => option({ cols }, RangeError, 'cols')),
    option({ rows: '24' }, TypeError, 'rows'),
    option({ scrollback: 1e12 }, RangeError, 'scrollback'),
    option({ timeout: -1 }, RangeError, 'timeout'),
    option({ maxBuffer: 0 }, RangeError, 'maxBuffer'),
    option({ columns: 80 }, TypeError, 'unknown option "columns"'),
    option({ pace: { delay: 1 } }, TypeError, 'pace.delay'),
    option({ anchor: 'top' }, TypeError, 'anchor'),
    option({ cwd: '/t\0mp' }, TypeError, 'cwd'),
    option({ env: { A: 1 } }, TypeError, 'env.A'),
    option({ extraEnv: { A: 'a\0' } }, TypeError, 'env.A'),
    option({ extraEnv: { 'A=B': 'c' } }, TypeError, 'A=B'),
    option({ secrets: 'word' }, TypeError, 'secrets'),
    option({ terminal: { background: 'darkish' } }, TypeError, 'terminal.background'),
    [() => openProcess('true', [], { cols: 80 }), TypeError, 'cols'],
    [() => openStream({}), TypeError, 'stream'],
    [() => configure({ row: 1 }), TypeError, 'row'],
    [() => new Emulator({ cols: 0 }), RangeError, 'cols'],
    [() => retry(() => {}, { attempts: 0 }), RangeError, 'attempts'],
    [() => delegate('true', [], { taskId: 'a' }), TypeError, 'timeout'],
    [() => delegate('true', [], { taskId: 'a', timeout: Infinity }), RangeError, 'timeout'],
  ]);
});

test("bad arguments to a handle's calls are refused by name, and harm nothing", async () => {
  const [app, other] = [await sh('exec cat'), await sh('true')];
  await assertRefused([
    [() => app.send(1), TypeError, 'data'],
    [() => app.type(), TypeError, 'text'],
    [() => app.press([1]), TypeError, 'keys[0]'],
    [() => app.send('a', { timout: 1 }), TypeError, 'timout'],
    [() => app.send('a', { signal: {} }), TypeError, 'signal'],
    [() => app.sendMouse('poke', 0, 0), TypeError, 'action'],
    [() => app.click(0.5, 0), RangeError, 'x'],
    [() => app.click(0, 0, { button: 'fourth' }), TypeError, 'button'],
    [() => app.drag({ x: 0, y: 0 }, { x: 0, y: 99 }), RangeError, 'to.y'],
    [() => app.resize(80, 0), RangeError, 'rows'],
    [() => app.kill('SIGNOPE'), RangeError, 'SIGNOPE'],
    [() => app.kill(-9), RangeError, 'signal'],
    [() => app.kill({}), TypeError, 'signal'],
    [() => app.waitFor('text'), TypeError, 'predicate'],
    [() => app.waitForText(5), TypeError, 'text'],
    [() => app.waitForText('a', { within: { x: 0 } }), TypeError, 'within.y'],
    [() => app.expect([]), TypeError, 'patterns'],
    [() => app.expect({ line: 1 }), TypeError, 'patterns.line'],
    [() => app.expect('a', { window: 0 }), RangeError, 'window'],
    [() => app.output({ since: other.mark() }), TypeError, 'since'],
    [() => app.snapshot({ mask: [1] }), TypeError, 'mask[0]'],
    [() => app.runDialog([{ next: 'nowhere' }]), TypeError, 'nowhere'],
    [() => app.runDialog([{ sned: 'x' }]), TypeError, 'steps[0].sned'],
    [() => app.term.cellAt(80, 0), RangeError, 'x'],
    [() => app.term.spans(-1), RangeError, 'y'],
    [() => (app.timeout = '1'), TypeError, 'timeout'],
    [() => app.close({ grace: -1 }), RangeError, 'grace'],
  ]);
  await app.sendLine('fine \ud800');
  await app.waitForText('fine \ufffd\nfine \ufffd');
});
