//! How the host itself opens a file that a guest can replace.

use std::io;
use std::path::Path;

use cap_std::fs::{Dir, File, OpenOptions};

/// Never waits for the other end of a FIFO, and fails unless what it opened is a regular file.
pub fn open_regular(folder: &Dir, path: impl AsRef<Path>, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::custom_flags(options, rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
    let file = folder.open_with(path, options)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}
