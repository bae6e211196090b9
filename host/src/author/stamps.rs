//! Tells which files have changed, by their sizes and times.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
}

/// Of files that exist.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

impl Stamp {
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self { size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

impl Stamps {
    pub fn of(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().filter_map(|file| Stamp::of(&file).map(|stamp| (file, stamp))).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// The files that were changed or added, and then those that were removed.
    pub fn differing_from(&self, earlier: &Self) -> Vec<PathBuf> {
        let changed = self.0.iter().filter(|(file, stamp)| earlier.0.get(*file) != Some(stamp)).map(|(file, _)| file);
        changed.chain(earlier.0.keys().filter(|file| !self.0.contains_key(*file))).cloned().collect()
    }

    pub fn newer_than(&self, other: &Stamp) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, stamp)| stamp.modified > other.modified).map(|(file, _)| &**file)
    }

    pub fn changed_within(&self, times: RangeInclusive<SystemTime>) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(move |(_, stamp)| times.contains(&stamp.modified)).map(|(file, _)| &**file)
    }
}
