// A session over a transport that JavaScript drives.
import type { Duplex } from 'node:stream';
import type * as api from '../index';
import type { Session as NativeSession } from './boundary';
import * as check from './checks';
import { guarded } from './errors';
import { toJson } from './json';
import { addon } from './native';
import { nativeSession, SESSION, SESSION_DEFAULTS, withConfiguredSecrets, type SessionSettings } from './options';
import { Session } from './session';
import { host, task } from './tasks';

interface Transport {
  chunks: AsyncIterable<unknown>;
  write(bytes: Uint8Array): Promise<void>;
  close(): void;
}

export function openStream(stream: api.NodeDuplex | api.WebDuplex, options?: api.SessionOptions): api.Session {
  const settings = { ...SESSION_DEFAULTS, ...withConfiguredSecrets(check.object(SESSION)(options, 'options')) };
  const session = guarded(() => addon().openStream(host(), 'a stream', toJson(nativeSession(settings))));
  return new StreamSession(session, settings, toTransport(stream));
}

function toTransport(stream: unknown): Transport {
  const { readable, writable, write, destroy } = check.record(stream, 'stream') as Partial<
    api.WebDuplex & { write: unknown; destroy: unknown }
  >;
  if (typeof write === 'function' && typeof destroy === 'function') return fromNode(stream as Duplex);
  if (typeof readable?.getReader === 'function' && typeof writable?.getWriter === 'function')
    return fromWeb(readable, writable);
  return check.refuse('stream', 'a Duplex, or web streams as { readable, writable }', stream);
}

function fromNode(stream: Duplex): Transport {
  // Reading and writing each report an error themselves; unheard, the event would end the host.
  stream.on('error', () => {});
  // A destroyed stream need not call back.
  let abandonWrite: ((error: Error) => void) | undefined;
  stream.on('close', () => abandonWrite?.(new Error('the stream has closed')));
  return {
    // The writing side may outlive the reading side.
    chunks: typeof stream.iterator === 'function' ? stream.iterator({ destroyOnReturn: false }) : stream,
    write: (bytes) =>
      new Promise((resolve, reject) => {
        abandonWrite = reject;
        stream.write(bytes, (error) => (error ? reject(error) : resolve()));
      }),
    close() {
      stream.end();
      stream.destroy();
    },
  };
}

function fromWeb(readable: ReadableStream<unknown>, writable: WritableStream): Transport {
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  return {
    chunks: { [Symbol.asyncIterator]: () => ({ next: () => reader.read() as Promise<IteratorResult<unknown>> }) },
    write: (bytes) => writer.write(bytes),
    close: () => void Promise.allSettled([reader.cancel(), writer.close()]),
  };
}

class StreamSession extends Session {
  readonly #transport: Transport;
  readonly #closed = new AbortController();

  constructor(session: NativeSession, settings: SessionSettings, transport: Transport) {
    super(session, settings);
    this.#transport = transport;
    this.#read(session).then(
      () => session.endOutput(),
      (error: unknown) => session.endOutput(String(error)),
    );
    // It rejects only when the session closes.
    this.#write(session).catch(() => {});
  }

  async #read(session: NativeSession): Promise<void> {
    for await (const chunk of this.#transport.chunks) {
      const data = check.bytes(chunk, "a chunk of the stream's output");
      if (!session.feed(typeof data === 'string' ? Buffer.from(data) : data))
        await task((ticket) => session.room(ticket), { weak: true });
    }
  }

  async #write(session: NativeSession): Promise<void> {
    for (;;) {
      const bytes = await task<Buffer>((ticket) => session.nextRelay(ticket), {
        signal: this.#closed.signal,
        weak: true,
      });
      session.relayed(await this.#transport.write(bytes).then(() => undefined, String));
    }
  }

  protected override release(): Promise<void> {
    this.#closed.abort();
    this.#transport.close();
    return Promise.resolve();
  }
}
