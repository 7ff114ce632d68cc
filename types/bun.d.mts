import type { GlassttyMatchers } from './matchers.js';

declare module 'bun:test' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface Matchers extends GlassttyMatchers {}
}
