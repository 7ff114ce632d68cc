// The long runs, on Node and on Bun. Each file of this folder is one.
//   npm run soak -- [--short] [node] [bun] [RUN...]
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { install, runEach } from '../scripts/each-runtime.mjs';

const here = fileURLToPath(new URL('.', import.meta.url));
const names = readdirSync(here).filter((file) => file.endsWith('.mjs') && !['run.mjs', 'tools.mjs'].includes(file));
const words = process.argv.slice(2);
if (words.includes('--short')) process.env.SOAK_SHORT = '1';
install('soak/programs');
runEach(
  names.map((file) => join(here, file)),
  words.filter((word) => word !== '--short'),
);
