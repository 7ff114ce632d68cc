import type * as api from '../index';
import * as check from './checks';
import { located, SpawnError } from './errors';
import { now, sleepUntil } from './tasks';

const TRANSIENT_CODES = [
  'ETIMEDOUT',
  'ECONNREFUSED',
  'ECONNRESET',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'EAI_AGAIN',
  'EAGAIN',
];
/** What programs such as ssh print before they give up. */
const TRANSIENT_OUTPUT =
  /connection (refused|reset|timed out)|no route to host|network is unreachable|temporar(y failure|ily unavailable)|ECONNREFUSED|ECONNRESET/i;
/** Trying again would not help, and may lock an account. */
const PERMANENT_OUTPUT =
  /permission denied|access denied|command not found|(authentication|login) (failed|failure|incorrect)|(incorrect|invalid|wrong|bad) (password|passphrase|credentials)/i;

const retryOptions = check.object({
  ...check.WAIT,
  attempts: check.integer(1),
  delay: check.finiteDuration,
  factor: check.number(1, 1000),
  when: check.func<NonNullable<api.RetryOptions['when']>>,
});

export function retry<T>(attempt: (attempt: number) => T | PromiseLike<T>, options?: api.RetryOptions): Promise<T> {
  return located(async () => {
    check.func(attempt, 'attempt');
    const {
      attempts = 3,
      delay = 100,
      factor = 2,
      when = isTransient,
      timeout = Infinity,
      signal,
    } = retryOptions(options, 'options');
    const deadline = now() + timeout;
    for (let number = 1; ; number++) {
      signal?.throwIfAborted();
      try {
        return await attempt(number);
      } catch (error) {
        const next = now() + delay * factor ** (number - 1);
        if (number >= attempts || next > deadline || !(await when(error, number))) throw error;
        await sleepUntil(next, { signal });
      }
    }
  });
}

function isTransient(error: unknown): boolean {
  const { code, before, screen, message, cause } = (error ?? {}) as Partial<api.GlassttyError & Error>;
  if (error instanceof SpawnError) return code === 'EAGAIN';
  // Our own messages also quote what was waited for, which may well be "Permission denied".
  const said = String(before === undefined ? message : `${before}\n${screen ?? ''}`);
  return (
    !PERMANENT_OUTPUT.test(said) &&
    (TRANSIENT_CODES.includes(code ?? '') || TRANSIENT_OUTPUT.test(`${said}\n${String(cause)}`))
  );
}
