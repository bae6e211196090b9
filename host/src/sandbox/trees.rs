//! A module's files on disk. Each tree is unpacked once, into the cache, under its digest and size.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::disk;
use crate::artifact::files::Tree;
use crate::config::create_private;
use crate::protocol::RelativePath;

const FOLDER: &str = "files";
const LOCK_EXTENSION: &str = "lock";
const UNFINISHED_PREFIX: &str = "unpacking-";
/// Trees in use are kept regardless. Each edit of a project adds two.
const MAX_KEPT_TREES: usize = 128;
const MAX_KEPT_BYTES: u64 = 1 << 30;
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

pub struct Unpacked {
    pub name: String,
    pub digest: String,
    pub folder: PathBuf,
    _hold: Hold,
}

#[expect(dead_code, reason = "each is kept for what dropping it does")]
enum Hold {
    /// A shared lock, which keeps other hosts from evicting the tree.
    Cached(File),
    Temporary(TempDir),
}

impl Unpacked {
    pub fn of(tree: &Tree, cache: &Path) -> io::Result<Self> {
        let digest = tree.digest();
        let cached = cache.join(FOLDER).join(format!("{digest}-{}", disk::size_at_most(&tree.entries)));
        let (folder, hold) = match create_private(cache).and_then(|()| hold_in_cache(tree, &cached)) {
            Ok(lock) => (cached, Hold::Cached(lock)),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(error),
            // The compile warns of a cache that cannot be used.
            Err(_) => unpack(tree, &std::env::temp_dir()).map(|own| (own.path().into(), Hold::Temporary(own)))?,
        };
        Ok(Self { name: tree.name.clone(), digest, folder, _hold: hold })
    }
}

fn hold_in_cache(tree: &Tree, folder: &Path) -> io::Result<File> {
    let root = folder.parent().unwrap_or(folder);
    create_private(root)?;
    let lock = lock_shared(&folder.with_extension(LOCK_EXTENSION))?;
    if !is_whole(folder, &tree.entries) {
        let fresh = unpack(tree, root)?;
        // Another host may have been quicker, and be running from its copy by now.
        if fs::rename(fresh.path(), folder).is_err() && !is_whole(folder, &tree.entries) {
            fs::remove_dir_all(folder)?;
            fs::rename(fresh.path(), folder)?;
        }
        evict(root);
    }
    Ok(lock)
}

/// The lock file's time is the tree's last use.
fn lock_shared(path: &Path) -> io::Result<File> {
    loop {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock_shared()?;
        // An eviction may have got to it before the lock.
        if path.exists() {
            return file.set_modified(SystemTime::now()).map(|()| file);
        }
    }
}

/// Catches what cleaners, full disks and crashes leave.
fn is_whole(folder: &Path, entries: &[(RelativePath, u64)]) -> bool {
    let is_there =
        |(path, size): &(RelativePath, u64)| fs::metadata(folder.join(path)).is_ok_and(|it| it.len() == *size);
    folder.is_dir() && entries.iter().all(is_there)
}

fn unpack(tree: &Tree, within: &Path) -> io::Result<TempDir> {
    let folder = TempDir::with_prefix_in(UNFINISHED_PREFIX, within)?;
    tree.unpack(|path| {
        path.parent().map_or(Ok(()), |parent| fs::create_dir_all(folder.path().join(parent)))?;
        File::create_new(folder.path().join(path))
    })?;
    Ok(folder)
}

/// Other hosts may be at it too, so nothing here is an error.
fn evict(root: &Path) {
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut entries = Vec::from_iter(fs::read_dir(root).into_iter().flatten().flatten().filter_map(dated));
    entries.sort();
    let locks = entries.iter().rev().filter(|(_, path)| path.extension().is_some_and(|it| it == LOCK_EXTENSION));
    let mut bytes = 0;
    for (count, (_, path)) in locks.enumerate() {
        let size = path.file_stem().and_then(|stem| stem.to_str()?.rsplit_once('-')?.1.parse().ok());
        bytes = size.unwrap_or(0u64).saturating_add(bytes);
        if (count >= MAX_KEPT_TREES || bytes > MAX_KEPT_BYTES)
            && let Ok(lock) = File::options().write(true).open(path)
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(path.with_extension(""));
            let _ = fs::remove_file(path);
        }
    }
    for (modified, path) in &entries {
        let is_unfinished = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED_PREFIX));
        if is_unfinished && modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_dir_all(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eviction_takes_the_trees_used_longest_ago_unless_they_are_in_use() {
        let root = tempfile::tempdir().unwrap();
        let folders = ["new", "old", "held"].map(|name| root.path().join(format!("{name}-{MAX_KEPT_BYTES}")));
        let [_, old, _held] = [0, 1, 2].map(|age| {
            fs::create_dir(&folders[age]).unwrap();
            let lock = lock_shared(&folders[age].with_extension(LOCK_EXTENSION)).unwrap();
            lock.set_modified(SystemTime::now() - Duration::from_secs(age as u64)).map(|()| lock).unwrap()
        });
        drop(old);
        evict(root.path());
        assert_eq!(folders.map(|folder| folder.exists()), [true, false, true]);
    }
}
