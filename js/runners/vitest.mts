import { afterAll, afterEach, expect } from 'vitest';
import { matchers } from '../matchers.js';
import { closeAll } from '../registry.js';
import { screensAfterTest } from './screens.js';

expect.extend(matchers);

afterEach(({ task }) => {
  const screens = task.result?.state === 'fail' ? screensAfterTest(true) : undefined;
  if (screens) console.error(screens);
});

afterAll(() => closeAll());
