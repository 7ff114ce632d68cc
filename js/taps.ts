// Hands output to `onOutput` callbacks and to logs.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import type * as api from '../index';
import type * as native from './boundary';
import { yieldToTimers, task } from './tasks';

interface Sink {
  /** Returns a promise to ask for a pause. */
  write(bytes: Buffer): Promise<void> | undefined;
  end?(): void;
}

interface Tap {
  source: native.Tap;
  sink: Sink;
  paused?: Promise<void> | undefined;
  stopped: AbortController;
}

export class Taps {
  readonly #session: native.Session;
  readonly #taps = new Set<Tap>();

  constructor(session: native.Session) {
    this.#session = session;
  }

  onOutput(callback: (bytes: Buffer) => unknown): () => void {
    let warned = false;
    const warn = (error: unknown) => {
      if (!warned) this.#warn('an onOutput tap threw', error);
      warned = true;
    };
    return this.#add(this.#session.tap(), {
      write(bytes) {
        try {
          const result = callback(bytes);
          if (result instanceof Promise) result.catch(warn);
        } catch (error) {
          warn(error);
        }
        return undefined;
      },
    });
  }

  /** Written synchronously, so that the file is whole when a wait resolves and when the host dies. */
  logToFile(path: string): () => void {
    const file = openSync(path, 'a');
    return this.#add(this.#session.log(), {
      write: (bytes) => void writeFileSync(file, bytes),
      end: () => closeSync(file),
    });
  }

  logToStream(stream: api.NodeWritable, source = this.#session.log()): () => void {
    let resume = () => {};
    let drained: Promise<void> | undefined;
    const onDrain = () => {
      drained = undefined;
      resume();
    };
    const onError = (error: unknown) => {
      this.#warn('a log failed and was stopped', error);
      abandon();
    };
    const abandon = () => {
      source.release();
      stop();
    };
    const listeners = Object.entries({ drain: onDrain, error: onError, close: abandon });
    for (const [event, listener] of listeners) stream.on(event, listener);
    const stop = this.#add(source, {
      write: (bytes) => (stream.write(bytes) ? undefined : (drained ??= new Promise((resolve) => (resume = resolve)))),
      end() {
        for (const [event, listener] of listeners) stream.off(event, listener);
        resume();
      },
    });
    return stop;
  }

  /** Delivers what has arrived, so that no wait resolves on output that a tap has not seen. */
  flush(): void {
    for (const tap of this.#taps) {
      // A slow log may hold up a running program, but one that has ended cannot add much.
      if (!tap.paused || this.#session.eof() || this.#session.exitStatus() !== null) this.#deliver(tap, true);
    }
  }

  stopAll(): void {
    for (const tap of this.#taps) this.#stop(tap);
  }

  #add(source: native.Tap, sink: Sink): () => void {
    const tap: Tap = { source, sink, stopped: new AbortController() };
    this.#taps.add(tap);
    // It rejects only when the tap is stopped.
    this.#pump(tap).catch(() => {});
    return () => this.#stop(tap);
  }

  async #pump(tap: Tap): Promise<void> {
    for (let ended = false; !ended;) {
      ended = await task<boolean>((ticket) => tap.source.ready(ticket), { signal: tap.stopped.signal, weak: true });
      while (tap.paused) await tap.paused;
      this.#deliver(tap, false);
      await yieldToTimers({ weak: true });
    }
    this.#stop(tap);
  }

  #deliver(tap: Tap, all: boolean, last = false): void {
    const bytes = tap.source.take(all, last);
    try {
      if (bytes) tap.paused = tap.sink.write(bytes)?.then(() => (tap.paused = undefined));
    } catch (error) {
      this.#warn('a log failed and was stopped', error);
      tap.source.release();
      this.#stop(tap);
    }
  }

  #stop(tap: Tap): void {
    if (!this.#taps.delete(tap)) return;
    this.#deliver(tap, true, true);
    tap.source.release();
    tap.stopped.abort();
    tap.sink.end?.();
  }

  #warn(what: string, error: unknown): void {
    process.emitWarning(this.#session.redact(`glasstty: ${what}: ${String(error)}`));
  }
}
