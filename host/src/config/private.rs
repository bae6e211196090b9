//! The host's own folders, which only this user can write to.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::Path;
use std::time::Duration;

/// Creates a folder if need be, and fails unless only this user can write to it.
pub fn create_private(path: &Path) -> io::Result<()> {
    let metadata = fs::metadata(path).or_else(|_| private_builder().create(path).and_then(|()| fs::metadata(path)))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
            return Err(io::Error::other("another user can write to it; it must be yours, with mode 700"));
        }
    }
    if metadata.is_dir() { Ok(()) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

pub fn private_builder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// Clears a folder of the files that nobody came back for.
pub fn remove_older_than(folder: &Path, lifetime: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > lifetime)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Clears a folder of all but the `count` files that were written last.
pub fn keep_newest(folder: &Path, count: usize) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files =
        Vec::from_iter(entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))));
    files.sort();
    for (_, file) in files.iter().rev().skip(count) {
        let _ = fs::remove_file(file);
    }
}
