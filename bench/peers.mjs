// This runtime's own pty, with and without @xterm/headless, behind one small interface.
import xterm from '@xterm/headless';
import { SCREEN } from './workloads.mjs';

const nodePty = process.versions.bun ? undefined : await import('@lydell/node-pty');

export const PEER = nodePty ? 'node-pty + xterm' : 'Bun.Terminal + xterm';
export const FLOOR = 'no emulator';

/** Output stays bytes, which both the ptys and xterm handle fastest. */
function spawn(command, args, onData) {
  const { cols, rows } = SCREEN;
  if (nodePty) {
    const child = nodePty.spawn(command, args, { cols, rows, encoding: null });
    const exited = new Promise((resolve) => child.onExit(resolve));
    child.onData(onData);
    return { write: (data) => child.write(data), close: () => (child.kill(), exited) };
  }
  const child = Bun.spawn([command, ...args], { terminal: { cols, rows, data: (_, data) => onData(data) } });
  return {
    write: (data) => child.terminal.write(data),
    close: () => (child.kill(), child.exited.then(() => child.terminal.close())),
  };
}

/** One wait at a time, tried whenever `look` is called. */
function waiter(holds) {
  let pending;
  const look = () => {
    if (pending && holds(pending.text)) {
      pending.resolve();
      pending = undefined;
    }
  };
  return { look, until: (text) => new Promise((resolve) => ((pending = { text, resolve }), look())) };
}

/** Reads and drops the bytes, looking only at the end of the latest ones. */
export function openBare(command, args) {
  let tail = '';
  const { look, until } = waiter((text) => tail.includes(text));
  const onData = (data) => {
    tail =
      tail.slice(-32) +
      Buffer.from(data.buffer, data.byteOffset, data.length).latin1Slice(Math.max(0, data.length - 32));
    look();
  };
  return { ...spawn(command, args, onData), until };
}

/** Looks only at the cursor's row, as soon as each piece is parsed. `sync` goes round xterm's public, timer-driven queue. */
export function openPeer(command, args, { sync = false } = {}) {
  const term = new xterm.Terminal({ ...SCREEN, allowProposedApi: true, logLevel: 'off' });
  const { active } = term.buffer;
  const { look, until } = waiter((text) =>
    active
      .getLine(active.baseY + active.cursorY)
      .translateToString(true)
      .includes(text),
  );
  const onData = sync ? (data) => (term._core.writeSync(data), look()) : (data) => term.write(data, look);
  const pty = spawn(command, args, onData);
  return { ...pty, until, close: () => pty.close().then(() => term.dispose()) };
}
