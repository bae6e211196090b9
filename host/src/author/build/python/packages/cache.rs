//! Folders that take a process or the network to make, kept by the inputs that decide them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::author::build::job::Job;

/// Raise this when the same inputs would now give another entry.
const FORMAT: u32 = 2;
const MOST_ENTRIES: usize = 32;
const LONGEST_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// An entry that was used this lately may be in use by another build.
const LONGEST_BUILD: Duration = Duration::from_secs(60 * 60);
const RECORD: &str = "record.json";
const CONTENT: &str = "content";

#[derive(Serialize, Deserialize)]
struct Record<T> {
    /// The count and the size of the files, by which an entry that has lost some is known.
    extent: (u64, u64),
    value: T,
}

/// The folder that `make` filled for these inputs, now or in an earlier build, and what it returned.
pub(super) fn entry<T: Serialize + DeserializeOwned>(
    job: &Job,
    inputs: &str,
    make: impl FnOnce(&Path) -> Result<T>,
) -> Result<(PathBuf, T)> {
    entry_in(&std::path::absolute(job.cache.join("python/packages"))?, inputs, make)
}

fn entry_in<T: Serialize + DeserializeOwned>(
    entries: &Path,
    inputs: &str,
    make: impl FnOnce(&Path) -> Result<T>,
) -> Result<(PathBuf, T)> {
    let digest = format!("{:x}", Sha256::digest(format!("{FORMAT} {inputs}")));
    // Half of it, since paths on Windows are short.
    let entry = entries.join(&digest[..32]);
    if let Some(found) = open(&entry) {
        return Ok(found);
    }
    let unwritable = || format!("cannot write to {}; set EXECUTA_WASM_CACHE_DIR to another folder", entries.display());
    fs::create_dir_all(entries).with_context(unwritable)?;
    evict(entries);
    let draft = TempDir::new_in(entries).with_context(unwritable)?;
    let content = draft.path().join(CONTENT);
    fs::create_dir(&content)?;
    let value = make(&content)?;
    let record = Record { extent: extent(&content), value };
    fs::write(draft.path().join(RECORD), serde_json::to_vec(&record)?).with_context(unwritable)?;

    let _turn = File::create(entries.with_extension("lock"))
        .and_then(|file| file.lock().map(|()| file))
        .with_context(unwritable)?;
    // Another build may have finished first, and be reading its entry now.
    if let Some(found) = open(&entry) {
        return Ok(found);
    }
    remove(&entry);
    fs::rename(draft.path(), &entry).with_context(unwritable)?;
    Ok((entry.join(CONTENT), record.value))
}

fn open<T: DeserializeOwned>(entry: &Path) -> Option<(PathBuf, T)> {
    let path = entry.join(RECORD);
    let record: Record<T> = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
    _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    let content = entry.join(CONTENT);
    (extent(&content) == record.extent).then_some((content, record.value))
}

fn extent(folder: &Path) -> (u64, u64) {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.fold((0, 0), |(count, size), file| (count + 1, size + file.metadata().map_or(0, |metadata| metadata.len())))
}

/// Also removes the drafts of builds that were killed.
fn evict(entries: &Path) {
    let mut found = Vec::from_iter(fs::read_dir(entries).into_iter().flatten().flatten().filter_map(|entry| {
        let record = fs::metadata(entry.path().join(RECORD));
        let is_draft = record.is_err();
        let unused = record.or(entry.metadata()).ok()?.modified().ok()?.elapsed().unwrap_or_default();
        Some((unused, is_draft, entry.path()))
    }));
    found.sort();
    for (rank, (unused, is_draft, path)) in found.into_iter().enumerate() {
        if unused > if is_draft || rank >= MOST_ENTRIES { LONGEST_BUILD } else { LONGEST_UNUSED } {
            remove(&path);
        }
    }
}

/// The record goes first, so that nobody takes what is left for an entry.
fn remove(entry: &Path) {
    _ = fs::remove_file(entry.join(RECORD));
    _ = fs::remove_dir_all(entry);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make(entries: &Path, inputs: &str, text: &str) -> (PathBuf, String) {
        entry_in(entries, inputs, |folder| Ok(fs::write(folder.join("file"), text).map(|()| text.into())?)).unwrap()
    }

    #[test]
    fn an_entry_is_made_once_unless_it_is_damaged_or_old() {
        let cache = tempfile::tempdir().unwrap();
        let entries = &cache.path().join("packages");
        assert!(entry_in::<String>(entries, "a", |_| anyhow::bail!("no network")).is_err());
        let (folder, _) = make(entries, "a", "first");
        assert_eq!(make(entries, "a", "second").1, "first");
        fs::remove_file(folder.join("file")).unwrap();
        assert_eq!(make(entries, "a", "third").1, "third");

        let record = File::options().write(true).open(folder.with_file_name(RECORD)).unwrap();
        record.set_modified(SystemTime::now() - 2 * LONGEST_UNUSED).unwrap();
        make(entries, "b", "other");
        assert_eq!(fs::read_dir(entries).unwrap().count(), 1);
    }

    #[test]
    fn of_two_builds_at_once_both_get_the_first_to_finish() {
        let cache = tempfile::tempdir().unwrap();
        let entries = &cache.path().join("packages");
        let (folder, value) = entry_in(entries, "a", |_| Ok(make(entries, "a", "quick").1 + " and slow")).unwrap();
        assert_eq!([value, fs::read_to_string(folder.join("file")).unwrap()], ["quick", "quick"]);
    }
}
