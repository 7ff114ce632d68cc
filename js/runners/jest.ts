import { afterAll, afterEach, beforeEach, expect } from '@jest/globals';
import { matchers } from '../matchers';
import { closeAll } from '../registry';
import { beforeTest, isStillWaiting, printScreens } from './screens';

expect.extend(matchers);
beforeEach(() => beforeTest());
afterEach(() => {
  if (currentTestFailed() ?? isStillWaiting()) printScreens();
});
afterAll(() => closeAll());

/** Jest tells hooks nothing, but its runner keeps its state on the global object. */
function currentTestFailed(): boolean | undefined {
  const key = Object.getOwnPropertySymbols(globalThis).find((symbol) => symbol.description === 'JEST_STATE_SYMBOL');
  const state =
    key && (globalThis as Record<symbol, { currentlyRunningTest?: { errors: unknown[] } } | undefined>)[key];
  return state?.currentlyRunningTest && state.currentlyRunningTest.errors.length > 0;
}
