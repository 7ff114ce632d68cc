import type { inspect, InspectOptionsStylized } from 'node:util';
import type * as api from '../index';
import * as check from './checks';
import { guarded } from './errors';
import type * as native from './boundary';
import { fromJson } from './json';
import { toSvg } from './pictures';
import { Query, textOptions } from './query';
import { INSPECT } from './symbols';
import { endLoopTaskSoon, loopTask } from './tasks';

/** A frame, with what has been fetched from it. */
export class Screen {
  #info: native.FrameInfo | undefined;
  #lines: string[] | undefined;
  #matches: [query: string, all: native.Found[]] | undefined;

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
  find({ json }: Query, limit: number): native.Found[] {
    return fromJson(guarded(() => this.view.find(json, limit)));
  }

  /** Remembered, or visiting each of many matches would be quadratic. */
  findAll(query: Query): native.Found[] {
    if (this.#matches?.[0] !== query.json) this.#matches = [query.json, this.find(query, 0xffffffff)];
    return this.#matches[1];
  }

  get info(): native.FrameInfo {
    return (this.#info ??= fromJson(this.view.info()));
  }

  get lines(): string[] {
    return (this.#lines ??= splitLines(this.view.lines(false)));
  }
}

/** A pty's screen, which stands still for the rest of an event-loop task once it has been read. */
export class LiveScreen extends Screen {
  /** The event-loop task for which it stands still. */
  #keptIn = -1;

  override current(): this {
    return this.#keptIn === loopTask() ? this : this.refresh().keep();
  }

  /** Stays on this frame until the task ends. */
  keep(): this {
    this.#keptIn = loopTask();
    endLoopTaskSoon();
    return this;
  }

  /** Tries `attempt` on the latest frame, and stays there if it gives something. */
  look<T>(attempt: () => T | undefined): T | undefined {
    this.refresh();
    this.#keptIn = loopTask();
    let value: T | undefined;
    try {
      return (value = attempt());
    } finally {
      if (value === undefined) this.#keptIn = -1;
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

  get #info(): native.FrameInfo {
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
    return fromJson(this.#view.colors());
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
    return fromJson(spans).map(([text, x, style]) => ({ text, x, style }));
  }

  cellAt(x: number, y: number): api.Cell {
    const cell = this.#view.cellAt(position(x, 'x', this.cols), position(y, 'y', this.rows));
    const [char, width, style] = fromJson(cell);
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
