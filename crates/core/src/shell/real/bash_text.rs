//! What the text of a Bash script shows, where the system cannot tell. This is no full parser: in doubt, it says "may".

use std::collections::HashSet;

use super::words::mentions;

/// Words that come before a command's name, or before the assignments that stand for one.
const PREFIXES: [&str; 14] =
    ["if", "then", "elif", "else", "while", "until", "do", "{", "!", "time", "builtin", "command", "local", "export"];
/// These run text that is not in the script, or that the script holds only as a string.
const RUN_OTHER_TEXT: [&str; 4] = ["source", ".", "eval", "alias"];
/// The most names that are remembered from process substitutions.
const MAX_NAMES: usize = 4096;

#[derive(Clone, Default)]
pub(in crate::shell) struct Habits {
    /// It may replace the trap by which the driver stops a script, or catch the `return` of that trap.
    pub defeats_stop: bool,
    /// It traps a signal whose name it computes.
    pub traps_unnamed_signal: bool,
    /// A `$(…)` may give its output to a command, and not just to a variable.
    pub substitutes_into_command: bool,
    /// It may take a background job out of the shell's list.
    pub disowns: bool,
    /// It may send the trace of `set -x` to a descriptor of its own.
    pub redirects_trace: bool,
    /// It may leave code behind that a later command runs.
    pub defines_code: bool,
    /// Every word inside a `>(…)`, which includes the programs that those run.
    pub output_filters: HashSet<String>,
}

impl Habits {
    /// `stop_signal` is the name of the driver's signal without `SIG`, and then its number.
    pub fn of(script: &str, stop_signal: [&str; 2]) -> Self {
        let [name, number] = stop_signal;
        let mut habits = Self { output_filters: words_in_output_substitutions(script), ..Self::default() };
        if mentions(script, "trap") {
            let by_number = script.lines().any(|line| mentions(line, "trap") && mentions(line, number));
            habits.defeats_stop = by_number || mentions(script, name) || mentions(script, &format!("SIG{name}"));
        }
        // A `return` leaves only this kind of substitution, and the command around it would run.
        habits.defeats_stop |= script.contains("${ ") || script.contains("${|");
        habits.disowns = script.contains("disown");
        habits.redirects_trace = script.contains("BASH_XTRACEFD");
        habits.defines_code = script.contains("function") || script.contains("()") || script.contains("( )");
        for statement in statements(script) {
            habits.note(&statement);
        }
        habits
    }

    /// For code that was loaded from somewhere else.
    pub fn unseen() -> Self {
        Self { substitutes_into_command: true, redirects_trace: true, defines_code: true, ..Self::default() }
    }

    pub fn add(&mut self, other: &Self) {
        self.defeats_stop |= other.defeats_stop;
        self.traps_unnamed_signal |= other.traps_unnamed_signal;
        self.substitutes_into_command |= other.substitutes_into_command;
        self.disowns |= other.disowns;
        self.redirects_trace |= other.redirects_trace;
        self.defines_code |= other.defines_code;
        let room = MAX_NAMES.saturating_sub(self.output_filters.len());
        self.output_filters.extend(other.output_filters.iter().take(room).cloned());
    }

    fn note(&mut self, statement: &[Word]) {
        let prefixes = statement.iter().take_while(|word| PREFIXES.contains(&word.text)).count();
        let words = &statement[prefixes..];
        let Some(command) = words.iter().position(|word| !is_assignment(word.text)) else { return };
        self.substitutes_into_command |= words.iter().any(|word| word.substitutes);

        let name = words[command].text.trim_matches(['\\', '\'', '"']);
        if RUN_OTHER_TEXT.contains(&name) {
            self.add(&Self::unseen());
        }
        // A computed name may be `source`.
        self.substitutes_into_command |= name.starts_with('$');
        if name == "trap" {
            let mut signals = words[command + 1..].iter().filter(|word| word.text != "--").skip(1);
            self.traps_unnamed_signal |= signals.any(|word| word.text.contains(['$', '{', '`']));
        }
    }
}

fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    let name = name.strip_suffix('+').unwrap_or(name);
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Also those in quotes and here-documents, because the script may hand them to another Bash.
fn words_in_output_substitutions(script: &str) -> HashSet<String> {
    let mut words = HashSet::new();
    let mut rest = script;
    while let Some((_, inside)) = rest.split_once(">(") {
        let mut depth = 1;
        let end = inside.bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        let (inside, after) = inside.split_at(end.unwrap_or(inside.len()));
        // A job that a substitution starts must not be taken for the substitution.
        if !starts_job(inside) {
            let names = inside.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it));
            words.extend(names.filter(|name| !name.is_empty()).map(String::from));
        }
        rest = after;
    }
    words
}

fn starts_job(code: &str) -> bool {
    ["&&", ">&", "<&", "&>", "|&"]
        .iter()
        .fold(code.to_owned(), |code, operator| code.replace(operator, ""))
        .contains('&')
}

struct Word<'a> {
    /// As it was written, with its quotes.
    text: &'a str,
    /// Whether it has a command substitution.
    substitutes: bool,
}

