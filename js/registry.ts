// What is open in this thread, for `closeAll` and for the runners' failure reports.

export interface Open {
  /** Whether nothing is left to close. */
  isFinished(): boolean;
  close(): Promise<void>;
  /** Whether a call is still pending. */
  isWaiting?(): boolean;
  /** What to show when a test fails. */
  describe?(): string | undefined;
}

const KEPT_CLOSED = 4;

const open = new Set<Open>();
const opening = new Set<Promise<unknown>>();
let pruneAt = 16;
/** Kept only once a runner has asked. */
let closedInTest: Open[] | undefined;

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
  closedInTest?.push(entry);
  if (closedInTest && closedInTest.length > KEPT_CLOSED) closedInTest.shift();
}

/** Gives what was closed since the last call: `await using` closes a handle before the runner learns of a failure. */
export function takeClosed(): Open[] {
  const closed = closedInTest ?? [];
  closedInTest = [];
  return closed;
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
