//! All of a module but its code, which is enough to run it from the compile cache.
//!
//! Reading and hashing an interpreter would be most of its start. So a large file's digests are remembered
//! under what the file system says of it, as git does. Nothing that is verified relies on this.

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::sections::Layout;
use super::{Artifact, Files, Flavour, open, read_manifest};
use crate::config::{create_private, remove_older_than};
use crate::protocol::Manifest;

const FOLDER: &str = "digests";
/// A smaller file is hashed in about the time that remembering takes.
const REMEMBER_FROM_BYTES: u64 = 1 << 20;
/// A file this young could change again within the same tick of its file system's clock.
#[cfg(unix)]
const SETTLED_AFTER: Duration = Duration::from_secs(2);
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Outline {
    pub flavour: Flavour,
    pub digest: String,
    pub code_digest: String,
    pub files: Option<Files>,
    pub manifest: Option<Manifest>,
}

/// Where the digests of one file, as it is now, are remembered.
pub struct Memo {
    file: File,
    size: u64,
    entry: PathBuf,
}

impl From<Artifact> for Outline {
    fn from(artifact: Artifact) -> Self {
        let Artifact { layout, files, digest, code_digest, manifest, .. } = artifact;
        Self { flavour: layout.flavour, digest, code_digest, files, manifest }
    }
}

impl Memo {
    /// `None` for a file whose digests are not remembered.
    pub fn of(path: &Path, cache: &Path) -> Option<Self> {
        let (file, size) = open(path).ok().filter(|(_, size)| *size >= REMEMBER_FROM_BYTES)?;
        let name = format!("{:x}", Sha256::digest(identity(&file.metadata().ok()?)?));
        create_private(cache).and_then(|()| create_private(&cache.join(FOLDER))).ok()?;
        Some(Self { file, size, entry: cache.join(FOLDER).join(name) })
    }

    /// Any trouble gives `None`, and is met again by an ordinary read.
    pub fn recall(&self) -> Option<Outline> {
        let text = fs::read_to_string(&self.entry).ok()?;
        let [digest, code_digest, _] = *Vec::from_iter(text.split(' ')) else { return None };
        if text != self.text(digest, code_digest) {
            return None;
        }
        let mut reader = BufReader::new(&self.file);
        let layout = Layout::read(&mut reader, self.size).ok()?;
        let files = match layout.files {
            Some(section) => {
                let mut data = vec![0; (section.end - section.data) as usize];
                reader.seek(SeekFrom::Start(section.data)).and_then(|_| reader.read_exact(&mut data)).ok()?;
                Some(Files::parse(&data.into()).ok()?)
            }
            None => None,
        };
        let manifest = read_manifest(&mut reader, &layout).ok()?;
        Some(Outline {
            flavour: layout.flavour,
            digest: digest.into(),
            code_digest: code_digest.into(),
            files,
            manifest,
        })
    }

    /// `artifact` must have been read from `path` after this was made.
    pub fn remember(&self, path: &Path, cache: &Path, artifact: &Artifact) {
        if Self::of(path, cache).is_some_and(|now| now.entry == self.entry) {
            remove_older_than(&cache.join(FOLDER), LIFETIME);
            // At worst the next start hashes the file again.
            let _ = fs::write(&self.entry, self.text(&artifact.digest, &artifact.code_digest));
        }
    }

    /// The checksum covers the entry's name, so that one file's digests cannot stand in for another's.
    fn text(&self, digest: &str, code_digest: &str) -> String {
        let checksum = crc32fast::hash(format!("{} {digest} {code_digest}", self.entry.display()).as_bytes());
        format!("{digest} {code_digest} {checksum:08x}")
    }
}

/// Changes with any write, since no program can set the time of a file's last change.
#[cfg(unix)]
fn identity(file: &fs::Metadata) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    let is_settled = (std::time::UNIX_EPOCH + changed).elapsed().is_ok_and(|age| age > SETTLED_AFTER);
    is_settled.then(|| format!("{} {} {} {changed:?} {:?}", file.dev(), file.ino(), file.size(), file.modified().ok()))
}

/// The standard library gives no such time here.
#[cfg(not(unix))]
fn identity(_: &fs::Metadata) -> Option<String> {
    None
}
