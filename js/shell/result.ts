import { readFileSync } from 'node:fs';
import type { inspect, InspectOptions } from 'node:util';
import type * as api from '../../index';
import { AbortError, fromNative, GlassttyError, ours, ShellError } from '../errors';
import { fromJson } from '../json';
import { task } from '../tasks';
import { INSPECT } from '../symbols';
import { hasSecret, mapText, shown, type Redact } from './command';
import type * as native from '../boundary';

export class CommandError extends GlassttyError implements api.CommandError {
  protected static override readonly code = 'ERR_COMMAND_FAILED';
  declare result: api.CommandResult;
}

/** A command's outcome, and what was kept of its stdout and stderr. */
export type Finished = [outcome: native.Json<native.Outcome>, stdout: Kept, stderr: Kept];
type Kept = Buffer | null | undefined;

/** Shows in `util.inspect` as it does in JSON. */
export abstract class Printable {
  abstract toJSON(): object;

  [INSPECT](_depth: number, options: InspectOptions, format: typeof inspect): string {
    return `${this.constructor.name} ${format(this.toJSON(), options)}`;
  }
}

class Capture extends Printable implements api.Capture {
  readonly received: number;
  readonly committed: number;
  readonly truncated: boolean;
  readonly sealed: boolean;
  readonly mayHaveUnread: boolean;
  declare readonly path?: string;
  /** All of the stream, or else just the tail. */
  readonly #kept: Buffer;
  readonly #tail: Buffer;
  readonly #preview: string;

  constructor(summary: native.Summary, kept: Kept) {
    super();
    this.received = summary.received;
    this.committed = summary.committed;
    this.truncated = summary.truncated;
    this.sealed = summary.sealed;
    this.mayHaveUnread = summary.mayHaveUnread;
    if (summary.path !== null) this.path = summary.path;
    this.#kept = kept ?? Buffer.alloc(0);
    this.#tail = summary.truncated ? this.#kept.subarray(this.#kept.length - summary.tailLength) : this.#kept;
    this.#preview = summary.preview;
  }

  get tail(): Uint8Array {
    return this.#tail;
  }

  text(): string {
    if (this.#kept.length === this.received) return this.#kept.toString();
    if (this.path !== undefined && this.sealed) return readFileSync(this.path, 'utf8');
    const cause =
      this.path === undefined
        ? 'Raise capture.tailBytes, set capture.directory, or use tailText()'
        : `The file in capture.directory has only the first ${this.committed}; use tailText()`;
    const message = `only the last ${this.#tail.length} of ${this.received} bytes were kept. ${cause}`;
    throw new ShellError(message, 'ERR_OUTPUT_DROPPED');
  }

  tailText(): string {
    // The cut may have gone through a character.
    const start = this.truncated ? this.#tail.subarray(0, 4).findIndex((byte) => byte >> 6 !== 0b10) : 0;
    return this.#tail.toString('utf8', start < 0 ? 3 : start);
  }

  toJSON(): object {
    return { ...this, tail: this.#preview };
  }
}

class CommandResult extends Printable implements api.CommandResult {
  readonly #redact: Redact;

  constructor(
    readonly command: api.Command,
    readonly exitCode: number,
    readonly duration: number,
    readonly stdout: api.Capture,
    readonly stderr: api.Capture,
    redact: Redact,
  ) {
    super();
    this.#redact = redact;
    // A runner's diff prints every enumerable property, and asks neither `toJSON` nor `util.inspect`.
    if (hasSecret(command, redact)) Object.defineProperty(this, 'command', { enumerable: false });
  }

  toJSON(): object {
    return { ...this, command: shown(this.command, this.#redact) };
  }
}

/** A command that has been submitted. */
export interface Submission {
  shell: native.Shell;
  run: native.Run;
  command: api.Command;
  check: boolean | undefined;
  signal: AbortSignal | undefined;
}

export function hasFailed([json]: Finished): boolean {
  return fromJson(json).error !== null;
}

/** Gives the result, or throws why there is no good one. `interruption` is the error that made us stop the command. */
export function conclude(
  { shell, run, command, check, signal }: Submission,
  [json, keptStdout, keptStderr]: Finished,
  interruption?: Error,
): api.CommandResult {
  const { exitCode, duration, captures, error: failure } = fromJson(json);
  const [stdout, stderr] = [new Capture(captures[0], keptStdout), new Capture(captures[1], keptStderr)];
  const redact = (text: string) => shell.redact(text);
  const result = (command: api.Command) => new CommandResult(command, exitCode, duration, stdout, stderr, redact);

  let error = failure && fromNative(failure);
  const aborted = error instanceof AbortError && signal?.aborted;
  if (aborted) Object.assign(error as Error, { cause: signal.reason as unknown });
  else if (interruption && (!error || error instanceof AbortError)) error = interruption;
  if (!error && check && exitCode !== 0) error = ours(new CommandError(`the command exited with code ${exitCode}`));
  if (!error) return result(command);

  if (error instanceof GlassttyError) {
    if (error !== interruption) {
      const ends = captures.flatMap(({ preview }, index) =>
        preview.trim() ? [`\n  ${index ? 'stderr' : 'stdout'}  ${JSON.stringify(preview)}`] : [],
      );
      error.message += `\n\n  command ${run.title()}${ends.join('')}`;
    }
    error.result = result(mapText(command, redact));
  }
  throw error;
}

/** Waits for the outcome, and ends the command if its signal is aborted meanwhile. */
export async function outcomeOf({ run, signal }: Submission, weak = false): Promise<Finished> {
  const abort = () => run.stop(true);
  signal?.addEventListener('abort', abort);
  try {
    return await task((ticket) => run.outcome(ticket), { weak });
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}
