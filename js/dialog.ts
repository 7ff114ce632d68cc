// Conversations of several steps, built from a session's public calls.
import type * as api from '../index';
import * as check from './checks';
import { ENGINE, type Action } from './engine';
import { ExitError, GlassttyError, TimeoutError } from './errors';
import { pattern, patterns, TIMEOUT } from './expect';
import type * as native from './boundary';
import { fromJson } from './json';
import type { Session } from './session';
import { task } from './tasks';

const target = (value: unknown, name: string) =>
  value === null || value === undefined ? value : check.string(value, name);

/** Checks a step, and keeps the patterns as the user wrote them. */
export const step: check.Check<api.Step> = (value, name) => {
  check.object({
    name: check.nonEmptyString,
    expect: patterns,
    send: check.string,
    sendLine: check.string,
    sendSecret: check.string,
    press: check.oneOrMany(check.string),
    call: check.func,
    next: (next, path) => typeof next === 'function' || check.oneOrMany(target)(next, path),
    timeout: check.duration,
  })(check.record(value, name), name);
  return value as api.Step;
};

const dialogOptions = check.object({ ...check.WAIT, variables: check.record, maxSteps: check.integer(1) });

export async function runDialog(
  session: Session,
  action: Action,
  given: unknown,
  options: unknown,
): Promise<api.DialogResult> {
  const steps = check.arrayOf(step)(given, 'steps');
  const { timeout, signal, maxSteps = 100, ...rest } = dialogOptions(options, 'options');
  const names = steps.map(({ name }, index) => name ?? String(index));
  const places = new Map(names.map((name, index) => [name, index]));
  const placeOf = (name: string) => {
    const place = places.get(name);
    if (place === undefined) throw check.argumentError(`next names the step "${name}", which does not exist`);
    return place;
  };
  const repeated = names.find((name, index) => places.get(name) !== index);
  if (repeated !== undefined) throw check.argumentError(`two steps have the name "${repeated}"`);
  for (const name of steps.flatMap(({ next }) => next)) if (typeof name === 'string') placeOf(name);

  const variables = { ...rest.variables } as api.Variables;
  const taken = { path: [] as string[], matches: [] as api.Match[], variables };
  for (let place = 0, current; (current = steps[place]);) {
    if (taken.path.length === maxSteps) return { ok: false, status: 'limit', ...taken };
    const name = current.name ?? String(place);
    taken.path.push(name);
    try {
      const next = await runStep(session, action, current, taken, { timeout: current.timeout ?? timeout, signal });
      place = next === undefined ? place + 1 : next === null ? steps.length : placeOf(next);
    } catch (error) {
      if (!(error instanceof TimeoutError || error instanceof ExitError)) throw error;
      return {
        ok: false,
        status: error instanceof TimeoutError ? 'timeout' : 'ended',
        ...taken,
        failedStep: name,
        error,
      };
    }
  }
  return { ok: true, status: 'done', ...taken };
}

async function runStep(
  session: Session,
  action: Action,
  { expect, send, sendLine, sendSecret, press, call, next }: api.Step,
  { matches, variables }: Pick<api.DialogResult, 'matches' | 'variables'>,
  wait: api.WaitOptions,
): Promise<string | null | undefined> {
  const within = <T>(body: () => T) => session[ENGINE].within(action, body);
  const fill = (text: string, secret = false) =>
    text.replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      if (value === undefined)
        throw check.argumentError(`the variable ${secret ? 'in sendSecret' : `"${name}"`} is not set`);
      return value;
    });
  const match = expect === undefined ? undefined : await within(() => session.expect(expect, wait));
  if (match) matches.push(match);
  for (const [name, text] of Object.entries(match?.groups ?? {})) if (text !== undefined) variables[name] = text;
  if (send !== undefined) await within(() => session.send(fill(send), wait));
  if (sendLine !== undefined) await within(() => session.sendLine(fill(sendLine), wait));
  if (sendSecret !== undefined) await within(() => session.sendSecret(fill(sendSecret, true), wait));
  if (press !== undefined) await within(() => session.press(press, wait));
  await call?.(match, variables);
  if (typeof next === 'function') return next(match, variables);
  return typeof next === 'object' && next !== null ? next[match?.index ?? 0] : next;
}

export async function runScript(
  session: Session,
  action: Action,
  given: unknown,
  prompt: api.Pattern,
  options: unknown,
): Promise<api.Match[]> {
  const commands = check.arrayOf(check.string)(given, 'commands');
  const wait = check.waitOptions(options, 'options');
  pattern(prompt, 'prompt');
  const engine = session[ENGINE];
  const within = <T>(body: () => T) => engine.within(action, body);
  const wasRepainted = (command: string) =>
    task<boolean>((ticket) => engine.native.promptWasRepainted(ticket, command, wait.timeout ?? engine.timeout), wait);
  const results: api.Match[] = [];
  try {
    // A prompt from before the first command would be taken for that command's, and shift every result by one.
    if (!engine.native.caughtUp()) await within(() => session.expect([prompt, TIMEOUT], wait));
    await within(() => session.send('', wait));
    while (session.check(prompt)?.text) await within(() => session.expect(prompt, wait));
    for (const command of commands) {
      await within(() => session.sendLine(command, wait));
      let match: api.Match;
      do match = await within(() => session.expect(prompt, wait));
      while (await wasRepainted(command));
      results.push(match);
    }
    return results;
  } catch (error) {
    if (error instanceof GlassttyError) error.results = results.map((match) => redactMatch(match, engine.native));
    throw error;
  }
}

function redactMatch(match: api.Match, session: native.Session): api.Match {
  const pieces = session.redactPieces([match.before, match.text, match.after]);
  const [before = '', text = '', after = ''] = fromJson(pieces);
  // A group may hold any part of a secret.
  const part = (it: string | undefined) => (it === undefined || text.includes(it) ? it : '[redacted]');
  const groups = Object.fromEntries(Object.entries(match.groups).map(([name, it]) => [name, part(it)]));
  return {
    index: match.index,
    text,
    captures: match.captures.map(part),
    groups,
    before,
    after,
    truncated: match.truncated,
  };
}
