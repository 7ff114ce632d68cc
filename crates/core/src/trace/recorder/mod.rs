//! Turns what a person did with a program into a test that does it again.

mod keys;
mod landmark;
mod source;

use std::time::Duration;

use glasstty_vt::Frame;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Capture, typed};
use crate::pattern::Needle;
use crate::screen::history::Replay;
use crate::screen::search::Query;
use crate::secrets::Secrets;
use crate::{Error, Kind, Result, Session};
use keys::Gesture;
use source::{Runner, quote};

/// Output that comes this long after a key may come after the program has been at rest, so it needs a wait.
const LATE: Duration = Duration::from_millis(100);
/// What differs from run to run, as the sources of regular expressions: dates, times and durations.
const UNSTEADY: [&str; 3] =
    [r"\b\d{4}-\d\d-\d\d", r"\d\d?:\d\d:\d\d(?:\.\d+)?", r"\b\d+(?:\.\d+)? ?(?:ms|s|sec|seconds)\b"];

#[derive(Deserialize)]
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

#[derive(Serialize)]
pub struct RecordedTest {
    source: String,
    /// The environment variables that the test needs.
    variables: Vec<String>,
}

/// One thing that the test does.
enum Act {
    Wait(String),
    Gesture(Gesture),
    Password(String),
    Click(u16, u16),
    Resize(u16, u16),
}

impl Session {
    pub async fn recorded_test(&self, options: TestOptions) -> Result<RecordedTest> {
        let capture = self.capture()?;
        if capture.journal.dropped() > 0 {
            return Err(Error::new(Kind::Range, "the recording has too many keys to be written as a test"));
        }
        capture.journal.passwords().iter().for_each(|password| self.add_secret(password));
        let frame = self.frame()?;
        let shows = |source: &&str| {
            let regex = (source.to_string(), String::new()).try_into();
            regex.is_ok_and(|regex| Query::from(Needle::Regex(regex)).is_in(&frame))
        };
        let masks: Vec<&str> =
            options.masks.iter().map(String::as_str).chain(UNSTEADY.into_iter().filter(shows)).collect();
        let patterns: Vec<_> = masks.iter().map(|source| json!({ "pattern": { "regex": [source, ""] } })).collect();
        let format = serde_json::from_value(json!({ "styles": false, "masks": patterns }))
            .map_err(|cause| Error::new(Kind::Type, cause.to_string()))?;
        let snapshot = self.snapshot(&format, None, Duration::ZERO).await?;

        let secrets = typed::with_passwords(&capture.secrets, &capture.journal);
        let mut writer = Writer { secrets: &secrets, variables: options.variables.clone(), passwords: 0 };
        let mut statements: Vec<_> = acts(&capture).iter().map(|act| writer.statement(act)).collect();
        let runner = options.runner;
        statements.extend(self.exit().map(|exit| runner.equal("await app.waitExit()", &exit.status().to_string())));
        statements.push(snapshot_check(runner, &masks, &snapshot));
        let setup = writer.setup(&options, &capture);
        let name = secrets.redact(&[&[options.command][..], &options.args].concat().join(" "));
        let source = runner.file(options.common_js, &name, &setup, &statements);
        Ok(RecordedTest { source, variables: writer.variables.into_iter().map(|(name, _)| name).collect() })
    }
}

fn snapshot_check(runner: Runner, masks: &[&str], snapshot: &str) -> String {
    let masks: Vec<_> = masks.iter().map(|source| format!("/{source}/")).collect();
    let options = if masks.is_empty() { String::new() } else { format!("{{ mask: [{}] }}", masks.join(", ")) };
    let rows: String = snapshot.split('\n').map(|row| format!("  {},\n", quote(row))).collect();
    let check = runner.equal(&format!("await app.snapshot({options})"), r"screen.join('\n')");
    format!("\nconst screen = [\n{rows}];\n{check}")
}

