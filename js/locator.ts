import type * as api from '../index';
import * as check from './checks';
import type { Action, Engine } from './engine';
import { GlassttyError, guarded, ours } from './errors';
import { clickOptions, pointer } from './mouse';
import type { Found, Query } from './query';
import type { LiveScreen } from './terminal';

const LISTED_MATCHES = 10;
const stateOptions = check.object({ ...check.WAIT, state: check.oneOf('visible', 'hidden') });

/** What a locator or a matcher needs of a pty. */
export interface Surface {
  engine: Engine;
  screen: LiveScreen;
  term: api.Terminal;
}

export class Locator implements api.Locator {
  readonly #surface: Surface;
  readonly #query: Query;
  /** `null` selects nothing. */
  readonly #index: number | null | undefined;

  constructor(surface: Surface, query: Query, index?: number | null) {
    this.#surface = surface;
    this.#query = query;
    this.#index = index;
  }

  first(): api.Locator {
    return this.nth(0);
  }

  last(): api.Locator {
    return this.nth(-1);
  }

  nth(index: number): api.Locator {
    check.integer(-(2 ** 31))(index, 'index');
    if (this.#index === undefined) return new Locator(this.#surface, this.#query, index);
    return index === 0 || index === -1 ? this : new Locator(this.#surface, this.#query, null);
  }

  count(): number {
    const { view } = this.#surface.screen.current();
    return this.#index === undefined ? guarded(() => view.count(this.#query.json)) : this.#find(1).length;
  }

  all(): api.Locator[] {
    return Array.from({ length: this.count() }, (_, index) => this.nth(index));
  }

  text(options?: api.WaitOptions): Promise<string> {
    return this.#act('text', async (action) => (await this.#one(action, check.waitOptions(options, 'options'))).text);
  }

  box(options?: api.WaitOptions): Promise<api.Box> {
    return this.#act('box', async (action) => ({
      ...(await this.#one(action, check.waitOptions(options, 'options'))).box,
    }));
  }

  waitFor(options?: api.WaitOptions & { state?: 'visible' | 'hidden' }): Promise<void> {
    return this.#act('waitFor', async (action) => {
      const { state = 'visible', ...wait } = stateOptions(options, 'options');
      await this.#until(action, `${this.toString()} to be ${state}`, wait, () => {
        const [found] = this.#find(1);
        action.area = found?.box;
        return !!found === (state === 'visible') || undefined;
      });
    });
  }

  click(options?: api.ClickOptions): Promise<void> {
    const { engine, term } = this.#surface;
    return this.#act('click', async (action) => {
      const { clickCount: count = 1, ...rest } = clickOptions(options, 'options');
      await engine.flushInput(rest.signal);
      const [x, y] = (await this.#one(action, rest)).target;
      if (y < 0)
        throw ours(
          new GlassttyError(`${this.toString()} is in the scrollback, where it cannot be clicked`, 'ERR_OFF_SCREEN'),
        );
      await engine.send(action, { click: { at: pointer(action, term, { x, y }, rest), count } }, rest);
    });
  }

  toString(): string {
    return this.#index === undefined
      ? this.#query.toString()
      : `match ${this.#index ?? 'none'} of ${this.#query.toString()}`;
  }

  #act<T>(name: string, body: (action: Action) => Promise<T>): Promise<T> {
    return this.#surface.engine.act(`locator.${name} ${this.toString()}`, body);
  }

  #find(limit: number): Found[] {
    const [index, screen] = [this.#index, this.#surface.screen.current()];
    if (index === undefined || index === 0) return screen.find(this.#query, index === 0 ? 1 : limit);
    const found = index === null ? undefined : screen.findAll(this.#query).at(index);
    return found ? [found] : [];
  }

  #until<T>(action: Action, what: string, wait: api.WaitOptions, attempt: () => T | undefined): Promise<T> {
    const { engine, screen } = this.#surface;
    action.sought = this.#query.json;
    return engine.until({ what, attempt: () => screen.look(attempt) }, wait);
  }

  #one(action: Action, wait: api.WaitOptions): Promise<Found> {
    return this.#until(action, this.toString(), wait, () => {
      const all = this.#find(LISTED_MATCHES);
      action.area = all[0]?.box;
      if (all.length <= 1) return all[0];
      const [count, places] = [this.count(), all.map(({ box }) => `(${box.x}, ${box.y})`).join(', ')];
      const message = `${this.toString()} has ${count} matches, at ${places}${count > all.length ? ' and more' : ''}`;
      throw ours(new GlassttyError(`${message}; choose one with first(), last(), nth() or within`, 'ERR_AMBIGUOUS'));
    });
  }
}
