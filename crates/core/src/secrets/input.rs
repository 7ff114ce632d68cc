//! Takes secrets out of a session's input. They are sought in all writes together, since one may come key by key.

use std::borrow::Cow;

use super::edited::writes_of_edited_secrets;
use super::safe::SafeText;
use super::set::{REDACTED, Secrets};

/// One write.
pub struct RealInput<'a> {
    /// What it adds to the text that the user is entering.
    pub text: Cow<'a, str>,
    pub bytes: &'a [u8],
    /// The name of its key or mouse event.
    pub name: Option<&'a str>,
    /// Whether it went to a password prompt or came from `sendSecret`, and so is hidden whatever it holds.
    pub is_password: bool,
}

/// One write as it may be shown.
pub struct SafeInput {
    /// The text, or the name of the key. A secret's first write has a placeholder, and its others are empty.
    pub label: SafeText,
    pub is_named: bool,
    /// The bytes as text; for a secret, the same as `label`.
    pub data: SafeText,
}

impl SafeInput {
    fn hidden(label: String) -> Self {
        Self { label: SafeText(label.clone()), is_named: false, data: SafeText(label) }
    }

    fn unchanged(input: &RealInput) -> Self {
        Self {
            label: SafeText(input.name.unwrap_or(&input.text).into()),
            is_named: input.name.is_some(),
            data: SafeText(String::from_utf8_lossy(input.bytes).into()),
        }
    }
}

impl Secrets {
    pub(crate) fn redact_inputs(&self, inputs: &[RealInput]) -> Vec<SafeInput> {
        // Enter ends a line for a secret's expression, and has the same length.
        let entered: Vec<_> = inputs.iter().map(|input| input.text.replace('\r', "\n")).collect();
        let redacted = self.redact_pieces(&entered, false);
        let edited = writes_of_edited_secrets(&entered, self);
        let mut in_password = false;
        let mut shown = Vec::with_capacity(inputs.len());
        for (index, input) in inputs.iter().enumerate() {
            let is_password = input.is_password || edited.contains(&index);
            let line = input.text.trim_end_matches(['\r', '\n']);
            let safe = &*redacted[index];
            shown.push(if is_password && !line.is_empty() {
                let ending = &input.text[line.len()..];
                SafeInput::hidden([if in_password { "" } else { REDACTED }, ending].concat())
            } else if safe != entered[index] {
                SafeInput::hidden(if input.text.contains('\n') { safe.into() } else { safe.replace('\n', "\r") })
            } else {
                SafeInput::unchanged(input)
            });
            in_password = is_password && line.len() == input.text.len();
        }
        shown
    }
}
