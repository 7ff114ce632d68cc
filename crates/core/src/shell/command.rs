//! What a shell can be asked to do.

use serde::Deserialize;
use ts_rs::TS;

use crate::error::{Error, Kind, Result, reject_nul};
use crate::secrets::Secrets;
use crate::text::shorten;

const TITLE_LENGTH: usize = 200;

#[derive(Clone, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    Words(Vec<String>),
    Script(String),
    Chdir(String),
}

impl Command {
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Words(words) if words.first().is_none_or(String::is_empty) => {
                Err(Error::new(Kind::Type, "command must begin with the name of a program"))
            }
            Self::Words(words) => {
                let refused = words.iter().enumerate().find(|(_, word)| word.contains('\0'));
                refused.map_or(Ok(()), |(index, word)| reject_nul(&format!("command[{index}]"), word))
            }
            Self::Script(script) => reject_nul("command.script", script),
            Self::Chdir(path) => reject_nul("path", path),
        }
    }

    /// For messages: short, on one line, and without secrets.
    pub(super) fn title(&self, secrets: &Secrets) -> String {
        let quote = |text: &String| serde_json::Value::from(secrets.redact(text)).to_string();
        let title = match self {
            Self::Words(words) => format!("[{}]", words.iter().map(quote).collect::<Vec<_>>().join(", ")),
            Self::Script(script) => format!("the script {}", quote(script)),
            Self::Chdir(path) => format!("chdir to {}", quote(path)),
        };
        shorten(&title, TITLE_LENGTH)
    }
}
