// A command: checked, put in the form that the addon reads, and shown.
import type * as api from '../../index';
import type * as native from '../boundary';
import * as check from '../checks';

export type Redact = (text: string) => string;

const SHOWN_LENGTH = 200;
const script = check.object({ script: check.string });

/** Gives a copy, so that a later change to the caller's does not show in a result. */
export const command: check.Check<api.Command> = (value, name) => {
  if (Array.isArray(value)) return check.arrayOf(check.string)(value, name);
  if (typeof value !== 'object' || value === null) check.refuse(name, 'an argument list or { script }', value);
  return { script: check.string(script(value, name).script, `${name}.script`) };
};

export function nativeCommand(command: api.Command): native.Command {
  return 'script' in command ? command : { words: [...command] };
}

export function mapText(command: api.Command, change: (text: string) => string): api.Command {
  return 'script' in command ? { script: change(command.script) } : command.map(change);
}

export function hasSecret(command: api.Command, redact: Redact): boolean {
  return ('script' in command ? [command.script] : command).some((text) => redact(text) !== text);
}

export function shown(command: api.Command, redact: Redact): api.Command {
  const shorten = (text: string) => (text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text);
  return mapText(command, (text) => shorten(redact(text)));
}
