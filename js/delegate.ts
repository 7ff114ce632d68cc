import type * as api from '../index';
import * as check from './checks';
import { GlassttyError, guarded, located, ours } from './errors';
import { fromJson, toJson } from './json';
import { addon } from './native';
import { hostEnv, LAUNCH, SESSION } from './options';
import { openProcess } from './process';

export class TaskRegistry implements api.TaskRegistry {
  readonly #states = new Map<string, api.TaskState>();

  get(taskId: string): api.TaskState | undefined {
    return this.#states.get(taskId);
  }

  set(taskId: string, state: api.TaskState): void {
    this.#states.set(check.string(taskId, 'taskId'), check.oneOf('running', 'done', 'failed')(state, 'state'));
  }
}

const delegateOptions = check.object({
  ...LAUNCH,
  secrets: SESSION.secrets,
  maxBuffer: SESSION.maxBuffer,
  taskId: check.string,
  timeout: check.finiteDuration,
  registry: (value, name) =>
    typeof check.record(value, name).set === 'function'
      ? (value as api.TaskRegistry)
      : check.refuse(name, 'a TaskRegistry', value),
  maxDepth: check.integer(0),
  prompt: check.string,
  signal: check.signal,
});

export function delegate(
  command: string,
  args: readonly string[],
  options: api.DelegateOptions,
): Promise<api.DelegateResult> {
  return located(async () => {
    const { taskId: id, registry, maxDepth, prompt, ...launch } = delegateOptions(options, 'options');
    const taskId = check.nonEmptyString(id, 'taskId');
    check.finiteDuration(launch.timeout, 'timeout');
    const request = { caller: hostEnv(), taskId, maxDepth, state: registry?.get(taskId) };
    const { env, depth, chain, statement } = fromJson(guarded(() => addon().approveDelegation(toJson(request))));

    let state: api.TaskState = 'failed';
    let worker: api.ProcessHandle | undefined;
    registry?.set(taskId, 'running');
    try {
      worker = await openProcess(command, args, { ...launch, extraEnv: { ...launch.extraEnv, ...env }, pace: false });
      // A worker need not read its stdin.
      void Promise.allSettled([
        worker.send(prompt === undefined ? `${statement}\n` : `${statement}\n\n${prompt}\n`),
        worker.closeStdin(),
      ]);
      const exitCode = await worker.waitExit({ signal: launch.signal });
      if (exitCode === 0) state = 'done';
      return { taskId, exitCode, output: wholeOutput(worker, exitCode), depth, chain, transcript: worker.transcript() };
    } catch (error) {
      if (error instanceof GlassttyError && worker) error.transcript = worker.transcript();
      throw error;
    } finally {
      await worker?.close();
      registry?.set(taskId, state);
    }
  });
}

function wholeOutput(worker: api.ProcessHandle, exitCode: number): string {
  try {
    return worker.output();
  } catch (error) {
    if (!(error instanceof GlassttyError) || error.code !== 'ERR_OUTPUT_DROPPED') throw error;
    const outcome = `the worker ended with status ${exitCode}, but wrote more than maxBuffer keeps`;
    throw ours(new GlassttyError(`${outcome}. Raise maxBuffer, or have it write to a file`, error.code));
  }
}
