// Runs commands in Node's REPL, and reads each one's answer.
import assert from 'node:assert/strict';
import { openProcess } from 'glasstty';

const repl = await openProcess(process.execPath, ['--interactive']);
const results = await repl.runScript(['let n = 6', 'n * 7'], /^> $/m);
await repl.close({ quit: '.exit' });

const answers = results.map(({ before }) => before.trim());
console.log(answers);
assert.deepEqual(answers, ['undefined', '42']);
