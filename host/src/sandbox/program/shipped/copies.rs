//! Copies shipped code into the cache, to be mapped from there. An installer may overwrite its own files in place,
//! which would change the code under a host that had them mapped.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::sandbox::program::cache::Entry;
use crate::sandbox::program::code_file::CodeFile;

/// A copy was checked as it was made, so within the same start it is not read again.
const FRESH_FOR: Duration = Duration::from_secs(2);

/// When this process made each copy. Locked meanwhile, so that whoever wants the same one waits for it.
static MADE: Mutex<BTreeMap<PathBuf, Instant>> = Mutex::new(BTreeMap::new());

pub fn exists(file: &CodeFile, cache: &Path) -> bool {
    Entry::for_copy(cache, file).path().exists()
}

/// The path of an intact copy.
pub fn find_or_make(file: &CodeFile, cache: &Path) -> io::Result<PathBuf> {
    let (entry, mut made) = (Entry::for_copy(cache, file), crate::lock(&MADE));
    let is_fresh = |path: &PathBuf| made.get(path).is_some_and(|at| at.elapsed() < FRESH_FOR) && path.exists();
    match Some(entry.path()).filter(is_fresh).or_else(|| entry.find()) {
        Some(path) => Ok(path),
        None => entry.store_copy(file).inspect(|path| _ = made.insert(path.clone(), Instant::now())),
    }
}
