//! PowerShell 7. The driver runs each command in one lasting runspace, and listens for a stop meanwhile.

use std::io;
use std::time::Duration;

use glasstty_process::Job;
use glasstty_process::offspring::Frozen;

use super::{Dialect, Folder, mentions};
use crate::shell::{Capabilities, Command};

/// Stopping a pipeline runs these blocks, which are further statements.
const RUN_ON_STOP: [&str; 2] = ["finally", "clean"];

#[derive(Default)]
pub(in crate::shell) struct PowerShell {
    /// Whether the running script has such a block, and whether a function that was defined so far may have one.
    script_runs_on: bool,
    function_runs_on: bool,
}

impl Dialect for PowerShell {
    fn capabilities(&self) -> Capabilities {
        Capabilities { backend: "pwsh", scripts: true, interactive_stdin: true, binary_pipelines: false }
    }

    fn launch(&self, folder: &Folder) -> io::Result<(Vec<String>, String)> {
        let driver = folder.add("driver.ps1", include_str!("driver.ps1"))?;
        Ok((vec!["-NoLogo".into(), "-NoProfile".into(), "-File".into(), driver], String::new()))
    }

    fn request(&mut self, folder: &Folder, command: &Command, has_input: bool) -> io::Result<&'static str> {
        let (text, requests) = match command {
            Command::Script(script) => (script, ["script\n", "script stdin\n"]),
            Command::Words(words) => (&words.join("\0"), ["words\n", "words stdin\n"]),
            Command::Chdir(path) => (path, ["chdir\n"; 2]),
        };
        self.script_runs_on = matches!(command, Command::Script(_)) && RUN_ON_STOP.iter().any(|it| has_block(text, it));
        self.function_runs_on |= self.script_runs_on && (mentions(text, "function") || mentions(text, "filter"));
        folder.script.set(text)?;
        Ok(requests[usize::from(has_input)])
    }

    fn interrupt(&self, folder: &Folder, _job: &Job, _frozen: &Frozen) -> bool {
        let safe = !self.script_runs_on && !self.function_runs_on;
        if safe {
            folder.request("stop\n");
        }
        safe
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(3)
    }

    fn must_answer_first(&self, _frozen: &Frozen) -> bool {
        true
    }
}

fn has_block(script: &str, keyword: &str) -> bool {
    script.to_ascii_lowercase().split(keyword).skip(1).any(|rest| rest.trim_start().starts_with(['{', '#', '<']))
}
