import { openEntries } from '../registry';

/**
 * The open screens, if the test failed. A call that is still pending means that it did: the runner's timeout fired
 * before ours.
 */
export function screensAfterTest(failed: boolean): string | undefined {
  const entries = openEntries();
  if (!failed && !entries.some((entry) => entry.isWaiting?.())) return undefined;
  return entries.flatMap((entry) => entry.describe?.() ?? []).join('\n\n') || undefined;
}
