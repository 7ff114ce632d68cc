// Finds and loads the addon.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Addon } from './boundary';
import { GlassttyError } from './errors';
import { platform } from './platform';

let loaded: { addon: Addon; watchdog: string } | undefined;

/** Loads on first use, so that importing the package costs nothing and never throws. */
export function addon(): Addon {
  return (loaded ??= load()).addon;
}

export function watchdogPath(): string {
  return (loaded ??= load()).watchdog;
}

function load() {
  const name = platform();
  const folder = [join(__dirname, '..', 'native', name), releasedFolder(name)].find((it) => it && existsSync(it));
  if (!folder) {
    throw new GlassttyError(
      `glasstty has no binary for ${name}. It runs on Linux and macOS, on x64 and arm64; on Windows, use WSL. ` +
        `On a supported platform, reinstall with optional dependencies allowed (glasstty-${name}), ` +
        'or install Rust and install glasstty from its git repository, which builds it.',
      'ERR_UNSUPPORTED_PLATFORM',
    );
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return { addon: require(join(folder, 'glasstty.node')) as Addon, watchdog: join(folder, 'glasstty-watchdog') };
}

/** A release keeps each platform's binaries in a package of their own. */
function releasedFolder(name: string): string | undefined {
  try {
    return dirname(require.resolve(`glasstty-${name}/package.json`));
  } catch {
    return undefined;
  }
}
