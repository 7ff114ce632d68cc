// Writes js/boundary.ts, the types of the addon, from its Rust source.
//   --check  fails if the file is not up to date
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { root } from './each-runtime.mjs';

const PREAMBLE = `// Generated from crates/node and crates/core by \`npm run types\`. Do not edit.

declare const content: unique symbol;
/** A \`T\` as a string of JSON. */
export type Json<T> = string & { readonly [content]: T };
/** Names a task that gives a \`T\`. Its result comes through the host's \`deliver\`. */
export type Ticket<T> = number & { readonly [content]: (result: T) => T };
export type Deliver = (ticket: number, error: Json<NativeError> | null, value: unknown) => void;
`;

const cargo = (args, env) =>
  execFileSync('cargo', [...args, '--locked', '--quiet'], { cwd: root, env: { ...process.env, ...env } }).toString();

/** napi's macros describe each class and function, as lines of JSON, while the binding is checked. */
function describeBinding() {
  const folder = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', 'boundary');
  mkdirSync(folder, { recursive: true });
  cargo(['clean', '-p', 'glasstty-node', '--profile', 'dev']);
  cargo(['check', '-p', 'glasstty-node'], { NAPI_TYPE_DEF_TMP_FOLDER: folder });
  const lines = readFileSync(join(folder, 'glasstty-node'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

function declareBinding(items) {
  const ofKind = (wanted) => items.filter(({ kind }) => kind === wanted);
  const members = [];
  const classes = ofKind('struct').map(({ name, js_doc: doc }) => {
    const blocks = ofKind('impl').filter((block) => block.name === name);
    const body = blocks.map(({ def }) => def).join('\n');
    const [constructor = '', parameters] = /(?:\/\*\*.*?\*\/\s*)?constructor(\(.*?\))/s.exec(body) ?? [];
    if (constructor) members.push(`${name}: new ${parameters} => ${name};`);
    // The tag keeps a class without methods from accepting any object.
    return `${doc}export interface ${name} {\nreadonly [content]: '${name}';\n${body.replace(constructor, '')}\n}\n`;
  });
  members.push(...ofKind('fn').map(({ def, js_doc: doc }) => doc + def.replace(/^.*?function /, '')));
  return [`export interface Addon {\n${members.join('\n')}\n}\n`, ...classes]
    .join('\n')
    .replaceAll('<undefined>', '<void>')
    .replace(/(\?: [^,)]*) \| undefined/g, '$1');
}

const path = join(root, 'js', 'boundary.ts');
const data = cargo(['run', '-p', 'glasstty-core', '--example', 'typescript']);
const source = await format([PREAMBLE, declareBinding(describeBinding()), data].join('\n'), {
  ...(await resolveConfig(path)),
  filepath: path,
});
if (!process.argv.includes('--check')) {
  writeFileSync(path, source);
} else if (readFileSync(path, 'utf8') !== source) {
  console.error('js/boundary.ts does not match the Rust source. Run `npm run types`.');
  process.exitCode = 1;
}
