//! A module's files on disk. Each tree is unpacked once, into the cache, under its digest and size.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use tempfile::{NamedTempFile, TempDir};

use super::disk;
use crate::artifact::files::Tree;
use crate::config::create_private;
use crate::lock;
use crate::protocol::RelativePath;

const FOLDER: &str = "files";
const LOCK_EXTENSION: &str = "lock";
const PACKED_EXTENSION: &str = "packed";
const UNFINISHED_PREFIX: &str = "unpacking-";
/// Trees in use are kept regardless. Each edit of a project adds two.
const MAX_KEPT_TREES: usize = 128;
const MAX_KEPT_BYTES: u64 = 1 << 30;
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);
/// New instances share one look at all of a tree's files for this long.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub struct Unpacked {
    pub name: String,
    pub digest: String,
    pub folder: PathBuf,
    entries: Vec<(RelativePath, u64)>,
    keep: Mutex<Keep>,
}

struct Keep {
    /// The tree as the module holds it. Being open, it outlasts a cleaner.
    packed: File,
    hold: Hold,
    /// When all files were last seen, unless the folder has been lost since.
    checked: Option<Instant>,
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
        let (folder, hold, packed) = match create_private(cache).and_then(|()| hold_in_cache(tree, &cached)) {
            Ok((lock, packed)) => (cached, Hold::Cached(lock), packed),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(error),
            // The compile warns of a cache that cannot be used.
            Err(_) => {
                let (own, mut packed) = (unpack(tree, &std::env::temp_dir())?, tempfile::tempfile()?);
                packed.write_all(tree.packed())?;
                (own.path().into(), Hold::Temporary(own), packed)
            }
        };
        let keep = Keep { packed, hold, checked: Some(Instant::now()) }.into();
        Ok(Self { name: tree.name.clone(), digest, folder, entries: tree.entries.clone(), keep })
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelativePath> {
        self.entries.iter().map(|(path, _)| path)
    }

    /// Makes the folder again if it is gone. [`Self::mend`] then fills it.
    pub fn ensure_folder(&self) -> io::Result<()> {
        if !self.folder.is_dir() {
            let keep = &mut *lock(&self.keep);
            keep.checked = None;
            create_private(&self.folder)?;
            if let Hold::Cached(held) = &mut keep.hold {
                *held = lock_shared(&self.folder.with_extension(LOCK_EXTENSION))?;
            }
        }
        Ok(())
    }

    pub fn may_need_mending(&self) -> bool {
        // The lock is held while it is being mended.
        self.keep.try_lock().map_or(true, |keep| keep.checked.is_none_or(|at| at.elapsed() > CHECK_INTERVAL))
    }

    /// Puts back the files that a cleaner took.
    pub fn mend(&self) -> io::Result<()> {
        let keep = &mut *lock(&self.keep);
        if !is_whole(&self.folder, &self.entries) {
            let mut packed = Vec::new();
            keep.packed.rewind().and_then(|()| keep.packed.read_to_end(&mut packed))?;
            let tree = Tree::from_packed(&self.name, packed.into()).ok().filter(|tree| tree.digest() == self.digest);
            let tree = tree.ok_or_else(|| io::Error::other("they were removed from the cache; restart the host"))?;
            let fresh = unpack(&tree, self.folder.parent().unwrap_or(&self.folder))?;
            put_back(&self.folder, &self.entries, fresh.path())?;
        }
        keep.checked = Some(Instant::now());
        Ok(())
    }
}

/// Gives the lock, and the packed tree.
fn hold_in_cache(tree: &Tree, folder: &Path) -> io::Result<(File, File)> {
    let root = folder.parent().unwrap_or(folder);
    create_private(root)?;
    let lock = lock_shared(&folder.with_extension(LOCK_EXTENSION))?;
    if !is_whole(folder, &tree.entries) {
        let fresh = unpack(tree, root)?;
        // Another host may have been quicker, and be running from its copy by now.
        if folder.exists() || fs::rename(fresh.path(), folder).is_err() {
            put_back(folder, &tree.entries, fresh.path())?;
        }
        evict(root);
    }
    let path = folder.with_extension(PACKED_EXTENSION);
    if !path.metadata().is_ok_and(|packed| packed.len() == tree.packed().len() as u64) {
        let mut packed = NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, root)?;
        packed.write_all(tree.packed())?;
        packed.persist(&path)?;
    }
    Ok((lock, File::open(path)?))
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
    folder.is_dir() && entries.iter().all(|entry| is_there(folder, entry))
}

/// Moves what `folder` lacks out of a whole copy. It mends in place, since guests may have the folder open.
fn put_back(folder: &Path, entries: &[(RelativePath, u64)], whole: &Path) -> io::Result<()> {
    entries.iter().filter(|entry| !is_there(folder, entry)).try_for_each(|(path, _)| {
        path.parent().map_or(Ok(()), |parent| fs::create_dir_all(folder.join(parent)))?;
        fs::rename(whole.join(path), folder.join(path))
    })
}

fn is_there(folder: &Path, (path, size): &(RelativePath, u64)) -> bool {
    fs::metadata(folder.join(path)).is_ok_and(|file| file.len() == *size)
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
            let _ = fs::remove_file(path.with_extension(PACKED_EXTENSION));
            let _ = fs::remove_file(path);
        }
    }
    for (modified, path) in &entries {
        let is_unfinished = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED_PREFIX));
        if is_unfinished && modified.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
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
