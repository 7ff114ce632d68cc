/// <reference types="bun-types/test.d.ts" />
import { afterAll, afterEach, expect } from 'bun:test';
import { matchers } from '../matchers.js';
import { closeAll } from '../registry.js';
import { screensAfterTest } from './screens.js';

expect.extend(matchers as unknown as Parameters<typeof expect.extend>[0]);

afterEach(() => {
  const screens = screensAfterTest(false);
  if (screens) console.error(screens);
});

afterAll(() => closeAll());
