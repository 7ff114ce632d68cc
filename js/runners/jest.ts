import { matchers } from '../matchers';
import { closeAll } from '../registry';
import { screensAfterTest } from './screens';

// Jest supplies this module itself, also when `injectGlobals` is off.
// eslint-disable-next-line @typescript-eslint/no-require-imports
const { afterAll, afterEach, expect } = require('@jest/globals') as typeof import('@jest/globals');

expect.extend(matchers);

afterEach(() => {
  const screens = screensAfterTest(currentTestFailed());
  if (screens) console.error(screens);
});

afterAll(() => closeAll());

/** Jest tells hooks nothing, but its runner keeps its state on the global object. */
function currentTestFailed(): boolean {
  const key = Object.getOwnPropertySymbols(globalThis).find((symbol) => symbol.description === 'JEST_STATE_SYMBOL');
  const state =
    key && (globalThis as Record<symbol, { currentlyRunningTest?: { errors: unknown[] } } | undefined>)[key];
  return !!state?.currentlyRunningTest?.errors.length;
}
