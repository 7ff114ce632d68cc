// Generates regular expressions and texts for them, from a seeded source of numbers.

const words = (list) => list.trim().split(/\s+/);

const LETTERS = [...'aaabbcABkKsS1_ -éÉßẞσςΣſıİǅ日', '\u212a'];
const EMOJI = ['😀', '🎉', '𐐀', '𐐨'];
const ESCAPES = words(String.raw`\d \D \w \W \s \S \n \t \x61 \u00e9 \cJ \. \/ \0`);
const PROPERTIES = words(String.raw`\p{L} \p{Lu} \p{Ll} \P{L} \p{sc=Greek} \p{ASCII} \p{Emoji} \u{1f600} \ud83c\udf89`);
/** Without `u` and `v`, these are allowed, and most mean something else than they seem to. */
const OLD_SYNTAX = words(String.raw`{ } ] a{,2} \8 \141 \18 \c \c1 \x \u \u{2} \p{L} \k \e \- [\c1] [\c] [\d-a] [\b]`);
const RANGES = words(String.raw`a-c A-Z a-z 0-9 à-ÿ α-ω \x00-\x2f`);
const ASSERTIONS = words(String.raw`^ $ \b \B`);
const QUANTIFIERS = words('* * + + ? ? {2} {0} {0,2} {1,3} {2,}');
const LOOKAROUNDS = words('(?= (?! (?<= (?<!');

/** Whether this runtime knows some syntax. */
export function accepts(source, flags) {
  try {
    return new RegExp(source, flags) instanceof RegExp;
  } catch {
    return false;
  }
}

/** `next(bound)` gives a whole number below `bound`. */
export function generator(next) {
  const pick = (list) => list[next(list.length)];
  const several = (most, make) => Array.from({ length: next(most + 1) }, make);

  function source(flags) {
    const [sets, unicode] = [flags.includes('v'), /[uv]/.test(flags)];
    const letter = () => pick(unicode && next(8) === 0 ? EMOJI : LETTERS);
    const escape = () => pick(unicode && next(2) === 0 ? PROPERTIES : ESCAPES);
    let groups = 0;

    function characterClass(depth) {
      const item = () => pick([letter, letter, escape, () => pick(RANGES)])().replace(/^-$/, '\\-');
      const [opening, operator] = [pick(['[', '[', '[^']), pick(['', '--', '&&'])];
      // With `v`, Node 20 is wrong about `[^]`, and about strings next to an operator.
      if (!sets || depth === 0 || next(2) === 0) return `${opening}${sets ? item() : ''}${several(3, item).join('')}]`;
      const takesStrings = opening === '[' && operator === '' && depth === 2;
      const strings = () => `\\q{${several(3, () => several(3, () => pick([...'abc'])).join('')).join('|')}}`;
      const operand = () => (takesStrings && next(2) === 0 ? strings() : characterClass(depth - 1));
      return `${opening}${operand()}${operator}${operand()}]`;
    }

    function atom(depth) {
      const kind = next(depth > 0 ? 16 : 10);
      if (kind < 3) return pick(['a', 'b']);
      if (kind < 5) return letter();
      if (kind < 6) return '.';
      if (kind < 7) return escape();
      if (kind < 9) return characterClass(2);
      if (kind < 10 && groups > 0) return `(?:\\${1 + next(groups)})`;
      if (kind < 10) return unicode ? letter() : pick(OLD_SYNTAX);
      if (kind < 12) return `(?:${choice(depth - 1)})`;
      groups++;
      return `${kind < 15 ? '(' : `(?<g${groups}>`}${choice(depth - 1)})`;
    }

    function term(depth) {
      const kind = next(14);
      if (kind === 0) return pick(ASSERTIONS);
      if (kind === 1 && depth > 0) return `${pick(LOOKAROUNDS)}${choice(depth - 1)})`;
      return atom(depth) + (kind < 8 ? pick(QUANTIFIERS) + pick(['', '', '?']) : '');
    }

    function choice(depth) {
      const sequence = () => several(3, () => term(depth)).join('');
      return next(3) === 0 ? `${sequence()}|${sequence()}` : sequence();
    }

    return term(2) + choice(2);
  }

  return {
    expression() {
      for (;;) {
        const flags = [...'gims'].filter(() => next(3) === 0).join('') + pick(['', '', 'u', 'v']);
        const candidate = [source(flags), flags + (next(10) === 0 ? 'y' : '')];
        if (accepts(...candidate)) return new RegExp(...candidate);
      }
    },

    text({ withEmoji }) {
      const rare = [...LETTERS, '\n', '\u2028', '\u00a0', '{', '\\', ...(withEmoji ? EMOJI : [])];
      return several(10, () => pick(next(2) === 0 ? ['a', 'b'] : rare)).join('');
    },
  };
}
