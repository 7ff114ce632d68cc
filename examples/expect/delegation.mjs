// One agent starts another. This file plays both, and the worker finds that it may not delegate in turn.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { delegate, TaskRegistry } from 'glasstty';

const registry = new TaskRegistry();
const start = (taskId) =>
  delegate(process.execPath, [fileURLToPath(import.meta.url)], { taskId, registry, timeout: 30_000 });

if (process.env.AGENT_ROLE === 'worker') {
  console.log(`working on ${process.env.AGENT_TASK_ID}`);
  await start('part-of-it').catch((error) => console.log(error.code));
} else {
  const { output } = await start('review');
  console.log(output);
  assert.equal(output, 'working on review\nERR_DELEGATE_WORKER\n');
  await assert.rejects(start('review'), { code: 'ERR_DELEGATE_DUPLICATE' });
}
