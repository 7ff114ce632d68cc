import { GlassttyError, LaunchOptions, Session, SessionOptions, Step, WaitOptions } from '../index';

/** Starts a shell that keeps its state between commands. It is not a sandbox. `timeout` limits the start: 60000. */
export function openShell(options?: ShellOptions & WaitOptions): Promise<Shell>;
/** A back end that plays `scenario` in memory, from its start for each shell that is opened on it. */
export function mockShell(scenario?: readonly MockCommand[], options?: MockOptions): MockShell;

/** What `openShell` takes. The environment is the host's, untouched, by default. */
export interface ShellOptions extends LaunchOptions, Pick<SessionOptions, 'secrets'> {
  /** The shell, which is looked up on the `PATH`, or a mock. `'bash'`. */
  backend?: 'bash' | 'pwsh' | MockShell;
  /** What happens to a command while another runs. `'reject'`. */
  concurrency?: 'reject' | 'queue';
  /** What is kept of each command's output. */
  capture?: {
    /** How much of the end of each stream is kept in memory. 65536. */
    tailBytes?: number;
    /** Where each stream is also written in full, to a file that stays. It is made if it is missing. */
    directory?: string | URL;
  };
}

/** An argument list, which is never interpreted, or a script in the shell's own syntax. */
export type Command = readonly string[] | { /** The script's text. */ readonly script: string };

/** What a back end can do. Asking for more is a `ShellError` with the code `ERR_SHELL_UNSUPPORTED`. */
export interface Capabilities {
  /** Its name, which also says what syntax a script has. */
  readonly backend: 'bash' | 'pwsh' | 'mock';
  /** Whether it runs scripts as well as argument lists. */
  readonly scripts: boolean;
  /** Whether stdin can be manual, or a plan. */
  readonly interactiveStdin: boolean;
  /** Whether the shell's own commands pass bytes on as they are, without reading them as text. */
  readonly binaryPipelines: boolean;
}

/** A shell that runs one command at a time. */
export interface Shell extends AsyncDisposable {
  /** `'broken'` once the shell has exited or had to be killed. It must still be closed. */
  readonly state: 'idle' | 'busy' | 'broken' | 'closed';
  /** What its back end can do. */
  readonly capabilities: Capabilities;
  /** The shell's process id. A mock has none. */
  readonly pid: number | undefined;
  /** Changes the shell's directory, or rejects and changes nothing. It takes its turn like a command. */
  chdir(path: string | URL, options?: WaitOptions): Promise<void>;
  /** Runs a command to its end. If it fails after it was accepted, the error has the `result` so far. */
  run(command: Command, options?: RunOptions): Promise<CommandResult>;
  /** Starts or queues a command. Throws if the shell is busy, broken or closed. */
  submit(command: Command, options?: RunOptions): CommandHandle;
  /** Ends the command, the shell and its background jobs. Rejects if a mock has steps left. */
  close(options?: WaitOptions): Promise<void>;
}

/** What `run` and `submit` take. */
export interface RunOptions {
  /** Makes an exit code other than 0 a `CommandError`. */
  check?: boolean;
  /** At its end at once, written through the handle, given whole, or a plan of prompts and answers. `'closed'`. */
  stdin?: 'closed' | 'manual' | { /** All of the input. */ data: string | Uint8Array } | readonly Step[];
  /** Ends the command this long after it starts, with a `TimeoutError`. None. */
  timeout?: number;
  /** Ends the command, with an `AbortError` whose `cause` is the signal's reason. */
  signal?: AbortSignal;
}

/** A command, as a session over its stdout. `close` stops it. */
export interface CommandHandle extends Session {
  /** What was submitted. */
  readonly command: Command;
  /** Settles as `run` would. Its timeout, none by default, and its signal stop only the waiting. */
  wait(options?: WaitOptions): Promise<CommandResult>;
  /** Ends the command and its children, or takes it out of the queue. `wait` then rejects with an `AbortError`. */
  stop(options?: WaitOptions): Promise<void>;
  /** Closes its stdin, after the input that is queued. */
  closeStdin(options?: WaitOptions): Promise<void>;
  /** Both streams from the start, and then the exit. A reader that is 8 MB behind gets `ERR_OVERFLOW`. */
  events(options?: Pick<WaitOptions, 'signal'>): AsyncIterableIterator<CommandEvent>;
}

/** Something that a command did. */
export type CommandEvent =
  | { /** The stream. */ type: 'stdout' | 'stderr'; /** What was read from it. */ data: Uint8Array }
  | { /** The last event. */ type: 'exit'; /** As in the result. */ exitCode: number };

/** How a command went. In `util.inspect` and JSON it is shortened and redacted. */
export interface CommandResult {
  /** What was run. */
  readonly command: Command;
  /** Its status: 128 plus the number of a signal that ended it, and -1 if it has none, as when it never ran. */
  readonly exitCode: number;
  /** How long it ran, without its time in the queue. */
  readonly duration: number;
  /** Its stdout. */
  readonly stdout: Capture;
  /** Its stderr. */
  readonly stderr: Capture;
}

/** What was kept of one stream. It holds the real text, secrets included. */
export interface Capture {
  /** All of it, as UTF-8. Throws if only a tail was kept. */
  text(): string;
  /** The tail, as UTF-8, from its first whole character. */
  tailText(): string;
  /** The last `tailBytes` bytes. */
  readonly tail: Uint8Array;
  /** How many bytes were read. */
  readonly received: number;
  /** How many of those are in the file. 0 without one. */
  readonly committed: number;
  /** Whether the tail is less than all that was received. */
  readonly truncated: boolean;
  /** Whether the capture was finished intact. False if writing the file failed. */
  readonly sealed: boolean;
  /** Whether something, such as a background job, still had the stream open. What it writes later is discarded. */
  readonly mayHaveUnread: boolean;
  /** The file, if `capture.directory` is set. */
  readonly path?: string;
}

/** A command that was run with `check` exited with a code other than 0. `ERR_COMMAND_FAILED`. */
export class CommandError extends GlassttyError {
  /** How it went. */
  result: CommandResult;
}

/** What `mockShell` gives, to pass as `backend`. */
export interface MockShell {
  /** As in its shell's `capabilities`. */
  readonly backend: 'mock';
}

/** A command that a mock expects, and what it then does. */
export interface MockCommand {
  /** It must be given exactly so. `['cd', path]` also stands for a `chdir`, which otherwise just succeeds. */
  command: Command;
  /** What it does, in order. */
  steps?: readonly MockStep[];
  /** 0. */
  exitCode?: number;
}

/** One thing that a mock's command does. */
export type MockStep =
  | { /** Output to write. */ emit: string | Uint8Array; /** `'stdout'`. */ stream?: 'stdout' | 'stderr' }
  | { /** Exactly what must come next on stdin, line ending included. */ receive: string }
  | { /** Moves the command's clock on, without sleeping. */ advance: number }
  | { /** Breaks the shell, for this reason. */ fail: string };

/** What `mockShell` takes. */
export interface MockOptions {
  /** Switches some off, to test code against a lesser back end. All are on. */
  capabilities?: Partial<Omit<Capabilities, 'backend'>>;
}
