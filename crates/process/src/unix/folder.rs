//! A temporary folder that does not outlive the host.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use super::watchdog::{self, Guard};
use crate::SpawnError;

/// Only its owner can enter it. It is removed when this is dropped, or by the watchdog if the host dies first.
pub struct PrivateFolder {
    directory: TempDir,
    _guard: Guard,
}

impl PrivateFolder {
    pub fn create() -> Result<Self, SpawnError> {
        watchdog::ensure_running()?;
        let created = tempfile::Builder::new().prefix("glasstty-").permissions(Permissions::from_mode(0o700)).tempdir();
        let directory = created.map_err(SpawnError::Files)?;
        Ok(Self { _guard: Guard::directory(directory.path()), directory })
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }
}
