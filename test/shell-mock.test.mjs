import assert from 'node:assert/strict';
import { mockShell, openShell, ShellError, TimeoutError } from 'glasstty';
import { failure, test } from './helpers.mjs';

const open = (scenario, options, mockOptions) => openShell({ backend: mockShell(scenario, mockOptions), ...options });

test('an unexpected command fails, and names the one that is expected', async () => {
  const shell = await open([{ command: { script: 'make' } }]);
  const error = await failure(shell.run(['make']));
  assert.ok(error instanceof ShellError);
  assert.match(error.message, /unexpected command \["make"\]: the mock expects the script "make"/);
  await shell.run({ script: 'make' });
  await assert.rejects(shell.run({ script: 'make' }), { code: 'ERR_MOCK', message: /no more commands/ });
});

test('closing with steps left fails', async () => {
  const shell = await open([{ command: ['deploy', 'hunter2'] }], { secrets: ['hunter2'] });
  await assert.rejects(shell.close(), { code: 'ERR_MOCK', message: /steps left.*"deploy", "\[redacted\]"/ });
  assert.equal(shell.state, 'closed');
});

test('input must be what the step says', async () => {
  const ask = { command: ['ask'], steps: [{ receive: 'ye' }, { receive: 's\n' }] };
  const shell = await open([ask, ask, ask]);
  await assert.rejects(shell.run(['ask'], { stdin: { data: 'no\n' } }), /expects "ye" on stdin, and got "no\\n"/);
  await assert.rejects(shell.run(['ask']), /got "" and then its end/);
  const handle = shell.submit(['ask'], { stdin: 'manual' });
  await handle.type('yes\n');
  assert.equal((await handle.wait()).exitCode, 0);
});

test('the input that ends a command is not taken for late', async () => {
  const scenario = Array(300).fill({ command: ['ask'], steps: [{ receive: 'y\n' }] });
  const shell = await open(scenario);
  for (const { command } of scenario) {
    assert.equal((await shell.run(command, { stdin: [{ sendLine: 'y' }] })).exitCode, 0);
  }
});

test('a step that never returns does not hold up a timeout', async () => {
  const shell = await open([{ command: ['ask'], steps: [{ receive: 'y' }] }]);
  const stdin = [{ call: () => new Promise(() => {}) }];
  await assert.rejects(shell.run(['ask'], { stdin, timeout: 20 }), TimeoutError);
});

test('advance moves the clock without sleeping', async () => {
  const HOUR = 3_600_000;
  const slow = { command: ['slow'], steps: [{ emit: 'a' }, { advance: HOUR }, { emit: 'b' }, { advance: HOUR }] };
  const stuck = { command: ['stuck'], steps: [{ advance: HOUR }, { receive: 'never' }] };
  const shell = await open([slow, slow, slow, stuck]);
  assert.equal((await shell.run(['slow'], { timeout: 3 * HOUR })).duration, 2 * HOUR);
  for (const [timeout, output] of [
    [HOUR / 2, 'a'],
    [2 * HOUR, 'ab'],
  ]) {
    const error = await failure(shell.run(['slow'], { timeout }));
    assert.ok(error instanceof TimeoutError);
    assert.deepEqual([error.result.stdout.text(), error.result.duration], [output, timeout]);
  }
  await assert.rejects(shell.submit(['stuck'], { stdin: 'manual', timeout: HOUR + 10 }).wait(), TimeoutError);
});

test('fail breaks the shell, and the queue with it', async () => {
  const shell = await open([{ command: ['a'], steps: [{ emit: 'half' }, { fail: 'power cut' }] }], {
    concurrency: 'queue',
  });
  const [first, second] = await Promise.all([failure(shell.run(['a'])), failure(shell.run(['b']))]);
  assert.deepEqual([first.result.stdout.text(), second.code, shell.state], ['half', 'ERR_SHELL_BROKEN', 'broken']);
  assert.match(first.message, /power cut/);
});

test('chdir succeeds, unless the scenario says otherwise', async () => {
  const shell = await open([{ command: ['cd', '/gone'], exitCode: 1 }]);
  await shell.chdir('/anywhere');
  await assert.rejects(shell.chdir('/gone'), { code: 'ERR_CHDIR' });
});

test('asking for more than the capabilities is a clear error', async () => {
  const shell = await open([], {}, { capabilities: { scripts: false, interactiveStdin: false } });
  await assert.rejects(shell.run({ script: 'x' }), { code: 'ERR_SHELL_UNSUPPORTED', message: /scripts/ });
  assert.throws(() => shell.submit(['x'], { stdin: 'manual' }), /interactiveStdin/);
});

test('a bad scenario is refused by name', () => {
  assert.throws(() => mockShell([{ command: ['a'], steps: [{ emit: 'a', fail: 'b' }] }]), /scenario\[0\]\.steps\[0\]/);
  assert.throws(() => mockShell([{}]), /scenario\[0\]\.command/);
});
