import type * as api from '../../index';
import * as check from '../checks';
import { ENGINE } from '../engine';
import { InputError, located, ours } from '../errors';
import type { SessionSettings } from '../options';
import { Session } from '../session';
import { task, withTimeout } from '../tasks';
import { shown } from './command';
import type * as native from '../boundary';
import { conclude, hasFailed, outcomeOf, type Finished, type Submission } from './result';

export class CommandHandle extends Session implements api.CommandHandle {
  readonly #submission: Submission;
  /** Neither of these keeps the process alive; only a call that waits does. */
  readonly #outcome: Promise<Finished>;
  readonly #result: Promise<api.CommandResult>;

  constructor(submission: Submission, settings: SessionSettings, plan?: readonly api.Step[]) {
    super(submission.run.session() as native.Session, settings);
    this.#submission = submission;
    this.#outcome = outcomeOf(submission, true);
    this.#result = located(() => this.#conclude(plan));
    // No one has to wait for a command.
    this.#result.catch(() => {});
  }

  get command(): api.Command {
    return this.#submission.command;
  }

  wait(options?: api.WaitOptions): Promise<api.CommandResult> {
    return located(() => this.#await('wait', this.#result, options));
  }

  stop(options?: api.WaitOptions): Promise<void> {
    return located(async () => {
      check.waitOptions(options, 'options');
      this.#submission.run.stop(false);
      await this.#await('stop', this.#outcome, options);
    });
  }

  closeStdin(options?: api.WaitOptions): Promise<void> {
    return located(() => {
      const closed = task((ticket) => this.#submission.run.closeStdin(ticket), { weak: true });
      return this.#await('closeStdin', closed, options);
    });
  }

  override sendSecret(text: string, options?: api.WaitOptions): Promise<void> {
    // A later command may print it too.
    if (typeof text === 'string') this.#submission.shell.addSecret(text);
    return super.sendSecret(text, options);
  }

  async *events(options?: Pick<api.WaitOptions, 'signal'>): AsyncGenerator<api.CommandEvent, void> {
    const { signal } = check.object({ signal: check.signal })(options, 'options');
    const next = (seen: number) =>
      task<[isStderr: boolean, data: Buffer][]>((ticket) => this.#submission.run.events(ticket, seen), { signal });
    for (let seen = 0, chunks; (chunks = await located(() => next(seen))).length > 0; seen += chunks.length) {
      for (const [isStderr, data] of chunks) yield { type: isStderr ? 'stderr' : 'stdout', data };
    }
    yield { type: 'exit', exitCode: this[ENGINE].native.exitStatus() ?? -1 };
  }

  protected override isFinished(): boolean {
    return this.hasExited();
  }

  protected override release(): Promise<void> {
    return this.stop();
  }

  protected override summary(): object {
    const { native } = this[ENGINE];
    const command = shown(this.command, (text) => native.redact(text));
    return { id: this.id, command, state: this.state, exitCode: native.exitStatus() ?? undefined };
  }

  async #await<T>(name: string, promise: Promise<T>, options: unknown): Promise<T> {
    return withTimeout(
      promise,
      check.waitOptions(options, 'options'),
      `in ${name}, waiting for ${this.#submission.run.title()}`,
    );
  }

  async #conclude(plan: readonly api.Step[] | undefined): Promise<api.CommandResult> {
    let interruption: Error | undefined;
    const interrupt = (error: Error) => {
      interruption = error;
      this.#submission.run.stop(false);
    };
    const planned = plan && this.#follow(plan).catch(interrupt);
    const outcome = await this.#outcome;
    this[ENGINE].taps.flush();
    // A step's callback may still be pending, and must not hold up a timeout.
    if (!hasFailed(outcome)) await planned;
    return conclude(this.#submission, outcome, interruption);
  }

  async #follow(plan: readonly api.Step[]): Promise<void> {
    await task((ticket) => this.#submission.run.dequeued(ticket));
    const { ok, error, path } = await this.runDialog(plan, { timeout: Infinity, maxSteps: plan.length + 1000 });
    if (!ok) throw error ?? ours(new InputError(`the plan for stdin had not ended after ${path.length} steps`));
    await this.closeStdin();
  }
}