/// The simple commands that the shell itself runs. Those inside a substitution are only part of a word.
fn statements(script: &str) -> Vec<Vec<Word<'_>>> {
    let mut finished = Vec::new();
    let mut statement = Vec::new();
    // The delimiters of the here-documents that begin after this line.
    let mut delimiters = Vec::new();
    let mut rest = script;
    while let Some(&first) = rest.as_bytes().first() {
        if let Some(after) = rest.strip_prefix([' ', '\t']).or(rest.strip_prefix("\\\n")) {
            rest = after;
        } else if first == b'#' {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if rest.starts_with("<<") && !rest.starts_with("<<<") {
            rest = rest[2..].trim_start_matches(['-', ' ', '\t']);
            delimiters.push(take_word(&mut rest).text);
        } else if ends_statement(first) && !rest.starts_with("((") {
            rest = &rest[1..];
            finished.push(std::mem::take(&mut statement));
            if first == b'\n' {
                finished.extend(delimiters.drain(..).map(|delimiter| vec![take_here_document(&mut rest, delimiter)]));
            }
        } else {
            statement.push(take_word(&mut rest));
        }
    }
    finished.push(statement);
    finished
}

fn ends_statement(byte: u8) -> bool {
    b";&|()\n".contains(&byte)
}

/// Takes one word from the start of `rest`, with all that its quotes and brackets enclose.
fn take_word<'a>(rest: &mut &'a str) -> Word<'a> {
    let bytes = rest.as_bytes();
    // What closes each quote or bracket that is open, the innermost last.
    let mut closers = Vec::new();
    let mut substitutes = false;
    let mut end = 0;
    while let Some(&byte) = bytes.get(end) {
        let before = bytes[..end].last().copied();
        let inside = closers.last().copied();
        if inside == Some(byte) {
            closers.pop();
        } else if inside == Some(b'\'') {
            // Nothing is special in single quotes.
        } else if byte == b'\\' {
            end += 1;
        } else if byte == b'`' {
            substitutes = true;
            closers.push(b'`');
        } else if byte == b'(' && before == Some(b'$') {
            substitutes |= bytes.get(end + 1) != Some(&b'(');
            closers.push(b')');
        } else if inside == Some(b'"') {
            // Nothing else is special in double quotes.
        } else if byte == b'"' || byte == b'\'' {
            closers.push(byte);
        } else if byte == b'(' && (inside.is_some() || matches!(before, None | Some(b'<' | b'>' | b'='))) {
            closers.push(b')');
        } else if inside.is_none() {
            let duplicates = byte == b'&' && matches!(before, Some(b'<' | b'>'));
            let begins_here_document = end > 0 && before != Some(b'<') && bytes[end..].starts_with(b"<<");
            if b" \t".contains(&byte) || (ends_statement(byte) && !duplicates) || begins_here_document {
                break;
            }
        }
        end += 1;
    }
    let (text, after) = rest.split_at(end.min(rest.len()));
    *rest = after;
    Word { text, substitutes }
}

/// Takes the lines of a here-document from the start of `rest`. They count as a command of one word.
fn take_here_document<'a>(rest: &mut &'a str, delimiter: &str) -> Word<'a> {
    let last_line = delimiter.replace(['\'', '"', '\\'], "");
    let expands = last_line == delimiter;
    let mut substitutes = false;
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        *rest = after;
        if line.trim_start_matches('\t') == last_line {
            break;
        }
        substitutes |= expands && (line.contains("$(") || line.contains('`'));
    }
    Word { text: "<<", substitutes }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn habits(script: &str) -> Habits {
        Habits::of(script, ["VTALRM", "26"])
    }

    #[test]
    fn tells_a_substitution_that_is_only_assigned_from_one_that_feeds_a_command() {
        let only_assigned = [
            "x=$(sleep 9)",
            "echo a; x=\"$(a \"b; c\" | d)\" y=`e` && echo $x",
            "f() { local x=$(a 2>&1); }; if x=$(f); then echo $((1 + 2)); fi",
            "list=($(a) b); echo '$(a)' \\`a\\` # $(a)",
            "cat <<'E'\nit's $(a)\nE\nx=$(a)",
        ];
        let fed = [
            "rm -r \"dir/$(a)\"",
            "x=$(a) b",
            "x=$(a) >file",
            "echo \"; x=$(a); \"",
            "echo `a`",
            "for x in $(a); do :; done",
            "(( $(a) ))",
            "read x <<<$(a)",
            "read x<<E\nx=$(a)\nE",
            "cat <<'E'\nit's\nE\necho $(a) \\'",
            ". ./file",
            "A=1 eval \"$text\"",
            "$command file",
        ];
        for script in only_assigned {
            assert!(!habits(script).substitutes_into_command, "{script}");
        }
        for script in fed {
            assert!(habits(script).substitutes_into_command, "{script}");
        }
    }

    #[test]
    fn tells_a_trap_of_named_signals_from_one_of_computed_signals() {
        for script in ["trap 'rm $x; a' EXIT INT", "trap -- \"$a\" 0", "echo trap $x $y"] {
            assert!(!habits(script).traps_unnamed_signal, "{script}");
        }
        for script in ["for s in 1 2; do trap : $s; done", "builtin trap '' {1..31}", "f() { trap a \"$@\"; }"] {
            assert!(habits(script).traps_unnamed_signal, "{script}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn any_text_is_read_to_its_end(script in "[a é=$()<>&|;#'\"`\\\\\n-]{0,24}") {
            let last = format!("{script}\ntrap : VTALRM");
            prop_assert!(habits(&last).defeats_stop);
            prop_assert!(!habits(&script).defeats_stop);
        }
    }
}
