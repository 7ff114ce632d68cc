import { openEntries, takeClosed } from '../registry';

export function beforeTest(): void {
  takeClosed();
}

/** Prints the screens of a test that failed. */
export function printScreens(): void {
  const screens = [...takeClosed(), ...openEntries()].flatMap((entry) => entry.describe?.() ?? []);
  if (screens.length > 0) console.error(screens.join('\n\n'));
}

/** After a test, this means that the runner's timeout fired before ours. */
export function isStillWaiting(): boolean {
  return openEntries().some((entry) => entry.isWaiting?.());
}
