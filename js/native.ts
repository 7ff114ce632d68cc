// What crates/node exports. Structured values are JSON.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GlassttyError } from './errors';
import { platform } from './platform';

/** Names a task, whose result comes through the host's `deliver`. */
export type Ticket = number;
export type Deliver = (ticket: Ticket, error: string | null, value: unknown) => void;

export interface Addon {
  Host: new (deliver: Deliver, watchdogPath: string) => Host;
  View: { emulator(options: string): View };
  now(): number;
  limits(): string;
  defaultEnv(host: string): string;
  approveDelegation(delegation: string): string;
  keySpellings(name: string): string[] | null;
  passOutputUnchanged(): void;
  openProgram(host: Host, ticket: Ticket, options: string): void;
  openShell(host: Host, ticket: Ticket, options: string, timeout: number): void;
  convertCast(host: Host, ticket: Ticket, name: string, cast: Uint8Array, format: string): void;
  openStream(host: Host, name: string, options: string): Session;
}

export interface Host {
  hold(held: boolean): void;
  abort(ticket: Ticket): void;
  tick(ticket: Ticket): void;
  sleepUntil(ticket: Ticket, time: number): void;
}

export interface Session {
  name(): string;
  pid(): number;
  exit(): string | null;
  exitStatus(): number | null;
  eof(): boolean;
  isClosed(): boolean;
  kill(signal: string, tree: boolean): void;
  processes(): string;
  resize(cols: number, rows: number): void;
  close(ticket: Ticket, grace?: number, quit?: string): void;
  reportMemory(): void;

  send(ticket: Ticket, action: number, timeout: number, input: string): boolean;
  sendBytes(ticket: Ticket, action: number, timeout: number, data: string | Uint8Array, unpaced: boolean): boolean;
  hasQueuedInput(): boolean;
  inputFlushed(ticket: Ticket): void;

  look(): number;
  catchAnswer(seen: number): boolean;
  nextChange(ticket: Ticket, seen: number, started: number, looks: number, until: number): void;
  nextEnding(ticket: Ticket, until: number): void;
  begin(title: string): number;
  end(action: number, error?: string, area?: string): void;
  redact(text: string): string;
  report(sought?: string, unmatched?: string): string;
  transcript(): string;

  feed(bytes: Uint8Array): boolean;
  room(ticket: Ticket): void;
  endOutput(fault?: string): void;
  nextRelay(ticket: Ticket): void;
  relayed(failure?: string): void;

  mark(): number;
  output(raw: boolean, mark: number): string;
  buffer(): string;
  clearBuffer(): void;
  caughtUp(): boolean;
  releaseStart(): void;
  redactPieces(pieces: string[]): string;
  expectation(options: string): Expectation;
  tap(redacted: boolean): Tap;
  handOver(): [catchUp: string, tap: Tap];
  takeBack(): string;

  view(): View;
  frames(ticket: Ticket, mark: number, count: number): void;
  idle(ticket: Ticket, quiet: number, timeout: number): void;
  snapshot(ticket: Ticket, options: string, quiet: number | undefined, timeout: number): void;
  sighting(query: string, mark: number): object;
  screenshot(ticket: Ticket, view: View, format: string): void;
  trace(ticket: Ticket, sites: string, format: string): void;
  recordedTest(ticket: Ticket, options: string): void;
  searchPast(ticket: Ticket, sighting: object): void;
}

export interface Expectation {
  look(fresh: boolean): string;
  acceptLine(line: number, index: number): void;
  acceptTimeout(): void;
  take(): [match: string, before: string] | null;
  after(): { text(): string } | null;
  unmatched(): string;
  release(): void;
}

export interface Tap {
  take(all: boolean, last: boolean): Buffer | null;
  ready(ticket: Ticket): void;
  release(): void;
}

export interface View {
  write(bytes: Uint8Array, length: number): void;
  resize(cols: number, rows: number, anchorBottom: boolean): void;
  refresh(): boolean;
  freeze(): View;
  reportMemory(): void;
  info(): string;
  clipboard(): string | null;
  colors(): string;
  lines(scrollback: boolean): string;
  spans(y: number): string;
  cellAt(x: number, y: number): string;
  includes(query: string): boolean;
  count(query: string): number;
  find(query: string, limit: number): string;
  only(query: string): string;
  toAnsi(): string;
  toSvg(session?: Session): string;
  redactedText(session?: Session): string;
}

export interface Shell {
  state(): string;
  capabilities(): string;
  pid(): number | null;
  redact(text: string): string;
  addSecret(secret: string): void;
  submit(options: string, data?: string | Uint8Array): Run;
  close(ticket: Ticket): void;
}

export interface Run {
  title(): string;
  session(): Session;
  stop(aborted: boolean): void;
  dequeued(ticket: Ticket): void;
  outcome(ticket: Ticket): void;
  events(ticket: Ticket, seen: number): void;
  closeStdin(ticket: Ticket): void;
}

export type Outcome = [json: string, stdout: Buffer | null, stderr: Buffer | null];
export type Chunk = [isStderr: boolean, data: Buffer];

let loaded: { addon: Addon; watchdog: string } | undefined;

/** Loads on first use, so that importing the package costs nothing and never throws. */
export function addon(): Addon {
  return (loaded ??= load()).addon;
}

export function watchdogPath(): string {
  return (loaded ??= load()).watchdog;
}

function load() {
  const name = platform();
  const folder = [join(__dirname, '..', 'native', name), releasedFolder(name)].find((it) => it && existsSync(it));
  if (!folder) {
    throw new GlassttyError(
      `glasstty has no binary for ${name}. It runs on Linux and macOS, on x64 and arm64; on Windows, use WSL. ` +
        `On a supported platform, reinstall with optional dependencies allowed (glasstty-${name}), ` +
        'or install Rust and install glasstty from its git repository, which builds it.',
      'ERR_UNSUPPORTED_PLATFORM',
    );
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return { addon: require(join(folder, 'glasstty.node')) as Addon, watchdog: join(folder, 'glasstty-watchdog') };
}

/** A release keeps each platform's binaries in a package of their own. */
function releasedFolder(name: string): string | undefined {
  try {
    return dirname(require.resolve(`glasstty-${name}/package.json`));
  } catch {
    return undefined;
  }
}
