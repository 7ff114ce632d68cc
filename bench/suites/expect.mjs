// The output as a stream, beside pexpect if some Python has it.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';
import { openBare } from '../peers.mjs';

const python = ['python3', '/usr/bin/python3'].find((it) => spawnSync(it, ['-c', 'import pexpect']).status === 0);
const script = fileURLToPath(new URL('../pexpect_peer.py', import.meta.url));
const peer = python && (await glasstty.openProcess(python, [script], { timeout: Infinity }));
if (peer) await peer.expect({ line: 'ready' });
else console.log('pexpect is not installed, so it is left out');
const pexpect = (name) =>
  peer && (() => peer.sendLine(name).then(async () => Number((await peer.expect({ line: /./ })).text)));

for (const lines of [250_000, 1_000_000]) {
  const program = ['sh', ['-c', `seq 1 ${lines}; echo done in 42 ms; read line`]];
  const contenders = {
    async glasstty() {
      const app = await glasstty.openPty(...program, { timeout: Infinity });
      await app.expect(/done in (\d+) ms/);
      await app.close();
    },
    pexpect: lines === 1_000_000 && pexpect('search'),
    async 'just reading'() {
      const app = openBare(...program);
      await app.until('42 ms');
      await app.close();
    },
  };
  await compare(`a RegExp after ${lines.toLocaleString('en')} lines`, contenders, { rounds: 5 });
}

const TRIPS = 2000;
const roundTrips = (send, until) => async () => {
  const started = performance.now();
  for (let count = 0; count < TRIPS; count++) {
    await send(`<${count}>`);
    await until(`<${count}>`);
  }
  return (performance.now() - started) / TRIPS;
};
const bare = openBare('sh', ['-c', 'stty -echo; echo ready; exec cat']);
await bare.until('ready');
for (const [name, pace] of Object.entries({ defaults: undefined, 'no delays': false })) {
  const cat = await glasstty.openPty('cat', [], { echo: false, pace });
  await compare(`sendLine and expect, ${name}`, {
    glasstty: roundTrips(
      (line) => cat.sendLine(line),
      (text) => cat.expect(text),
    ),
    pexpect: pexpect(name),
    'bare pty': roundTrips((line) => bare.write(`${line}\n`), bare.until),
  });
}
await Promise.all([glasstty.closeAll(), bare.close()]);
