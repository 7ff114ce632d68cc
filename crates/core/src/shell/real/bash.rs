//! Bash 3.2 and later. The shell runs the pipe of requests as its script, so there is no loop for `break` to leave.

use std::io;
use std::time::Duration;

use glasstty_process::{Frozen, Job, Signal};
use parking_lot::Mutex;

use super::dialect::{Dialect, mentions};
use super::folder::Folder;
use crate::shell::capabilities::Capabilities;
use crate::shell::command::Command;

/// The driver traps this to leave a script. Scripts have no use for it.
const STOP: Signal = Signal::VIRTUAL_ALARM;
/// Nor for this, so a script that traps it has trapped every signal.
const CANARY: Signal = Signal::URGENT;

/// The report is a line of its own, because an error in an expansion can abandon the rest of a line.
/// Behind `builtin`, the `&&` spares the shell from `set -e` without switching that off inside the script.
macro_rules! request {
    ($check:literal, $stdin:literal) => {
        concat!(
            r#"\__gt_begin "#,
            $check,
            r#"&&\builtin . "$__gt/script" <"#,
            $stdin,
            r#" >"$__gt/stdout" 2>"$__gt/stderr"&&((1))"#,
            "\n",
            r#"! \__gt_end "$?""#,
            "\n"
        )
    };
    ($check:literal) => {
        [request!($check, "/dev/null"), request!($check, r#""$__gt/stdin""#)]
    };
}

#[derive(Default)]
pub(in crate::shell) struct Bash {
    /// Whether some script may replace the driver's trap.
    stop_is_contested: bool,
    /// Pipes that belong to no substitution. Bash leaks one when it is interrupted at the wrong moment.
    idle_pipes: Mutex<Vec<u64>>,
}

impl Dialect for Bash {
    fn capabilities(&self) -> Capabilities {
        Capabilities { backend: "bash", scripts: true, interactive_stdin: true, binary_pipelines: true }
    }

    fn launch(&self, folder: &Folder, _env: &mut Vec<(String, String)>) -> io::Result<(Vec<String>, String)> {
        let driver = folder.add("driver.bash", include_str!("driver.bash"))?;
        let path = folder.path();
        let first = format!("readonly __gt={}\n. {}\n__gt_end 0\n", quote(&path), quote(&driver));
        Ok((vec![format!("{path}/requests")], first))
    }

    fn request(&mut self, folder: &Folder, command: &Command, has_input: bool) -> io::Result<&'static str> {
        let requests = match command {
            Command::Script(script) => {
                folder.script.set(script)?;
                // Parsed as one command, of which only the `return` runs.
                folder.check.set(&format!("\\builtin return 0; {{ :; {script}\n\n}}\n"))?;
                self.stop_is_contested |= contests_stop(script);
                if has_substitution(script) { request!("apart") } else { request!("here") }
            }
            Command::Words(words) => {
                let words: Vec<_> = words.iter().map(|word| quote(word)).collect();
                self.stop_is_contested |= contests_stop(&words.join(" "));
                folder.script.set(&format!("{} && ((1))\n", words.join(" ")))?;
                request!("")
            }
            Command::Chdir(path) => {
                // The dot keeps CDPATH and "-" out of it.
                let path = if path.starts_with('/') { path } else { &format!("./{path}") };
                folder.script.set(&format!("\\builtin cd {} && ((1))\n", quote(path)))?;
                request!("")
            }
        };
        Ok(requests[usize::from(has_input)])
    }

    fn interrupt(&self, folder: &Folder, job: &Job, frozen: &Frozen) -> bool {
        let contested = self.stop_is_contested || frozen.shell_catches(CANARY);
        // The script is emptied because the shell may not have read it yet.
        !contested && frozen.shell_catches(STOP) && folder.script.set("").is_ok() && job.signal(STOP).is_ok()
    }

    fn patience(&self) -> Duration {
        Duration::from_millis(500)
    }

    /// A command substitution that lost its process would hand half its output to the command around it.
    fn must_answer_first(&self, frozen: &Frozen) -> bool {
        frozen.shell_pipes().is_none_or(|pipes| pipes.iter().any(|pipe| !self.idle_pipes.lock().contains(pipe)))
    }

    fn note_rest(&self, frozen: &Frozen) {
        *self.idle_pipes.lock() = frozen.shell_pipes().unwrap_or_default();
    }
}

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn contests_stop(script: &str) -> bool {
    let (name, number) = (STOP.to_string(), STOP.number().to_string());
    let names_it = |line: &str| [&name, &name["SIG".len()..], &number].iter().any(|word| mentions(line, word));
    script.lines().any(|line| mentions(line, "trap") && names_it(line))
}

/// From 5.2 on, a syntax error inside one of these ends the shell that parses it.
fn has_substitution(script: &str) -> bool {
    ["$(", "<(", ">(", "${ ", "${|"].iter().any(|opening| script.contains(opening))
}
