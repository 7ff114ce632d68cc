//! Turns what a person did with a program into a test that does it again.

mod acts;
mod keys;
mod landmark;
mod source;

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::capture::Capture;
use crate::error::{Error, Kind, Result};
use crate::pattern::Needle;
use crate::screen::search::Query;
use crate::secrets::Secrets;
use crate::session::Session;
use crate::snapshot::SnapshotOptions;
use crate::text::shorten;
use acts::{Act, acts};
use keys::Gesture;
use landmark::Landmark;
use source::{Runner, quote};

const NAME_LENGTH: usize = 60;
/// What differs from run to run, as the sources of regular expressions: dates, times and durations.
const UNSTEADY: [&str; 3] =
    [r"\b\d{4}-\d\d-\d\d", r"\d\d?:\d\d:\d\d(?:\.\d+)?", r"\b\d+(?:\.\d+)? ?(?:ms|s|sec|seconds)\b"];

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TestOptions {
    runner: Runner,
    common_js: bool,
    command: String,
    args: Vec<String>,
    /// The names and values of the environment variables that hold secrets.
    variables: Vec<(String, String)>,
    /// Sources of regular expressions for the snapshot to mask.
    masks: Vec<String>,
}

#[derive(Serialize, TS)]
pub struct RecordedTest {
    source: String,
    /// The environment variables that the test needs.
    variables: Vec<String>,
}

pub async fn recorded_test(session: &Session, options: TestOptions) -> Result<RecordedTest> {
    let capture = Capture::new(session)?;
    if capture.journal.dropped() > 0 {
        return Err(Error::new(Kind::Range, "the recording has too many keys to be written as a test"));
    }
    capture.journal.passwords().iter().for_each(|password| session.secrets().add(password));
    let frame = session.output().frame()?;
    let shows = |source: &&str| {
        let regex = (source.to_string(), String::new()).try_into();
        regex.is_ok_and(|regex| Query::from(Needle::Regex(regex)).is_in(&frame).unwrap_or(false))
    };
    let masks: Vec<&str> = options.masks.iter().map(String::as_str).chain(UNSTEADY.into_iter().filter(shows)).collect();
    let patterns: Vec<_> = masks.iter().map(|source| json!({ "pattern": { "regex": [source, ""] } })).collect();
    let format: SnapshotOptions = serde_json::from_value(json!({ "styles": false, "masks": patterns }))
        .map_err(|cause| Error::new(Kind::Type, cause.to_string()))?;
    let snapshot = format.take(session, None).await?;

    let secrets = session.secrets().current();
    let mut writer = Writer { secrets: &secrets, variables: options.variables.clone(), passwords: 0 };
    let mut statements: Vec<_> = acts(&capture).iter().filter_map(|act| writer.statement(act)).collect();
    let runner = options.runner;
    statements.extend(session.life().exit.map(|exit| runner.equal("await app.waitExit()", &exit.status().to_string())));
    statements.push(snapshot_check(runner, &masks, &snapshot));
    let setup = writer.setup(&options, &capture);
    let name = secrets.redact(&[&[options.command][..], &options.args].concat().join(" "));
    let source = runner.file(options.common_js, &shorten(&name, NAME_LENGTH), &setup, &statements);
    Ok(RecordedTest { source, variables: writer.variables.into_iter().map(|(name, _)| name).collect() })
}

fn snapshot_check(runner: Runner, masks: &[&str], snapshot: &str) -> String {
    let masks: Vec<_> = masks.iter().map(|source| format!("/{source}/")).collect();
    let options = if masks.is_empty() { String::new() } else { format!("{{ mask: [{}] }}", masks.join(", ")) };
    let rows: String = snapshot.split('\n').map(|row| format!("  {},\n", quote(row))).collect();
    let check = runner.equal(&format!("await app.snapshot({options})"), r"screen.join('\n')");
    format!("\nconst screen = [\n{rows}];\n{check}")
}

