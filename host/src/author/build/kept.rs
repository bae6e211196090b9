//! Results that are slow to make and the same for many builds, kept in the cache.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::job::Job;
use crate::artifact::replace_file;
use crate::config::{create_private, remove_older_than};

const FOLDER: &str = "layers";
const UNUSED_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// What `make` gave for `name`, now or in an earlier build. A damaged entry is made again.
pub(super) fn get(job: &Job, name: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let folder = job.cache.join(FOLDER);
    let path = folder.join(name);
    // Builds that start together make it once.
    let Ok(_turn) = create_private(&job.cache).and_then(|()| create_private(&folder)).and_then(|()| lock(&path)) else {
        return make();
    };
    if let Some(found) = read(&path) {
        return Ok(found);
    }
    let made = make()?;
    remove_older_than(&folder, UNUSED_LIFETIME);
    if let Err(error) = replace_file(&path, &[&made[..], &crc32fast::hash(&made).to_le_bytes()].concat()) {
        job.warn(&format!("{} cannot be written ({error}), so the next build is slow too", path.display()));
    }
    Ok(made)
}

/// For a result of this kind that `inputs` decide.
pub(super) fn name(kind: &str, inputs: &Value) -> String {
    format!("{kind}-{:x}", Sha256::digest(inputs.to_string()))
}

/// What an earlier build made for `name`.
pub(super) fn find(job: &Job, name: &str) -> Option<Vec<u8>> {
    read(&job.cache.join(FOLDER).join(name))
}

fn lock(entry: &Path) -> io::Result<File> {
    let file = File::create(entry.with_extension("lock"))?;
    file.lock().map(|()| file)
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    let (content, checksum) = bytes.split_last_chunk()?;
    let length = (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content.len())?;
    bytes.truncate(length);
    // At worst the entry is removed early.
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(bytes)
}
