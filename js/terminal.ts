import type { inspect, InspectOptionsStylized } from 'node:util';
import type * as api from '../index';
import * as check from './checks';
import { guarded } from './errors';
import type * as native from './native';
import { toSvg } from './pictures';
import { Query, textOptions, type Found } from './query';
import { INSPECT } from './symbols';
import { endTurnSoon, turn } from './tasks';

type Info = Pick<
  api.Terminal,
  'cols' | 'rows' | 'cursor' | 'cursorVisible' | 'cursorShape' | 'altScreen' | 'title' | 'bells' | 'keyboardFlags'
> & {
  modes: number[];
  cwd: string | null;
};

/** A frame, with what has been fetched from it. */
export class Screen {
  #info: Info | undefined;
  #lines: string[] | undefined;
  #matches: [query: string, all: Found[]] | undefined;

  /** `session` owns the secrets that pictures and `util.inspect` leave out. */
  constructor(
    readonly view: native.View,
    readonly session?: native.Session,
  ) {}

  /** Moves to a newer frame, if this kind of screen may do so now. */
  current(): this {
    return this;
  }

  refresh(): this {
    if (this.view.refresh()) this.#info = this.#lines = this.#matches = undefined;
    return this;
  }

  /** The first `limit` matches. */
  find({ json }: Query, limit: number): Found[] {
    return JSON.parse(guarded(() => this.view.find(json, limit))) as Found[];
  }

  /** Remembered, or visiting each of many matches would be quadratic. */
  findAll(query: Query): Found[] {
    if (this.#matches?.[0] !== query.json) this.#matches = [query.json, this.find(query, 0xffffffff)];
    return this.#matches[1];
  }

  get info(): Info {
    return (this.#info ??= JSON.parse(this.view.info()) as Info);
  }

  get lines(): string[] {
    return (this.#lines ??= splitLines(this.view.lines(false)));
  }
}

/** A pty's screen, which stands still for the rest of an event-loop task once it has been read. */
export class LiveScreen extends Screen {
  #turn = -1;

  override current(): this {
    return this.#turn === turn() ? this : this.refresh().keep();
  }

  /** Stays on this frame until the task ends. */
  keep(): this {
    this.#turn = turn();
    endTurnSoon();
    return this;
  }

  /** Tries `attempt` on the latest frame, and stays there if it gives something. */
  look<T>(attempt: () => T | undefined): T | undefined {
    this.refresh();
    this.#turn = turn();
    let value: T | undefined;
    try {
      return (value = attempt());
    } finally {
      if (value === undefined) this.#turn = -1;
      else this.keep();
    }
  }
}

export class Terminal implements api.Terminal {
  readonly #screen: Screen;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  get #view(): native.View {
    return this.#screen.current().view;
  }

  get #info(): Info {
    return this.#screen.current().info;
  }

  get cols(): number {
    return this.#info.cols;
  }

  get rows(): number {
    return this.#info.rows;
  }

  get cursor(): api.Point {
    return { ...this.#info.cursor };
  }

  get cursorVisible(): boolean {
    return this.#info.cursorVisible;
  }

  get cursorShape(): api.Terminal['cursorShape'] {
    return this.#info.cursorShape;
  }

  get altScreen(): boolean {
    return this.#info.altScreen;
  }

  get modes(): ReadonlySet<number> {
    return new Set(this.#info.modes);
  }

  get title(): string {
    return this.#info.title;
  }

  get clipboard(): string | undefined {
    return this.#view.clipboard() ?? undefined;
  }

  get cwd(): string | undefined {
    return this.#info.cwd ?? undefined;
  }

  get bells(): number {
    return this.#info.bells;
  }

  get colors(): api.Colors {
    return JSON.parse(this.#view.colors()) as api.Colors;
  }

  get keyboardFlags(): number {
    return this.#info.keyboardFlags;
  }

  text(): string[] {
    return this.#screen.current().lines.slice();
  }

  scrollback(): string[] {
    return splitLines(this.#view.lines(true));
  }

  includes(text: string | RegExp, options?: api.TextOptions): boolean {
    const query = new Query(text, textOptions(options, 'options'));
    return guarded(() => this.#view.includes(query.json));
  }

  spans(y: number): api.Span[] {
    const spans = this.#view.spans(position(y, 'y', this.rows));
    return (JSON.parse(spans) as [string, number, api.Style][]).map(([text, x, style]) => ({ text, x, style }));
  }

  cellAt(x: number, y: number): api.Cell {
    const cell = this.#view.cellAt(position(x, 'x', this.cols), position(y, 'y', this.rows));
    const [char, width, style] = JSON.parse(cell) as [string, api.Cell['width'], api.Style];
    return { char, width, style };
  }

  toString(): string {
    const { lines } = this.#screen.current();
    return lines.slice(0, lines.findLastIndex(Boolean) + 1).join('\n');
  }

  toAnsi(): string {
    return this.#view.toAnsi();
  }

  toSvg(): string {
    return toSvg(this.#screen.current());
  }

  [INSPECT](_depth: number, options: InspectOptionsStylized, format: typeof inspect): string {
    const { cols, rows, cursor } = this;
    return `Terminal ${format({ cols, rows, cursor, text: this.#view.redactedText(this.#screen.session).split('\n') }, options)}`;
  }
}

export function position(value: unknown, name: string, size: number): number {
  const fits = typeof value === 'number' && value >= 0 && value < size && Number.isInteger(value);
  return fits ? value : check.integer(0, size - 1)(value, name);
}

function splitLines(text: string): string[] {
  const lines = text.split('\n');
  lines.pop();
  return lines;
}
