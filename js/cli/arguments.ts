// What both commands take.
import { parseArgs, type ParseArgsConfig } from 'node:util';

export class UsageError extends Error {}

export const SHARED = {
  output: { type: 'string', short: 'o' },
  'secret-env': { type: 'string', multiple: true },
} as const;

/** Gives the options in their order too, and the words before and after `--` apart. */
export function parse<Options extends NonNullable<ParseArgsConfig['options']>>(words: string[], options: Options) {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const parsed = usage(() => parseArgs({ args: words.slice(0, end), options, allowPositionals: true, tokens: true }));
  return { ...parsed, program: words.slice(end + 1) };
}

/** Blames the command line for whatever `read` throws. */
export function usage<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    // Node goes on to advise putting an unknown option after "--", where it would be the program's.
    throw new UsageError((error as Error).message.replace(/\. To specify a positional.*/s, '; see --help'));
  }
}

/** The name and value of each `--secret-env`. */
export function secretVariables(names: string[] = []): [name: string, value: string][] {
  return names.map((name) => {
    const value = /^[a-z_]\w*$/i.test(name) && process.env[name];
    if (value) return [name, value];
    // The name is not repeated, since it may be the secret itself.
    throw new UsageError('--secret-env must be the name of an environment variable that is set');
  });
}
