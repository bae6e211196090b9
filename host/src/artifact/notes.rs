//! Notes about large files, kept under what the file system says of each, as git does. Reading an
//! interpreter or its compiled code would be most of a start, and reading a Rust tool's a tenth.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::config::{create_private, remove_older_than};

const FOLDER: &str = "digests";
/// A smaller file is read in about the time that a note takes.
const FROM_BYTES: u64 = 64 << 10;
/// A file this young could change again within the same tick of its file system's clock.
#[cfg(unix)]
const SETTLED_AFTER: Duration = Duration::from_secs(2);
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// The place for a note about one file, as it is now.
#[derive(PartialEq)]
pub struct Note(PathBuf);

impl Note {
    /// `None` for a file that gets no note.
    pub fn about(file: &Metadata, cache: &Path) -> Option<Self> {
        let identity = identity(file).filter(|_| file.len() >= FROM_BYTES)?;
        let folder = cache.join(FOLDER);
        create_private(cache).and_then(|()| create_private(&folder)).ok()?;
        Some(Self(folder.join(format!("{:x}", Sha256::digest(identity)))))
    }

    /// `None` if there is none, or it is damaged.
    pub fn read(&self) -> Option<String> {
        let stored = fs::read_to_string(&self.0).ok()?;
        let (text, _) = stored.rsplit_once(' ')?;
        (stored == self.with_checksum(text)).then(|| text.to_owned())
    }

    pub fn write(&self, text: &str) {
        self.0.parent().inspect(|folder| remove_older_than(folder, LIFETIME));
        // At worst the next start reads the file again.
        let _ = fs::write(&self.0, self.with_checksum(text));
    }

    /// It covers the note's name, so that one file's note cannot stand in for another's.
    fn with_checksum(&self, text: &str) -> String {
        format!("{text} {:08x}", crc32fast::hash(format!("{} {text}", self.0.display()).as_bytes()))
    }
}

/// Changes with any write, since no program can set the time of a file's last change.
#[cfg(unix)]
fn identity(file: &Metadata) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    let is_settled = (std::time::UNIX_EPOCH + changed).elapsed().is_ok_and(|age| age > SETTLED_AFTER);
    is_settled.then(|| format!("{} {} {} {changed:?} {:?}", file.dev(), file.ino(), file.size(), file.modified().ok()))
}

/// The standard library gives no such time here.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<String> {
    None
}
