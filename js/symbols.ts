// Node 20 defines this symbol in its main realm only, so under Jest `await using` would not find it.
(Symbol as { asyncDispose?: symbol }).asyncDispose ??= Symbol.for('nodejs.asyncDispose');

export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');
