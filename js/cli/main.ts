#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { closeAll } from '../registry';
import { UsageError } from './arguments';
import { record, RECORD_HELP } from './record';
import { shot, SHOT_HELP } from './shot';

const HELP = `Usage: glasstty <command> [options]

  record   Use a program yourself, and get a test that does the same
  shot     Take a screenshot of a program, or render a .cast recording

Run "glasstty <command> --help" for a command's options, or "glasstty --version".`;

const COMMANDS = new Map([
  ['record', { run: record, help: RECORD_HELP }],
  ['shot', { run: shot, help: SHOT_HELP }],
]);

const isHelp = (word: string | undefined) => word === '--help' || word === '-h';

async function main([name, ...words]: string[]): Promise<void> {
  if (name === undefined) throw new UsageError(`name a command\n\n${HELP}`);
  if (isHelp(name) || name === 'help') return console.log(COMMANDS.get(words[0] ?? '')?.help ?? HELP);
  if (name === '--version' || name === '-v') {
    const manifest = readFileSync(join(__dirname, '..', '..', 'package.json'), 'utf8');
    return console.log((JSON.parse(manifest) as { version: string }).version);
  }
  const command = COMMANDS.get(name);
  if (!command) throw new UsageError(`unknown command ${JSON.stringify(name)}\n\n${HELP}`);
  const own = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  return own.some(isHelp) ? console.log(command.help) : command.run(words);
}

void main(process.argv.slice(2))
  .catch((error: Error) => {
    console.error(`glasstty: ${error.message}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  })
  .then(closeAll);
