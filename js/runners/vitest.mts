import { afterAll, afterEach, beforeEach, expect } from 'vitest';
import { matchers } from '../matchers.js';
import { closeAll } from '../registry.js';
import { beforeTest, printScreens } from './screens.js';

expect.extend(matchers);
beforeEach(() => beforeTest());
afterEach(({ task }) => {
  if (task.result?.state === 'fail') printScreens();
});
afterAll(() => closeAll());
