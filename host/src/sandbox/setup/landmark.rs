//! Tells whether a path still leads to the file or folder that it led to.

use std::path::{Path, PathBuf};

/// It holds nothing open. Whoever does keeps the system from giving the identity to another.
pub struct Landmark {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl Landmark {
    pub fn of(path: &Path) -> Self {
        Self { path: path.into(), identity: identity(path) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_lost(&self) -> bool {
        identity(&self.path) != self.identity
    }
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Windows lets nobody remove a folder that a guest has open.
#[cfg(not(unix))]
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.exists().then_some((0, 0))
}
