// Text to look for, in the form that the addon reads.
import { types } from 'node:util';
import type * as api from '../index';
import * as check from './checks';

export function needle(text: string | RegExp) {
  return typeof text === 'string' ? { text } : { regex: [text.source.toWellFormed(), text.flags] };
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

export interface Found {
  text: string;
  groups: Record<string, string | null>;
  box: api.Box;
}

export class Query {
  readonly #text: string | RegExp;
  readonly #options;
  readonly json: string;

  constructor(text: unknown, { style, within, scrollback, normalizeWhitespace }: check.Checked<typeof TEXT>) {
    this.#text = check.textOrRegExp(text, 'text');
    this.#options = { style, within, scrollback, normalizeWhitespace };
    this.json = JSON.stringify(this);
  }

  toJSON() {
    return { needle: needle(this.#text), ...this.#options };
  }

  toString(): string {
    const options = JSON.stringify(this.#options);
    return options === '{}' ? show(this.#text) : `${show(this.#text)} with ${options}`;
  }
}

/** JSON has no `undefined`. */
export function toGroups(groups: Found['groups']): api.Groups {
  return Object.fromEntries(Object.entries(groups).map(([name, text]) => [name, text ?? undefined]));
}