/// What the person did, with waits for what they had seen by then.
fn acts(capture: &Capture) -> Vec<Act> {
    let Capture { recording, journal, config, .. } = capture;
    let (secrets, _) = typed::widen(&capture.secrets, journal);
    let mut replay = Replay::new(&recording.origin(0), config);
    let mut script = Script { acts: Vec::new(), seen: replay.frame(), echoed: String::new() };
    let mut frame_at = |offset| {
        replay.advance(recording, offset, None);
        secrets.mask(&replay.frame())
    };
    let (mut resizes, mut ticks) = (recording.resizes(0).peekable(), recording.ticks().peekable());
    let (mut size, mut last_key, mut input) = ((config.cols, config.rows), Duration::ZERO, String::new());
    for write in journal.writes().map(Some).chain([None]) {
        let (at, offset) = write.map_or((Duration::MAX, recording.end()), |(event, _)| (event.at, event.offset));
        while let Some(resize) = resizes.next_if(|resize| resize.at <= at) {
            if std::mem::replace(&mut size, (resize.cols, resize.rows)) != size {
                script.wait_for(frame_at(resize.offset.saturating_sub(1)));
                script.acts.push(Act::Resize(resize.cols, resize.rows));
            }
        }
        let Some((_, sent)) = write else { break };
        input += &sent.text();
        if keys::is_unfinished(&input) {
            continue;
        }
        let mut rest = input.as_str();
        while !rest.is_empty() {
            let (gesture, length) = keys::next(rest);
            rest = &rest[length..];
            let Some(gesture) = gesture.filter(|gesture| !is_hover(gesture)) else { continue };
            let last_output = std::iter::from_fn(|| ticks.next_if(|tick| tick.offset < offset)).last();
            let late = last_output.is_some_and(|tick| tick.at > last_key + LATE);
            script.add(gesture, sent.password, late, &secrets, || frame_at(offset));
            last_key = at;
        }
        input.clear();
    }
    script.wait_for(frame_at(recording.end()));
    script.acts
}

fn is_hover(gesture: &Gesture) -> bool {
    matches!(gesture, Gesture::Mouse { code, .. } if code & 0b110_0011 == 0b010_0011)
}

struct Script {
    acts: Vec<Act>,
    /// The screen when a wait was last considered.
    seen: Frame,
    /// What has been typed since.
    echoed: String,
}

impl Script {
    fn wait_for(&mut self, frame: Frame) {
        self.acts.extend(landmark::choose(&self.seen, &frame, &std::mem::take(&mut self.echoed)).map(Act::Wait));
        self.seen = frame;
    }

    fn add(&mut self, gesture: Gesture, password: bool, late: bool, secrets: &Secrets, frame: impl FnOnce() -> Frame) {
        let continues = match (self.acts.last(), &gesture) {
            (Some(Act::Password(text)), _) if password && !text.ends_with('\r') => true,
            // A wait in the middle of a secret would cut it into parts that no one recognises.
            (Some(Act::Gesture(Gesture::Type(_))), Gesture::Type(_)) => !late || !secrets.is_empty(),
            (Some(Act::Gesture(Gesture::Press(keys))), Gesture::Press(key)) => !late && keys.ends_with(key),
            (Some(Act::Gesture(Gesture::Mouse { .. })), Gesture::Mouse { code, released, .. }) => {
                *released || *code > 3
            }
            _ => false,
        };
        if !continues {
            self.wait_for(frame());
        }
        if let Gesture::Type(text) | Gesture::Paste(text) = &gesture {
            self.echoed += text;
        }
        match (self.acts.last_mut(), gesture) {
            (Some(Act::Password(line)), gesture) if continues && password => edit(line, &gesture),
            (_, Gesture::Type(text) | Gesture::Paste(text)) if password => self.acts.push(Act::Password(text)),
            (Some(Act::Gesture(Gesture::Type(text))), Gesture::Type(more)) => *text += &more,
            (Some(Act::Gesture(Gesture::Press(keys))), Gesture::Press(more)) => keys.extend(more),
            (Some(last), Gesture::Mouse { code: 0, x, y, released: true }) if matches!(&*last, Act::Gesture(press) if *press == Gesture::Mouse { code: 0, x, y, released: false }) =>
            {
                *last = Act::Click(x, y);
            }
            (_, gesture) => self.acts.push(Act::Gesture(gesture)),
        }
    }
}

/// Edits a password as the kernel does. A carriage return marks it as entered.
fn edit(line: &mut String, gesture: &Gesture) {
    match gesture {
        Gesture::Type(text) | Gesture::Paste(text) => *line += text,
        Gesture::Press(keys) if keys[0] == "backspace" => _ = line.pop(),
        Gesture::Press(keys) if keys[0] == "ctrl+u" => line.clear(),
        Gesture::Press(keys) if keys[0] == "enter" || keys[0] == "ctrl+j" => line.push('\r'),
        _ => {}
    }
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

    fn statement(&mut self, act: &Act) -> String {
        let call = match act {
            Act::Wait(text) => format!("waitForText({})", quote(text)),
            Act::Password(line) => match line.strip_suffix('\r') {
                Some(password) => format!("sendSecret({})", self.variable(password)),
                None => format!("type({})", self.variable(line)),
            },
            Act::Click(x, y) => format!("click({x}, {y})"),
            Act::Resize(cols, rows) => return format!("app.resize({cols}, {rows});"),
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
        format!("await app.{call};")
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
