import { transcode } from 'node:buffer';
import type * as api from '../index';
import * as check from './checks';
import { guarded } from './errors';
import { toJson } from './json';
import { addon } from './native';
import * as options from './options';
import { Screen, Terminal } from './terminal';

const emulatorOptions = check.object(options.SCREEN);
/** In UTF-16 units, each of which needs at most three bytes. */
const SLICE = 32 * 1024;

let scratch: Buffer | undefined;

/** Encoding into one small buffer stays in the cache. V8's own encoder takes half as long as the emulator on CJK. */
function encode(text: string): [bytes: Buffer, length: number] {
  scratch ??= Buffer.allocUnsafe(3 * (SLICE + 1));
  if (text.length < 1024 || process.versions.bun) return [scratch, scratch.write(text)];
  const bytes = transcode(scratch.subarray(0, scratch.write(text.toWellFormed(), 'utf16le')), 'utf16le', 'utf8');
  return [bytes, bytes.length];
}

class OwnScreen extends Screen {
  override current(): this {
    return this.refresh();
  }
}

export class Emulator extends Terminal implements api.Emulator {
  readonly #screen: Screen;
  /** The first half of a surrogate pair that ended the last write. */
  #half = '';

  constructor(given?: api.ScreenOptions) {
    const settings = { ...options.SCREEN_DEFAULTS, ...emulatorOptions(given, 'options') };
    const screen = new OwnScreen(guarded(() => addon().openEmulator(toJson(settings))));
    super(screen);
    this.#screen = screen;
  }

  write(data: string | Uint8Array): void {
    const { view } = this.#screen;
    const checked = check.bytes(data, 'data');
    guarded(() => {
      if (typeof checked !== 'string') return view.write(checked, checked.length);
      for (let start = 0; start < checked.length; start += SLICE) {
        const slice = this.#half + checked.slice(start, start + SLICE);
        const whole = slice.length - Number((slice.charCodeAt(slice.length - 1) & 0xfc00) === 0xd800);
        this.#half = slice.slice(whole);
        view.write(...encode(slice.slice(0, whole)));
      }
    });
  }

  resize(cols: number, rows: number, anchor: api.Anchor = 'cursor'): void {
    const size = [options.cols(cols, 'cols'), options.rows(rows, 'rows')] as const;
    const bottom = options.anchor(anchor, 'anchor') === 'bottom';
    guarded(() => this.#screen.view.resize(...size, bottom));
  }
}
