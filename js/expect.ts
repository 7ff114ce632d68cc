// `expect` and its relatives. The search is native; this adds the callbacks.
import type * as api from '../index';
import type * as native from './boundary';
import * as check from './checks';
import type { Action, Engine } from './engine';
import { guarded } from './errors';
import { fromJson, toJson } from './json';
import { needle, show, toGroups } from './query';
import { yieldToTimers, now, race } from './tasks';

export const EOF: typeof api.EOF = Symbol.for('glasstty.EOF') as typeof api.EOF;
export const TIMEOUT: typeof api.TIMEOUT = Symbol.for('glasstty.TIMEOUT') as typeof api.TIMEOUT;
export const SHELL_PROMPT: typeof api.SHELL_PROMPT = Symbol.for('glasstty.SHELL_PROMPT') as typeof api.SHELL_PROMPT;

const SPECIAL = new Map<unknown, Pattern>([
  [EOF, { native: 'eof' }],
  [TIMEOUT, { native: 'timeout' }],
  [SHELL_PROMPT, { native: 'shellPrompt' }],
]);

export interface Pattern {
  native: native.Pattern;
  isLine?: boolean;
  judge?: (line: string) => unknown;
  /** Set on a standing pattern. */
  answer?: (match: api.Match) => unknown;
}

export const pattern: check.Check<Pattern> = (value, name) => {
  const special = SPECIAL.get(value);
  if (special) return special;
  const line = (value as { line?: unknown } | null | undefined)?.line;
  if (typeof line === 'function') return { native: 'lineFunction', isLine: true, judge: check.func(line, name) };
  const text = line === undefined ? check.textOrRegExp(value, name) : check.textOrRegExp(line, `${name}.line`);
  return line === undefined ? { native: needle(text) } : { native: { line: needle(text) }, isLine: true };
};

export const patterns: check.Check<Pattern[]> = (value, name) => {
  const list = check.oneOrMany(pattern)(value, name);
  if (list.length === 0) throw check.argumentError(`${name} must not be an empty list`);
  return list;
};

/** How long line functions run before other tasks may. */
const SLICE = 10;

export const SEARCH = { raw: check.boolean, window: check.integer(1) };

export interface SearchOptions extends api.ExpectOptions {
  consume: boolean;
  /** An offset. With it, the whole output is searched, and not the buffer. */
  since?: number;
  /** The most text that `before` keeps. */
  limit?: number;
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
  readonly #native: native.Expectation;

  constructor(
    engine: Engine,
    readonly patterns: Pattern[],
    { raw = false, window = 65_536, consume, since }: SearchOptions,
  ) {
    const options = { patterns: patterns.map((it) => it.native), raw, window, consume, since };
    this.#native = guarded(() => engine.native.expectation(toJson(options)));
  }

  /**
   * Gives `'lines'` if line functions have not judged all the text by `until`. An expression that needs more time gives
   * `'unfinished'` with `mayResume`, and an error without.
   */
  look(fresh: boolean, until = Infinity, mayResume = false): api.Match | 'lines' | 'unfinished' | undefined {
    for (let first = true; first || now() < until; first = false) {
      const finding = fromJson(guarded(() => this.#native.look(fresh && first, mayResume)));
      if (finding === 'unfinished') return finding;
      if (finding === 'nothing') return undefined;
      const match = finding === 'found' ? this.#take() : this.#judge(finding.lines.lines, finding.lines.rival);
      if (match) return match;
    }
    return 'lines';
  }

  /** Like `look`, but lets other tasks run, and gives up at the deadline. */
  attempt(
    deadline: number,
    ended: boolean,
    signal: AbortSignal | undefined,
    fresh = true,
  ): api.Match | undefined | Promise<api.Match | undefined> {
    const found = this.look(fresh, now() + SLICE, now() < deadline);
    if (typeof found !== 'string') return found;
    // At the end of the output the lines are all judged, so that one which is there is not reported as missing.
    if (found === 'lines' && !ended && now() >= deadline) return undefined;
    return yieldToTimers({ signal }).then(() => this.attempt(deadline, ended, signal, false));
  }

  timeOut(): api.Match | undefined {
    this.#native.acceptTimeout();
    return this.#take();
  }

  /** Returns what was searched in vain, if that is wanted. */
  release(failed: boolean): native.Unmatched | undefined {
    const unmatched = failed ? this.#native.unmatched() : undefined;
    this.#native.release();
    return unmatched ?? undefined;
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
    const { index, text, captures, groups, truncated, after } = fromJson(taken[0]);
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
    return guarded(() => search.look(true) as api.Match | undefined);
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
  const { timeout = engine.timeout, signal, standing, limit = Infinity } = options;
  const deadline = now() + timeout;
  const what = action.title.replace(/^\S+ /, '');
  // What came before each standing match still belongs to the caller.
  const passed = { before: '', truncated: false };
  // A standing pattern that consumed nothing would match again at once.
  const spent = new Set<Pattern>();
  const standingOnes = (order: 'before' | 'after') => [...(standing?.[order] ?? [])].filter((it) => !spent.has(it));
  let [search, match]: [Search?, api.Match?] = [];
  try {
    for (;;) {
      const first = standingOnes('before');
      const previous: Search | undefined = search;
      const current = (search = new Search(engine, [...first, ...own, ...standingOnes('after')], options));
      // Only now, so that no output was dropped while the last match was being answered.
      previous?.release(false);
      // Answers that keep coming must not keep the wait from its end.
      const expired = previous && now() >= deadline;
      const attempt = () => (expired ? undefined : current.attempt(deadline, engine.native.eof(), signal));
      match = undefined;
      match = await engine.until({ what, attempt, onTimeout: () => current.timeOut(), deadline }, { timeout, signal });
      const matched = current.patterns[match.index];
      passed.before += match.before;
      passed.truncated ||= match.truncated;
      if (passed.before.length > (matched?.answer ? 2 * limit : limit)) {
        Object.assign(passed, { before: passed.before.slice(-limit), truncated: true });
      }
      if (!matched?.answer) return Object.assign(match, passed, { index: match.index - first.length });
      if (match.text === '' && !matched.isLine) spent.add(matched);
      await race(Promise.resolve(matched.answer(match)), deadline, signal);
      await yieldToTimers({ signal });
    }
  } finally {
    action.unmatched = search?.release(!match);
  }
}
