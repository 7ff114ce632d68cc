//! What is kept of one stream of one command: all of it while it is small, then a tail, and perhaps a file with all.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glasstty_process::SystemError;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::errors::shell_error;
use crate::error::{Error, Result};
use crate::secrets::{SafeText, Secrets};

const DEFAULT_TAIL: usize = 64 * 1024;
/// By default, a stream is kept whole up to this size.
const DEFAULT_WHOLE: usize = 16 * 1024 * 1024;
/// How much of the end is shown in messages and by `util.inspect`.
const PREVIEW: usize = 400;
/// Kept before the tail, so that a secret which the cut runs through is still recognised.
const MARGIN: usize = 8 * 1024;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    pub(super) const BOTH: [Self; 2] = [Self::Stdout, Self::Stderr];

    pub(super) fn name(self) -> &'static str {
        ["stdout", "stderr"][self as usize]
    }
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub(super) struct CaptureOptions {
    pub tail_bytes: Option<usize>,
    pub directory: Option<PathBuf>,
}

impl CaptureOptions {
    /// Makes the directory, and pins it against a later change of the host's own.
    pub fn prepare(self) -> Result<Self> {
        let make = |path: &Path| {
            let made = std::fs::create_dir_all(path).and_then(|()| std::path::absolute(path));
            made.map_err(|cause| failure(path, cause))
        };
        Ok(Self { directory: self.directory.as_deref().map(make).transpose()?, ..self })
    }
}

fn failure(path: &Path, cause: io::Error) -> Error {
    let message = format!("cannot capture output to {}: {cause}", path.display());
    shell_error(&SystemError::from(&cause).code, message)
}

#[derive(Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    received: u64,
    committed: u64,
    truncated: bool,
    /// How many bytes, at the end of those that were kept, are the tail.
    tail_length: usize,
    sealed: bool,
    may_have_unread: bool,
    path: Option<String>,
    /// The end of the stream, redacted.
    preview: SafeText,
}

#[derive(Default)]
pub(super) struct Capture {
    tail_limit: usize,
    /// Nothing is dropped until more than this has been received.
    whole_limit: usize,
    kept: VecDeque<u8>,
    file: Option<(File, PathBuf)>,
    /// Why the file is incomplete.
    fault: Option<Error>,
    summary: Summary,
}

impl Capture {
    /// Whoever sets an option has said where the output goes, and how much of it may stay in memory.
    pub fn new(options: &CaptureOptions) -> Self {
        let tail_limit = options.tail_bytes.unwrap_or(DEFAULT_TAIL);
        let is_default = options.tail_bytes.is_none() && options.directory.is_none();
        Self { tail_limit, whole_limit: if is_default { DEFAULT_WHOLE } else { tail_limit }, ..Self::default() }
    }

    fn is_whole(&self) -> bool {
        self.summary.received <= self.whole_limit as u64
    }

    pub fn create_file(&mut self, directory: &Path, stream: Stream) -> Result<()> {
        let suffix = format!(".{}", stream.name());
        let file = tempfile::Builder::new().prefix("command-").suffix(&suffix).tempfile_in(directory);
        let (file, path) = file.and_then(|file| Ok(file.keep()?)).map_err(|cause| failure(directory, cause))?;
        self.summary.path = Some(path.to_string_lossy().into_owned());
        self.file = Some((file, path));
        Ok(())
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let was_whole = self.is_whole();
        self.summary.received += bytes.len() as u64;
        let room = if self.is_whole() { self.whole_limit } else { self.tail_limit.saturating_add(MARGIN) };
        let last = &bytes[bytes.len().saturating_sub(room)..];
        self.kept.drain(..(self.kept.len() + last.len()).saturating_sub(room));
        self.kept.extend(last);
        if was_whole && !self.is_whole() {
            self.kept.shrink_to(room);
        }
        self.commit(bytes);
    }

    /// Not `write_all`, which would not say how far it got.
    fn commit(&mut self, mut bytes: &[u8]) {
        while let (Some((file, path)), None, [_, ..]) = (&mut self.file, &self.fault, bytes) {
            match file.write(bytes) {
                Ok(0) => self.fault = Some(failure(path, io::ErrorKind::WriteZero.into())),
                Ok(count) => {
                    self.summary.committed += count as u64;
                    bytes = &bytes[count..];
                }
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => self.fault = Some(failure(path, cause)),
            }
        }
    }

    /// `held` is whether something can still write to the stream. Gives the summary, the bytes, and the file's fault.
    pub fn seal(self, held: bool, secrets: &Secrets) -> (Summary, Vec<u8>, Option<Error>) {
        let is_whole = self.is_whole();
        let mut kept = Vec::from(self.kept);
        let shown = PREVIEW.min(self.tail_limit);
        let context = if secrets.is_empty() { shown } else { shown + MARGIN };
        let end = secrets.redact(&String::from_utf8_lossy(&kept[kept.len().saturating_sub(context)..])).end(shown);
        let cut = SafeText::literal(if self.summary.received > shown as u64 { "…" } else { "" });
        let tail_length = kept.len().min(self.tail_limit);
        if !is_whole {
            kept.drain(..kept.len() - tail_length);
        }
        let summary = Summary {
            truncated: self.summary.received > tail_length as u64,
            tail_length,
            sealed: self.fault.is_none(),
            may_have_unread: held,
            preview: SafeText::join([cut, end], ""),
            ..self.summary
        };
        (summary, kept, self.fault)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn the_tail_is_the_end_of_the_stream(chunks in vec(vec(any::<u8>(), 0..12_000), 0..6), limit in 0..20_000usize) {
            let mut capture = Capture::new(&CaptureOptions { tail_bytes: Some(limit), directory: None });
            chunks.iter().for_each(|chunk| capture.push(chunk));
            let (summary, tail, _) = capture.seal(false, &Secrets::default());
            let all = chunks.concat();
            prop_assert_eq!(&tail[..], &all[all.len().saturating_sub(limit)..]);
            prop_assert_eq!((summary.received, summary.truncated), (all.len() as u64, all.len() > limit));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_leaves_the_capture_unsealed() {
        let mut capture = Capture::new(&CaptureOptions { tail_bytes: Some(16), directory: None });
        capture.file = Some((File::options().write(true).open("/dev/full").unwrap(), "/dev/full".into()));
        capture.push(b"lost");
        let (summary, tail, fault) = capture.seal(false, &Secrets::default());
        assert_eq!((summary.committed, summary.sealed, &tail[..]), (0, false, &b"lost"[..]));
        assert_eq!(fault.unwrap().code.unwrap(), "ENOSPC");
    }
}
