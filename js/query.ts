// Text to look for, in the form that the addon reads.
import { types } from 'node:util';
import type * as api from '../index';
import type * as native from './boundary';
import * as check from './checks';
import { toJson } from './json';

export function needle(text: string | RegExp): native.Needle {
  return typeof text === 'string' ? { text } : { regex: regex(text) };
}

/** Half of a surrogate pair cannot cross to the addon, so it goes as an escape. */
export function regex({ source, flags }: RegExp): native.Regex {
  return [source.replace(/\p{Surrogate}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`), flags];
}

export function show(text: unknown): string {
  return typeof text === 'string' ? JSON.stringify(text) : types.isRegExp(text) ? String(text) : typeof text;
}

const extent = check.integer(0, 0xffff);
const box: check.Check<api.Box> = (value, name) => {
  const { x, y, width, height } = check.record(value, name);
  return {
    x: extent(x, `${name}.x`),
    y: check.integer(-(2 ** 31))(y, `${name}.y`),
    width: extent(width, `${name}.width`),
    height: check.integer(0)(height, `${name}.height`),
  };
};

export const TEXT = {
  style: check.record,
  within: box,
  scrollback: check.boolean,
  normalizeWhitespace: check.boolean,
} satisfies check.ShapeOf<api.TextOptions>;
export const textOptions = check.object(TEXT);

export class Query {
  readonly #text: string | RegExp;
  readonly #options;
  readonly native: native.Query;
  readonly json: native.Json<native.Query>;

  constructor(text: unknown, { style, within, scrollback, normalizeWhitespace }: check.Checked<typeof TEXT>) {
    this.#text = check.textOrRegExp(text, 'text');
    this.#options = { style, within, scrollback, normalizeWhitespace };
    this.native = { needle: needle(this.#text), ...this.#options };
    this.json = toJson(this.native);
  }

  toString(): string {
    const options = JSON.stringify(this.#options);
    return options === '{}' ? show(this.#text) : `${show(this.#text)} with ${options}`;
  }
}

/** JSON has no `undefined`. */
export function toGroups(groups: native.Found['groups']): api.Groups {
  return Object.fromEntries(Object.entries(groups).map(([name, text]) => [name, text ?? undefined]));
}
