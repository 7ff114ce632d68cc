// What is open in this thread, for `closeAll` and for the runners' failure reports.

export interface Open {
  /** Whether nothing is left to close. */
  isFinished(): boolean;
  close(): Promise<void>;
  /** Whether a call is still pending. */
  isWaiting?(): boolean;
  /** What to show when a test fails. */
  describe?(): string;
}

const open = new Set<Open>();
const opening = new Set<Promise<unknown>>();
let pruneAt = 16;

export function register(entry: Open): void {
  // Programs that ended by themselves and were never closed must not pile up.
  if (open.size >= pruneAt) {
    for (const old of open) if (old.isFinished()) open.delete(old);
    pruneAt = Math.max(16, open.size * 2);
  }
  open.add(entry);
}

export function unregister(entry: Open): void {
  open.delete(entry);
}

/** Lets `closeAll` wait for something that will register itself. */
export async function whileOpening<T>(promise: Promise<T>): Promise<T> {
  opening.add(promise);
  try {
    return await promise;
  } finally {
    opening.delete(promise);
  }
}

export function openEntries(): Open[] {
  return [...open];
}

export async function closeAll(): Promise<void> {
  await Promise.allSettled(opening);
  const results = await Promise.allSettled(openEntries().map((entry) => entry.close()));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
