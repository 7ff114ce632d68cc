// What every test pays: opening, closing, and a key's round trip.
import glasstty from '../glasstty.mjs';
import { compare } from '../measure.mjs';
import { FLOOR, openBare, openPeer, PEER } from '../peers.mjs';
import { SCREEN } from '../workloads.mjs';

const PRIVATE = 'the same through its private writeSync';
const openSync = (command, args) => openPeer(command, args, { sync: true });

const WORD = ['sh', ['-c', 'printf word; read line']];
const cycle = (open) => async () => {
  const app = open(...WORD);
  await app.until('word');
  await app.close();
};
const opening = {
  async glasstty() {
    const app = await glasstty.openPty(...WORD, SCREEN);
    await app.waitForText('word');
    await app.close();
  },
  [PEER]: cycle(openPeer),
  [PRIVATE]: cycle(openSync),
  [FLOOR]: cycle(openBare),
};
await compare('open sh, see a word, close', opening, { rounds: 15, repeat: 40 });

const CAT = ['sh', ['-c', 'stty raw -echo; printf ready; exec cat']];
let count = 0;
const echo = (send, until) => async () => {
  const token = `<${count++}>`;
  await send(`\r${token}`);
  await until(token);
};
const [paced, unpaced] = [
  await glasstty.openPty(...CAT, SCREEN),
  await glasstty.openPty(...CAT, { ...SCREEN, pace: false }),
];
const others = { [PEER]: openPeer(...CAT), [PRIVATE]: openSync(...CAT), [FLOOR]: openBare(...CAT) };
await Promise.all([
  paced.waitForText('ready'),
  unpaced.waitForText('ready'),
  ...Object.values(others).map((app) => app.until('ready')),
]);
for (const [name, app] of Object.entries({
  'send to a raw cat, see the echo': paced,
  'the same with pace: false': unpaced,
})) {
  const contenders = {
    glasstty: echo(
      (text) => app.send(text),
      (text) => app.waitFor((term) => term.includes(text)),
    ),
    ...Object.fromEntries(Object.entries(others).map(([name, other]) => [name, echo(other.write, other.until)])),
  };
  await compare(name, contenders, { rounds: 15, repeat: 200 });
}
await Promise.all([glasstty.closeAll(), ...Object.values(others).map((app) => app.close())]);

globalThis.ballast = Array.from({ length: 16 }, () => Buffer.alloc(64 * 1024 * 1024, 1));
await compare('open, see, close, with 1 GB in the host', opening, { rounds: 7, repeat: 20 });
