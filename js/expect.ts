// `expect` and its relatives. The search is native; this adds the callbacks.
import type * as api from '../index';
import * as check from './checks';
import type { Action, Engine } from './engine';
import { guarded } from './errors';
import type { Expectation } from './native';
import { needle, show, toGroups, type Found } from './query';
import { now, race } from './tasks';

export const EOF: typeof api.EOF = Symbol.for('glasstty.EOF') as typeof api.EOF;
export const TIMEOUT: typeof api.TIMEOUT = Symbol.for('glasstty.TIMEOUT') as typeof api.TIMEOUT;
export const SHELL_PROMPT: typeof api.SHELL_PROMPT = Symbol.for('glasstty.SHELL_PROMPT') as typeof api.SHELL_PROMPT;

const SPECIAL = new Map<unknown, Pattern>([
  [EOF, { native: 'eof' }],
  [TIMEOUT, { native: 'timeout' }],
  [SHELL_PROMPT, { native: 'shellPrompt' }],
]);

export interface Pattern {
  native: unknown;
  judge?: (line: string) => unknown;
  /** Set on a standing pattern. */
  answer?: (match: api.Match) => unknown;
}

type Step = 'nothing' | 'found' | { lines: { lines: string[]; rival: number | null } };
type NativeMatch = Pick<api.Match, 'index' | 'text' | 'truncated'> &
  Pick<Found, 'groups'> & { captures: (string | null)[]; after: string | null };

export const pattern: check.Check<Pattern> = (value, name) => {
  const special = SPECIAL.get(value);
  if (special) return special;
  const line = (value as { line?: unknown } | null | undefined)?.line;
  if (typeof line === 'function') return { native: 'lineFunction', judge: check.func(line, name) };
  const text = line === undefined ? check.textOrRegExp(value, name) : check.textOrRegExp(line, `${name}.line`);
  return line === undefined ? { native: needle(text) } : { native: { line: needle(text) } };
};

export const patterns: check.Check<Pattern[]> = (value, name) => {
  const list = check.oneOrMany(pattern)(value, name);
  if (list.length === 0) throw check.argumentError(`${name} must not be an empty list`);
  return list;
};

export const SEARCH = { raw: check.boolean, window: check.integer(1) };

export interface SearchOptions extends api.ExpectOptions {
  consume: boolean;
  /** An offset. With it, the whole output is searched, and not the buffer. */
  since?: number;
  standing?: { before: Set<Pattern>; after: Set<Pattern> };
}

/** Takes anything, because a call is named before its arguments are checked. */
export function describe(value: unknown): string {
  if (Array.isArray(value)) return value.map(describe).join(' or ');
  const line = (value as { line?: unknown } | null | undefined)?.line;
  if (line !== undefined)
    return typeof line === 'function' ? 'a line that a function accepts' : `the line ${show(line)}`;
  return typeof value === 'symbol' ? String(value.description).replace('glasstty.', '') : show(value);
}

class Search {
  readonly #native: Expectation;

  constructor(
    engine: Engine,
    readonly patterns: Pattern[],
    { raw = false, window = 65_536, consume, since }: SearchOptions,
  ) {
    const options = JSON.stringify({ patterns: patterns.map((it) => it.native), raw, window, consume, since });
    this.#native = guarded(() => engine.native.expectation(options));
  }

  look(): api.Match | undefined {
    for (;;) {
      const step = JSON.parse(this.#native.look()) as Step;
      if (step === 'nothing') return undefined;
      const match = step === 'found' ? this.#take() : this.#judge(step.lines.lines, step.lines.rival);
      if (match) return match;
    }
  }

  timeOut(): api.Match | undefined {
    this.#native.acceptTimeout();
    return this.#take();
  }

  /** Returns what was searched in vain, if that is wanted. */
  release(failed: boolean): string | undefined {
    const unmatched = failed ? this.#native.unmatched() : undefined;
    this.#native.release();
    return unmatched;
  }

  #judge(lines: string[], rival: number | null): api.Match | undefined {
    for (const [number, line] of lines.entries()) {
      const contenders = rival !== null && number === lines.length - 1 ? rival : this.patterns.length;
      for (let index = 0; index < contenders; index++) {
        const value = this.patterns[index]?.judge?.(line);
        if (!value) continue;
        this.#native.acceptLine(number, index);
        const match = this.#take();
        return match && Object.assign(match, { value });
      }
    }
    return undefined;
  }

  #take(): api.Match | undefined {
    const taken = this.#native.take();
    if (!taken) return undefined;
    const { index, text, captures, groups, truncated, after } = JSON.parse(taken[0]) as NativeMatch;
    const match = {
      index,
      text,
      captures: captures.map((it) => it ?? undefined),
      groups: toGroups(groups),
      before: taken[1],
      after: after ?? '',
      truncated,
    };
    const excerpt = after === null && this.#native.after();
    let copied: string | undefined;
    return excerpt
      ? Object.defineProperty(match, 'after', {
          get: () => (copied ??= excerpt.text()),
          set: (value: string) => (copied = value),
        })
      : match;
  }
}

export function checkNow(engine: Engine, own: Pattern[], options: api.ExpectOptions): api.Match | undefined {
  const search = new Search(engine, own, { ...options, consume: false });
  try {
    return guarded(() => search.look());
  } finally {
    search.release(false);
  }
}

export async function waitForMatch(
  engine: Engine,
  action: Action,
  own: Pattern[],
  options: SearchOptions,
): Promise<api.Match> {
  const { timeout = engine.timeout, signal, standing } = options;
  const deadline = now() + timeout;
  // What came before each standing match still belongs to the caller.
  const passed = { text: '', truncated: false };
  for (let answered = false; ; answered = true) {
    const first = [...(standing?.before ?? [])];
    const search = new Search(engine, [...first, ...own, ...(standing?.after ?? [])], options);
    let match: api.Match | undefined;
    try {
      // A standing pattern that always matches must not keep the wait from its end.
      const expired = answered && now() >= deadline;
      const goal = {
        what: action.title.replace(/^\S+ /, ''),
        attempt: () => (expired ? undefined : search.look()),
        onTimeout: () => search.timeOut(),
        deadline,
      };
      match = await engine.until(goal, { timeout, signal });
    } finally {
      action.unmatched = search.release(!match);
    }
    const answer = search.patterns[match.index]?.answer;
    passed.text += match.before;
    passed.truncated ||= match.truncated;
    if (!answer) {
      engine.consumedLast ||= options.consume;
      return Object.assign(match, {
        index: match.index - first.length,
        before: passed.text,
        truncated: passed.truncated,
      });
    }
    await race(Promise.resolve(answer(match)), deadline, signal);
  }
}
