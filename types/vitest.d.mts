import type { GlassttyMatchers } from './matchers.js';
import 'vitest';

declare module 'vitest' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface Assertion extends GlassttyMatchers {}
}
