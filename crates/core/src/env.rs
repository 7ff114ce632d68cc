//! The environment that a program gets.

use std::collections::BTreeMap;

use serde::Deserialize;
use ts_rs::TS;

use crate::error::{Error, Kind, Result, reject_nul};

pub type Env = BTreeMap<String, String>;

const TERM: &str = "xterm-256color";
const LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
/// What `execvp` searches when there is no PATH at all.
const FALLBACK_PATH: &str = "/usr/bin:/bin";

/// What would make a program look different on a laptop and in CI. docs/options.md has the same list.
#[rustfmt::skip]
const REMOVED: &[&str] = &[
    // Markers of CI.
    "CI", "CONTINUOUS_INTEGRATION", "BUILD_ID", "BUILD_NUMBER", "RUN_ID", "APPVEYOR", "BITBUCKET_COMMIT", "BUILDKITE",
    "CIRCLECI", "CIRRUS_CI", "CODEBUILD_BUILD_ARN", "DRONE", "GITEA_ACTIONS", "GITHUB_ACTIONS", "GITLAB_CI",
    "JENKINS_URL", "SEMAPHORE", "TEAMCITY_VERSION", "TF_BUILD", "TRAVIS",
    // Markers of a test runner.
    "TEST", "JEST_WORKER_ID", "NODE_TEST_CONTEXT", "NODE_TEST_WORKER_ID",
    // Colour and links.
    "CLICOLOR", "CLICOLOR_FORCE", "COLORFGBG", "FORCE_COLOR", "FORCE_HYPERLINK", "FORCE_TTY", "NO_COLOR",
    "NODE_DISABLE_COLORS",
    // The host's own terminal.
    "COLUMNS", "LINES", "INSIDE_EMACS", "ITERM_SESSION_ID", "KITTY_WINDOW_ID", "KONSOLE_VERSION", "STY", "TERMCAP",
    "TERMINAL_EMULATOR", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TMUX", "TMUX_PANE", "VTE_VERSION",
    "WEZTERM_PANE", "WT_SESSION", "ZELLIJ",
    // The locale.
    "LANGUAGE",
];
/// Ink 5 takes any `CI_*` variable for CI.
const REMOVED_PREFIXES: &[&str] = &["CI_", "VITEST", "LC_"];

/// The host's environment, as a program under our terminal gets it by default.
pub fn for_terminal(mut env: Env) -> Env {
    env.retain(|name, _| {
        !REMOVED.contains(&name.as_str()) && !REMOVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    env.extend(
        [("TERM", TERM), ("COLORTERM", "truecolor"), ("LANG", LOCALE)].map(|(name, value)| (name.into(), value.into())),
    );
    env
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct EnvOptions {
    /// The user's `env`, or else `process.env`, which native code cannot see in a worker or under Jest.
    #[ts(type = "Record<string, string | undefined>")]
    base: Env,
    inherited: bool,
    extra: BTreeMap<String, Option<String>>,
    host_path: Option<String>,
}

/// An environment, and where to look for programs under it.
pub struct Resolved {
    pub variables: Vec<(String, String)>,
    pub search_path: String,
}

impl EnvOptions {
    pub fn resolve(self, terminal: bool) -> Result<Resolved> {
        let mut env = if terminal && self.inherited { for_terminal(self.base) } else { self.base };
        if terminal {
            env.entry("TERM".into()).or_insert_with(|| TERM.into());
        }
        for (name, value) in self.extra {
            match value {
                Some(value) => env.insert(name, value),
                None => env.remove(&name),
            };
        }
        for (name, value) in &env {
            if name.is_empty() || name.contains(['=', '\0']) {
                return Err(Error::new(
                    Kind::Type,
                    format!("env has the name {name:?}, which is empty or contains \"=\" or a NUL byte"),
                ));
            }
            if value.contains('\0') {
                reject_nul(&format!("env.{name}"), value)?;
            }
        }
        let search_path = env.get("PATH").cloned().or(self.host_path).unwrap_or_else(|| FALLBACK_PATH.into());
        Ok(Resolved { variables: env.into_iter().collect(), search_path })
    }
}

impl Resolved {
    /// What in this environment is a likely cause of a failed wait.
    pub fn hints(&self, terminal: bool) -> Vec<String> {
        let has = |wanted: &str| self.variables.iter().any(|(name, _)| name == wanted);
        let mut hints = Vec::new();
        if terminal && let Some(name) = ["CI", "CONTINUOUS_INTEGRATION"].into_iter().find(|&name| has(name)) {
            hints.push(format!("the program has {name} set; Ink and others then paint nothing until they exit"));
        }
        if !has("PATH") {
            hints.push("the program has no PATH; `env` replaces the environment, `extraEnv` adds to it".into());
        }
        hints
    }
}
