// How each program is driven. Nothing here waits for text: each call has to know when the program has answered.
//
// `enter` types from the moment that the program opens. `shows` is what the screen must then have, and `resized` what it
// must have at 100 by 30. `provoke` returns as soon as it has written, and makes the program show `error`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PROGRAMS } from '../../scripts/each-runtime.mjs';
import { fixture, node, which } from '../../test/common.mjs';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

const form = (...command) => ({
  command,
  async enter(app) {
    await app.type('Ada Lovelace');
    assert.match(app.term.toString(), /Ada Lovelace/);
  },
  shows: /Results for Ada Lovelace/,
  resized: /100 by 30/,
  provoke: (app) => app.sendKey('enter'),
  error: 'Error',
});

const editor = (command, error) => ({
  command,
  async enter(app) {
    await app.type('ione\nthree');
    await app.press('escape');
    await app.type('Otwo');
    await app.press('escape');
  },
  shows: /one\n.*two\n.*three\n/,
  resized: /^(.*\n){28}.{90}/,
  provoke: (app) => app.sendLine(':nope'),
  error,
});

const repl = (command, error) => ({
  command,
  enter: (app) => app.type(command[0] === 'fish' ? 'set n 6\nmath $n x 7\n' : 'n = 6\nn * 7\n'),
  shows: /\b42\n/,
  resized: /\b42\n/,
  provoke: (app) => app.sendLine('nope'),
  error,
});

function makeRepository(home) {
  const folder = join(home, 'project');
  mkdirSync(folder);
  const date = '2020-01-01T00:00:00Z';
  const env = { PATH: process.env.PATH, HOME: home, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: folder, env });
  git('init', '-q', '-b', 'main');
  writeFileSync(join(folder, 'notes.txt'), 'first\n');
  git('add', '.');
  git('commit', '-qm', 'Add the notes');
  writeFileSync(join(folder, 'notes.txt'), 'first\nsecond\n');
  const settings =
    'disableStartupPopups: true\nupdate: { method: never }\ngit: { autoFetch: false, autoRefresh: false }\n';
  writeFileSync(join(home, 'lazygit.yml'), settings);
  return folder;
}

export const SCENARIOS = {
  'Ink on Node': form(node, fixture('answers/ink.mjs'), 'search'),
  'Ink on Bun': form(which('bun'), fixture('answers/ink.mjs'), 'search'),
  Textual: form(join(PROGRAMS, 'python'), here('textual_form.py')),
  OpenTUI: form(which('bun'), here('opentui-form.mjs')),
  Neovim: editor(['nvim', '--clean', '-n'], 'Not an editor command'),
  Helix: editor(['hx'], 'no such command'),
  lazygit: {
    command: ['lazygit', '--use-config-file=../lazygit.yml'],
    prepare: makeRepository,
    enter: (app) => app.press(['2', 'space']),
    shows: /Staged changes[^]*\+second/,
    resized: /^.{100}\n/,
    provoke: (app) => app.sendKey('P'),
    error: 'Enter upstream',
  },
  fzf: {
    command: ['sh', '-c', 'seq 1000 | fzf'],
    enter: (app) => app.type('777'),
    shows: /777\n +1\/1000/,
    resized: /^\n{27}.*777/,
    provoke: (app) => app.sendKey('x'),
    error: '0/1000',
  },
  fish: repl(['fish', '-N', '-C', 'set fish_greeting; function fish_prompt; printf "> "; end'], 'Unknown command'),
  IPython: repl(['ipython', '--no-banner', '--HistoryManager.enabled=False'], 'NameError'),
};
