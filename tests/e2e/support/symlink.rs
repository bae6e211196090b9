//! Symbolic links on every system.

#[cfg(unix)]
pub use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::{io, os::windows::fs, path::Path};

/// Windows has a kind of link for folders, and lets only administrators and developer mode make either kind.
#[cfg(windows)]
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    // It follows no forward slash in a target.
    let target: std::path::PathBuf = target.as_ref().components().collect();
    let is_folder = link.as_ref().with_file_name("").join(&target).is_dir();
    if is_folder { fs::symlink_dir(target, link) } else { fs::symlink_file(target, link) }
}
