import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openPty, TimeoutError } from 'glasstty';
import { matchers } from 'glasstty/matchers';
import { readCast } from './fixtures/trace/cast.mjs';
import { failure, fixture, node, sh, test } from './helpers.mjs';

const SECRET = 'Zq7x-Wv9k';

const field = (painter, options) => openPty(node, [fixture('trace/field.mjs'), painter], options);

async function saved(app, dir) {
  await app.saveTrace(join(dir, 'trace.cast'));
  await app.saveTrace(join(dir, 'trace.html'));
  const [, data] = /<script id="data"[^>]*>(\[.*?)<\/script>/s.exec(readFileSync(join(dir, 'trace.html'), 'utf8'));
  return { ...readCast(join(dir, 'trace.cast')), data, story: JSON.parse(data)[0] };
}

function assertAbsent(parts, { events, screens, header, data }) {
  for (const text of [JSON.stringify([header, events]), screens.join('\n'), data]) {
    for (const part of parts) assert.ok(!text.includes(part), `${part} is in ${text.slice(0, 2000)}`);
  }
}

test('a cast has output, input, resizes and markers, and replays to the same screen', async ({ dir }) => {
  const app = await sh('printf "\\033[1;32mname?\\033[0m "; read name; echo "héllo $name, at $(stty size)"', {
    cols: 30,
    rows: 5,
  });
  await app.waitForText('name?');
  app.resize(12, 6);
  await app.type('Ada\r');
  await app.waitExit();
  const { header, events, term, of } = await saved(app, dir);
  assert.deepEqual([header.version, header.width, header.height], [2, 30, 5]);
  assert.deepEqual(of('i'), ['A', 'd', 'a', '\r']);
  assert.deepEqual(of('r'), ['12x6']);
  assert.deepEqual(of('m'), ['waitForText "name?"', 'resize 12x6', 'type "Ada", enter', 'waitExit']);
  assert.equal(of('o').join(''), app.output({ raw: true }));
  assert.equal(term.toAnsi(), app.term.toAnsi());
  const times = events.map(([time]) => time);
  assert.deepEqual(
    times,
    times.toSorted((a, b) => a - b),
  );
});

test('a character that is split across reads is whole in a cast', async ({ dir }) => {
  const app = await sh('stty -echo; printf "a\\345\\255"; read _; printf "\\227"');
  await app.waitForText('a');
  await app.press('enter');
  await app.waitExit();
  assert.deepEqual((await saved(app, dir)).of('o'), ['a', '字']);
});

test("vim's session replays to the same screen", { needs: ['vim'] }, async ({ dir }) => {
  const app = await openPty('vim', ['-u', 'NONE', '-N', '-n', '-c', 'syntax on', fixture('trace/field.mjs')]);
  await app.waitForText('PAINTERS');
  await app.type(':vsplit\r');
  app.resize(100, 30);
  await app.type('Go// 日本語');
  await app.waitForText('日本語');
  await app.waitForIdle();
  assert.equal((await saved(app, dir)).term.toAnsi(), app.term.toAnsi());
});

test('after an overflow a trace starts from a correct screen, and says what was dropped', async ({ dir }) => {
  const script = `process.stdout.write('\\x1b[35mheading\\x1b[3;9r\\x1b[9H');
    for (let line = 0; line < 20000; line++) process.stdout.write('\\nline ' + line)`;
  const app = await openPty(node, ['-e', script], { maxBuffer: 20_000, rows: 10 });
  app.resize(40, 10);
  await app.waitExit();
  const { term, of, story, screens, events } = await saved(app, dir);
  assert.equal(term.toAnsi(), app.term.toAnsi());
  assert.match(screens[events.findIndex(([, code]) => code === 'o')], /^heading\n\nline \d{5}\n/);
  assert.match(story.notes[0], /^The first \d+ bytes of output were dropped.*maxBuffer/);
  assert.equal(of('m')[0], story.notes[0]);
});

test('a failed wait and a failed matcher each write a trace, and a passing one writes none', async ({ dir }) => {
  const app = await sh('echo ready; cat', { traceDir: join(dir, 'traces') });
  await app.waitForText('ready');
  assert.deepEqual(readdirSync(dir), []);
  const error = await failure(app.waitForText('never', { timeout: 1 }));
  assert.ok(error instanceof TimeoutError);
  assert.ok(error.message.endsWith(`\nTrace: ${error.trace}`));
  assert.match(error.trace, /traces\/trace\.test\.mjs-\d+-\d+-\d+\.html$/);
  assert.match(readFileSync(error.trace, 'utf8'), /timed out after 1 ms waiting for \\"never\\"/);
  const { message } = await matchers.toShow.call({}, app, 'never', { timeout: 1 });
  assert.match(message(), /\nTrace: .*\.html$/);
  assert.equal(readdirSync(join(dir, 'traces')).length, 2);
});

test('GLASSTTY_TRACE_DIR serves when the option is not set', async ({ dir }) => {
  const [app, before] = [await sh('cat'), process.env.GLASSTTY_TRACE_DIR];
  const fail = () => failure(app.waitForText('never', { timeout: 1 }));
  try {
    process.env.GLASSTTY_TRACE_DIR = '';
    assert.equal((await fail()).trace, undefined);
    process.env.GLASSTTY_TRACE_DIR = dir;
    assert.equal(dirname((await fail()).trace), dir);
  } finally {
    process.env.GLASSTTY_TRACE_DIR = before ?? '';
  }
});

test('a trace that cannot be written is a warning, and the real error stays', async ({ dir }) => {
  writeFileSync(join(dir, 'file'), '');
  const app = await sh('cat', { traceDir: join(dir, 'file', 'traces') });
  const warned = once(process, 'warning');
  const error = await failure(app.waitForText('never', { timeout: 1 }));
  assert.deepEqual([error.code, error.trace], ['ETIMEDOUT', undefined]);
  assert.match((await warned)[0].message, /could not write a trace: ENOTDIR/);
  await assert.rejects(app.saveTrace(join(dir, 'trace.json')), /path must end in \.html or \.cast/);
});

const WAYS = {
  'key by key': (app) => app.type(SECRET),
  'in one write': (app) => app.send(SECRET),
  'in several calls': async (app) => {
    for (const key of SECRET) await app.press(key);
  },
};
for (const painter of ['redraw', 'cells', 'log']) {
  test(`no part of a secret is in a trace of a field that paints by ${painter}`, async ({ dir }) => {
    for (const [way, enter] of Object.entries(WAYS)) {
      const app = await field(painter, { secrets: way === 'key by key' ? [/Zq7x-\w{4}/] : [SECRET] });
      await app.waitForText('value:');
      await enter(app);
      await app.waitForText(SECRET);
      await app.press(['backspace', 'backspace', 'enter']);
      await app.waitExit();
      const trace = await saved(app, dir);
      assertAbsent(['Zq7', 'Wv', '9k', '"Z"', '"W"', 'HW'], trace);
      assert.deepEqual(trace.term.cursor, app.term.cursor, way);
      assert.match(trace.term.toString(), /\*{5}.*finished/s, way);
      if (way === 'key by key') assert.match(trace.story.notes[0], /while a secret was being typed is left out/);
    }
  });
}

test('a trace keeps what was painted before and after a secret', async ({ dir }) => {
  const app = await openPty(node, [fixture('trace/deploy.mjs')], { secrets: [SECRET] });
  await app.waitForText('Name');
  await app.type(SECRET);
  await app.press('enter');
  await app.pressUntil('down', '❯ Singapore');
  await app.press('enter');
  await app.waitExit();
  const trace = await saved(app, dir);
  assertAbsent(['Zq', 'Wv'], trace);
  assert.equal(trace.term.toString(), app.term.toString().replaceAll(SECRET, '*********'));
  assert.ok(trace.screens.some((screen) => screen.includes('❯ Frankfurt')));
  assert.equal(trace.story.steps[1].title, 'type "[redacted]"');
});

test('a secret is absent from a field that shows only its end, and from the title', async ({ dir }) => {
  const secret = 'ghp_A1b2C3d4E5f6G7h8J9k0';
  for (const painter of ['narrow', 'title']) {
    const app = await field(painter, { secrets: [secret] });
    await app.waitForText('value:');
    await app.type(`${secret}\r`);
    await app.waitExit();
    assertAbsent(['ghp', 'C3d4', 'J9k'], await saved(app, dir));
    assert.doesNotMatch(app.term.toSvg(), /J9k/);
  }
});

test('a password is absent, also where the program prints it and the test waits for it', async ({ dir }) => {
  const app = await sh('stty -echo; printf "Password: "; read word; stty echo; echo "you said $word"');
  await app.waitForText('Password:');
  await app.type(`${SECRET}\r`);
  await app.waitForText(`said ${SECRET}`);
  const trace = await saved(app, dir);
  assertAbsent(['Zq', 'Wv', '"Z"'], trace);
  assert.equal(trace.term.toString(), 'Password: you said *********');
  assert.deepEqual(trace.of('i'), ['[redacted]', '\r']);
});

test('a secret that is printed in pieces is absent, and delays no prompt', async ({ dir }) => {
  const script =
    'stty -echo; printf "ask> "; read _; printf "Zq7x"; read _; printf "\\033[1m-Wv9k\\033]8;;x:%s\\007!" "$SECRET"';
  const app = await sh('eval "$SCRIPT"', { extraEnv: { SCRIPT: script, SECRET }, secrets: [SECRET, /tok-\d+/] });
  await app.waitForText('ask>');
  await app.press('enter');
  await app.waitForText(/ask> \w/);
  await app.press('enter');
  await app.waitExit();
  const trace = await saved(app, dir);
  assertAbsent(['Wv9k', 'ask> Z'], trace);
  assert.equal(trace.screens[trace.events.findIndex(([, code]) => code === 'i')], 'ask>');
  assert.equal(trace.term.toString(), 'ask> *********!');
});