/// Writes acts as JavaScript, with environment variables in place of secrets.
struct Writer<'a> {
    secrets: &'a Secrets,
    variables: Vec<(String, String)>,
    passwords: usize,
}

impl Writer<'_> {
    fn variable(&mut self, secret: &str) -> String {
        let index = self.variables.iter().position(|(_, value)| value == secret).unwrap_or_else(|| {
            self.passwords += 1;
            self.variables.push((format!("TEST_SECRET_{}", self.passwords), secret.into()));
            self.variables.len() - 1
        });
        format!("process.env.{}", self.variables[index].0)
    }

    fn text(&mut self, text: &str) -> String {
        let (mut parts, mut copied) = (Vec::new(), 0);
        for secret in self.secrets.locate(text.as_bytes()) {
            parts.extend((secret.start > copied).then(|| quote(&text[copied..secret.start])));
            copied = secret.end;
            parts.push(self.variable(&text[secret]));
        }
        parts.extend((copied < text.len() || parts.is_empty()).then(|| quote(&text[copied..])));
        parts.join(" + ")
    }

    fn statement(&mut self, act: &Act) -> Option<String> {
        let call = match act {
            Act::Wait(Landmark { text, row: None }) => format!("waitForText({})", quote(text)),
            Act::Wait(Landmark { text, row: Some((y, cols)) }) => {
                format!("waitForText({}, {{ within: {{ x: 0, y: {y}, width: {cols}, height: 1 }} }})", quote(text))
            }
            Act::Password { text, entered: true } if text.is_empty() => "press('enter')".into(),
            Act::Password { text, entered: true } => format!("sendSecret({})", self.variable(text)),
            // The program never got a line that was abandoned.
            Act::Password { entered: false, .. } => return None,
            Act::Click(x, y) => format!("click({x}, {y})"),
            Act::Resize(cols, rows) => return Some(format!("app.resize({cols}, {rows});")),
            Act::Gesture(Gesture::Type(text)) => format!("type({})", self.text(text)),
            Act::Gesture(Gesture::Paste(text)) => format!("paste({})", self.text(text)),
            Act::Gesture(Gesture::Send(text)) => format!("send({})", self.text(text)),
            Act::Gesture(Gesture::Press(keys)) => match &keys[..] {
                [key] => format!("press({})", quote(key)),
                _ => format!("press([{}])", keys.iter().map(|key| quote(key)).collect::<Vec<_>>().join(", ")),
            },
            Act::Gesture(Gesture::Mouse { code: code @ (64 | 65), x, y, .. }) => {
                format!("scroll({x}, {y}, {})", if *code == 64 { -1 } else { 1 })
            }
            Act::Gesture(Gesture::Mouse { code, x, y, released }) => {
                let report = format!("\x1b[<{code};{};{}{}", x + 1, y + 1, if *released { 'm' } else { 'M' });
                format!("send({})", quote(&report))
            }
        };
        Some(format!("await app.{call};"))
    }

    /// Comes last, when all the variables are known.
    fn setup(&mut self, options: &TestOptions, capture: &Capture) -> Vec<String> {
        let command = self.text(&options.command);
        let args = options.args.iter().map(|arg| self.text(arg)).collect::<Vec<_>>().join(", ");
        let names = || self.variables.iter().map(|(name, _)| name);
        let mut settings = format!("cols: {}, rows: {}", capture.config.cols, capture.config.rows);
        if !self.variables.is_empty() {
            let values: Vec<_> = names().map(|name| format!("process.env.{name}")).collect();
            settings += &format!(", secrets: [{}]", values.join(", "));
        }
        let require =
            |name| format!("if (!process.env.{name}) throw new Error('this test needs {name} in its environment');");
        names()
            .map(require)
            .chain([format!("const app = await openPty({command}, [{args}], {{ {settings} }});")])
            .collect()
    }
}
