//! What files and folders take of the disk.

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Weak;

use cap_std::fs::{Dir, Metadata};

use crate::protocol::RelativePath;

/// What an entry costs at least, so that endless empty files count too. Files grow in steps of this size.
pub const ENTRY_BYTES: u64 = 4096;
/// Bounds recursion and open handles. Nesting deeper than this counts as a full disk.
const MAX_DEPTH: usize = 128;
const UNMEASURABLE: u64 = u64::MAX;

/// Counts a file's content once, however many names it has or takes meanwhile.
#[derive(Default)]
struct Walk {
    seen: HashSet<(u64, u64)>,
}

/// What a measure finds for these files and their folders.
pub fn size_at_most(files: &[(RelativePath, u64)]) -> u64 {
    let folders =
        files.iter().flat_map(|(path, _)| path.as_str().match_indices('/').map(|(end, _)| &path.as_str()[..end]));
    let blocks = files.iter().map(|(_, size)| size.div_ceil(ENTRY_BYTES).max(1)).sum::<u64>();
    (blocks + HashSet::<&str>::from_iter(folders).len() as u64) * ENTRY_BYTES
}

/// All that is in `folders`, and those of the `open` files that have been deleted.
pub fn measure(folders: &[PathBuf], open: &[Weak<File>]) -> u64 {
    let mut walk = Walk::default();
    let roots = folders.iter().filter_map(|path| Dir::open_ambient_dir(path, cap_std::ambient_authority()).ok());
    let named = roots.map(|root| walk.inside(&root, 0)).fold(0, u64::saturating_add);
    let open = open.iter().filter_map(|file| Metadata::from_file(&*file.upgrade()?).ok());
    let deleted = open.filter(|metadata| is_deleted(metadata) && walk.is_new(metadata));
    deleted.map(|metadata| allocated(&metadata).max(ENTRY_BYTES)).fold(named, u64::saturating_add)
}

/// Of one that has no holes.
pub fn of_file(length: u64) -> u64 {
    length.div_ceil(ENTRY_BYTES).max(1).saturating_mul(ENTRY_BYTES)
}

pub fn of_folder(folder: &File) -> u64 {
    let inside = folder.try_clone().map_or(0, |folder| Walk::default().inside(&Dir::from_std_file(folder), 0));
    inside.saturating_add(ENTRY_BYTES)
}

/// Blocks, not length: a sparse file grows as it is filled in.
pub fn allocated(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    return cap_std::fs::MetadataExt::blocks(metadata).saturating_mul(512);
    #[cfg(not(unix))]
    metadata.len()
}

impl Walk {
    fn inside(&mut self, folder: &Dir, depth: usize) -> u64 {
        if depth > MAX_DEPTH {
            return UNMEASURABLE;
        }
        // Entries vanish as guests work; those count for nothing.
        let sizes = folder.entries().into_iter().flatten().flatten().filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            if !self.is_new(&metadata) {
                return Some(ENTRY_BYTES);
            }
            let inside = if metadata.is_dir() { self.inside(&entry.open_dir().ok()?, depth + 1) } else { 0 };
            Some(inside.saturating_add(allocated(&metadata).max(ENTRY_BYTES)))
        });
        sizes.fold(0, u64::saturating_add)
    }

    fn is_new(&mut self, metadata: &Metadata) -> bool {
        identity(metadata).is_none_or(|identity| self.seen.insert(identity))
    }
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    use cap_std::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(unix)]
fn is_deleted(metadata: &Metadata) -> bool {
    cap_std::fs::MetadataExt::nlink(metadata) == 0
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

#[cfg(not(unix))]
fn is_deleted(_: &Metadata) -> bool {
    false
}
