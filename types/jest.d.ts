/* eslint-disable @typescript-eslint/no-empty-object-type, @typescript-eslint/no-unused-vars */
import type { GlassttyMatchers } from './matchers';

declare global {
  namespace jest {
    interface Matchers<R> extends GlassttyMatchers {}
  }
}

declare module 'expect' {
  interface Matchers<R extends void | Promise<void>> extends GlassttyMatchers {}
}
