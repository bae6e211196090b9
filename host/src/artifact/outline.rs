//! All of a module but its code, which is enough to run it from the compile cache.
//!
//! A large file's digests are remembered in a note. Nothing that is verified relies on this.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::layout::Layout;
use super::{Artifact, Files, Flavour, Note, open, read_manifest};
use crate::protocol::Manifest;

pub struct Outline {
    pub flavour: Flavour,
    /// Go's own toolchain made it.
    pub is_go: bool,
    pub digest: String,
    pub code_digest: String,
    pub files: Option<Files>,
    pub manifest: Option<Manifest>,
}

/// Where the digests of one file, as it is now, are remembered.
pub struct Memo {
    file: File,
    size: u64,
    note: Note,
}

impl From<Artifact> for Outline {
    fn from(artifact: Artifact) -> Self {
        let Artifact { layout, files, digest, code_digest, manifest, .. } = artifact;
        Self { flavour: layout.flavour, is_go: layout.is_go, digest, code_digest, files, manifest }
    }
}

impl Memo {
    /// `None` for a file whose digests are not remembered.
    pub fn of(path: &Path, cache: &Path) -> Option<Self> {
        let (file, size) = open(path).ok()?;
        Some(Self { note: Note::about(&file.metadata().ok()?, cache)?, file, size })
    }

    /// Any trouble gives `None`, and is met again by an ordinary read.
    pub fn recall(&self) -> Option<Outline> {
        let text = self.note.read()?;
        let (digest, code_digest) = text.split_once(' ')?;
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
            is_go: layout.is_go,
            digest: digest.into(),
            code_digest: code_digest.into(),
            files,
            manifest,
        })
    }

    /// `artifact` must have been read from `path` after this was made.
    pub fn remember(&self, path: &Path, cache: &Path, artifact: &Artifact) {
        if Self::of(path, cache).is_some_and(|now| now.note == self.note) {
            self.note.write(&format!("{} {}", artifact.digest, artifact.code_digest));
        }
    }
}
