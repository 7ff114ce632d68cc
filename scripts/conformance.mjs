// Runs public test files through the emulator. docs/terminal.md says what the folder must hold.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Emulator } from 'glasstty';
import stringWidth from 'string-width';

const COLS = 80;
const ROWS = 25;

// Screens from an older xterm, with the change to the input that gives the same screen in a current one.
const OUTDATED = {
  't0103-reverse_wrap': {
    reason: 'since 2023, xterm calls this behaviour mode 1045, not 45',
    update: (input) => input.replaceAll('\x1b[?45', '\x1b[?1045'),
  },
};

/** The rows that differ. `input` holds one byte in each character. */
function differences(input, expected) {
  const term = new Emulator({ cols: COLS, rows: ROWS });
  term.write(Buffer.from(input.replaceAll('\n', '\r\n'), 'latin1'));
  return term.text().flatMap((line, y) => {
    const [got, wanted] = [line, expected[y] ?? ''].map((text) => JSON.stringify(text.trimEnd()));
    return got === wanted ? [] : [`  row ${y}: expected ${wanted}, got ${got}`];
  });
}

function checkScreens(folder) {
  const names = readdirSync(folder).flatMap((file) => (file.endsWith('.in') ? [basename(file, '.in')] : []));
  let passed = 0;
  let explained = 0;
  for (const name of names) {
    const input = readFileSync(join(folder, `${name}.in`), 'latin1');
    const expected = readFileSync(join(folder, `${name}.text`), 'utf8').split('\n');
    const wrong = differences(input, expected);
    if (wrong.length === 0) {
      passed++;
    } else if (OUTDATED[name] && differences(OUTDATED[name].update(input), expected).length === 0) {
      explained++;
      console.log(`${name} differs, as expected: ${OUTDATED[name].reason}`);
    } else {
      console.log([`${name} differs`, ...wrong].join('\n'));
    }
  }
  console.log(`xterm screens: ${passed} of ${names.length}`);
  return names.length > 0 && passed + explained === names.length;
}

function checkEmoji(file) {
  const sequences = readFileSync(file, 'utf8').match(/^[0-9A-F]+(?: [0-9A-F]+)*/gm) ?? [];
  let passed = 0;
  for (const codes of sequences) {
    const emoji = String.fromCodePoint(...codes.split(' ').map((code) => parseInt(code, 16)));
    const term = new Emulator({ cols: COLS, rows: 1 });
    term.write(`${emoji}X`);
    const column = stringWidth(emoji);
    if (term.text()[0] === `${emoji}X` && term.cellAt(column, 0).char === 'X') passed++;
    else
      console.log(`${codes}: expected X in column ${column}, got ${term.text()[0]} up to column ${term.cursor.x - 1}`);
  }
  console.log(`emoji: ${passed} of ${sequences.length}`);
  return sequences.length > 0 && passed === sequences.length;
}

// npm runs a script in the package's folder, and names the user's in INIT_CWD.
const folder = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
const [screens, emoji] = ['xterm-screens', 'emoji-test.txt'].map((name) => join(folder, name));
const missing = [screens, emoji].find((path) => !existsSync(path));
if (missing) {
  console.error(`Usage: npm run conformance -- DIR\n${missing} does not exist.`);
  process.exitCode = 2;
} else {
  process.exitCode = [checkScreens(screens), checkEmoji(emoji)].every(Boolean) ? 0 : 1;
}
