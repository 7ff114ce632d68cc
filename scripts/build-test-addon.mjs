// Builds the addon with the hooks that only tests may have. It stays in Cargo's folder, and is never packed.
import { execFileSync } from 'node:child_process';
import { copyFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TEST_ADDON } from '../test/test-addon.mjs';
import { root } from './each-runtime.mjs';

const build = ['build', '--locked', '--quiet', '--profile', 'quick', '-p', 'glasstty-node', '--features', 'test-hooks'];
execFileSync('cargo', build, { cwd: root, stdio: 'inherit' });
const library = `libglasstty_node.${process.platform === 'darwin' ? 'dylib' : 'so'}`;
// Removed first: overwriting a library in place crashes any process that has it loaded.
rmSync(TEST_ADDON, { force: true });
copyFileSync(join(dirname(TEST_ADDON), library), TEST_ADDON);
