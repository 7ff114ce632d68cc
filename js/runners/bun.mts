/// <reference types="bun-types/test.d.ts" />
import * as runner from 'bun:test';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { matchers } from '../matchers.js';
import { closeAll } from '../registry.js';
import { beforeTest, isStillWaiting, printScreens } from './screens.js';

type AroundEach = (
  hook: (run: () => Promise<void>, context: { onTestFailed(hook: () => void): void }) => Promise<void>,
) => void;

runner.expect.extend(matchers as unknown as Parameters<typeof runner.expect.extend>[0]);
runner.beforeEach(() => beforeTest());

// Only this hook is told of a failure. Without it, in older versions, only a timeout can be noticed.
const { aroundEach } = runner as { aroundEach?: AroundEach };
if (aroundEach) {
  aroundEach((run, context) => {
    context.onTestFailed(printScreens);
    return run();
  });
} else {
  runner.afterEach(() => {
    if (isStillWaiting()) printScreens();
  });
}

runner.afterAll(() => {
  // Hooks belong to the file that was loading, and Bun loads a module once for all files unless it is forgotten.
  Reflect.deleteProperty(createRequire(import.meta.url).cache, fileURLToPath(import.meta.url));
  return closeAll();
});
