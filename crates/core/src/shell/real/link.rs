//! A running shell, and the exchange of a request for a status.

use std::sync::Arc;
use std::time::Duration;

use glasstty_process::{Exit, Job};
use tokio::time::{sleep, timeout};

use super::folder::Folder;
use crate::session::DEFAULT_GRACE;
use crate::shell::errors::broken;
use crate::shell::run::Ending;

/// How often to look whether the shell has read past a request.
const SILENCE_CHECK: Duration = Duration::from_millis(250);

pub(in crate::shell) struct Link {
    pub job: Arc<Job>,
    pub folder: Folder,
}

impl Link {
    pub(super) async fn exchange(&self, request: &str) -> Ending {
        self.folder.request(request);
        self.answer().await
    }

    pub(super) async fn answer(&self) -> Ending {
        tokio::select! {
            biased;
            status = self.folder.status() => Ending::status(status),
            exit = self.job.exited() => {
                let error = (exit == Exit::Unknown).then(|| broken(&exit.to_string()));
                Ending { broken: Some(exit.to_string()), error, ..Ending::status(exit.status()) }
            }
        }
    }

    /// For a shell that reads the last byte of a request only after it has answered. Resolves if it gets that far
    /// with no answer, for then none will come.
    pub(super) async fn fell_silent(&self) -> Ending {
        while !self.folder.has_read_requests() {
            sleep(SILENCE_CHECK).await;
        }
        if let Some(status) = self.folder.try_status() {
            return Ending::status(status);
        }
        let cause = "no longer runs what it reads, as after `set -n` or some syntax errors in `eval`";
        Ending { broken: Some(cause.into()), error: Some(broken(cause)), ..Ending::status(2) }
    }

    pub(super) async fn close(&self) {
        // The end of its requests lets the shell leave by itself, and run its own cleanup.
        self.folder.end_requests();
        let _ = timeout(DEFAULT_GRACE, self.job.exited()).await;
        self.job.end(DEFAULT_GRACE).await;
    }
}
