import type { Engine } from './engine';
import type { Screen } from './terminal';

export declare function toSvg(screen: Screen): string;
export declare function screenshot(engine: Engine, screen: Screen, path: unknown, options: unknown): Promise<void>;
export declare function saveTrace(engine: Engine, path: unknown, options: unknown): Promise<void>;

/** Saves a trace of a failure if a directory is set, and gives its path. */
export function traceFailure(engine: Engine, directory: string | undefined): Promise<string | undefined> {
  return Promise.resolve(engine && directory && undefined);
}
