//! The `disk` limit. There is no quota to set, so use is sampled while a guest is active.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cap_std::fs::{Dir, Metadata};

use super::Cause;
use super::driver::Pace;
use crate::lock;
use crate::protocol::RelativePath;

const SAMPLE_EVERY: Duration = Duration::from_millis(100);
/// Instances share one listing of the process's descriptors for this long, or n of them would cost n².
/// It is shorter than `SAMPLE_EVERY`, so that no instance is judged by the same listing twice.
const LISTING_LIFETIME: Duration = Duration::from_millis(80);
/// A large tree is sampled less often, so that measuring takes one part in this many.
const MEASURING_SHARE: u32 = 20;
/// What an entry costs at least, so that endless empty files count too.
const ENTRY_BYTES: u64 = 4096;
/// Bounds recursion and open handles. Nesting deeper than this counts as a full disk.
const MAX_DEPTH: usize = 128;
const UNMEASURABLE: u64 = u64::MAX;

/// Where a deleted file was, and its size.
type Unlinked = (PathBuf, u64);

/// A series of samples. It tells a guest that keeps growing from one that is merely
/// over the limit, and must be able to run in order to clean up.
#[derive(Default)]
pub struct Meter(Mutex<Sample>);

#[derive(Default)]
struct Sample {
    bytes: Option<u64>,
    next: Option<Instant>,
}

impl Meter {
    /// Stops the guest when it outgrows `limit`. Sleeps for good while the guest does.
    pub async fn watch(folders: Vec<PathBuf>, limit: u64, pace: Arc<Pace>) {
        let meter = Self::default();
        loop {
            pace.ran.notified().await;
            let next = lock(&meter.0).next.unwrap_or_else(Instant::now);
            tokio::time::sleep_until(next.max(Instant::now() + SAMPLE_EVERY).into()).await;
            if meter.is_outgrowing(folders.clone(), limit).await {
                return pace.stop(Cause::DiskLimit);
            }
        }
    }

    /// For instances that live too briefly to be watched: one series across them all.
    pub async fn is_outgrowing_if_due(&self, folders: &[PathBuf], limit: u64) -> bool {
        let is_due = {
            let mut sample = lock(&self.0);
            let now = Instant::now();
            let is_due = sample.next.is_some_and(|next| next <= now);
            if is_due || sample.next.is_none() {
                sample.next = Some(now + SAMPLE_EVERY);
            }
            is_due
        };
        is_due && self.is_outgrowing(folders.to_vec(), limit).await
    }

    async fn is_outgrowing(&self, folders: Vec<PathBuf>, limit: u64) -> bool {
        let began = Instant::now();
        let bytes = tokio::task::spawn_blocking(move || measure(&folders)).await.unwrap_or(0);
        let mut sample = lock(&self.0);
        sample.next = Some(Instant::now() + SAMPLE_EVERY.max(began.elapsed() * MEASURING_SHARE).min(SAMPLE_EVERY * 50));
        let before = sample.bytes.replace(bytes);
        bytes > limit && before.is_some_and(|before| bytes > before || bytes == UNMEASURABLE)
    }
}

/// What a measure finds for these files and their folders.
pub fn size_at_most(files: &[(RelativePath, u64)]) -> u64 {
    let folders =
        files.iter().flat_map(|(path, _)| path.as_str().match_indices('/').map(|(end, _)| &path.as_str()[..end]));
    let blocks = files.iter().map(|(_, size)| size.div_ceil(ENTRY_BYTES).max(1)).sum::<u64>();
    (blocks + HashSet::<&str>::from_iter(folders).len() as u64) * ENTRY_BYTES
}

fn measure(folders: &[PathBuf]) -> u64 {
    let roots = folders.iter().filter_map(|path| Dir::open_ambient_dir(path, cap_std::ambient_authority()).ok());
    roots.map(|root| tree_size(&root, 0)).fold(unlinked_size(folders), u64::saturating_add)
}

fn tree_size(folder: &Dir, depth: usize) -> u64 {
    if depth > MAX_DEPTH {
        return UNMEASURABLE;
    }
    // Entries vanish as the guest works; those count for nothing.
    let sizes = folder.entries().into_iter().flatten().flatten().filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        let inside = if metadata.is_dir() { tree_size(&entry.open_dir().ok()?, depth + 1) } else { 0 };
        Some(inside.saturating_add(size(&metadata)))
    });
    sizes.fold(0, u64::saturating_add)
}

fn size(metadata: &Metadata) -> u64 {
    // Blocks, not length: filling in a sparse file is growth.
    #[cfg(unix)]
    let bytes = cap_std::fs::MetadataExt::blocks(metadata).saturating_mul(512);
    #[cfg(not(unix))]
    let bytes = metadata.len();
    bytes.max(ENTRY_BYTES)
}

/// Files that a guest deleted but still writes to. Only Linux can list them.
fn unlinked_size(folders: &[PathBuf]) -> u64 {
    static LISTING: Mutex<(Option<Instant>, Vec<Unlinked>)> = Mutex::new((None, Vec::new()));

    if !cfg!(target_os = "linux") {
        return 0;
    }
    let (listed, files) = &mut *lock(&LISTING);
    if listed.is_none_or(|listed| listed.elapsed() > LISTING_LIFETIME) {
        (*files, *listed) = (unlinked_files(), Some(Instant::now()));
    }
    let real = LazyCell::new(|| Vec::from_iter(folders.iter().filter_map(|folder| folder.canonicalize().ok())));
    let ours = files.iter().filter(|(file, _)| real.iter().any(|folder| file.starts_with(folder)));
    ours.map(|(_, bytes)| *bytes).fold(0, u64::saturating_add)
}

/// Those of the whole process.
fn unlinked_files() -> Vec<Unlinked> {
    let descriptors = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten().map(|entry| entry.path());
    let unlinked = |link: PathBuf| {
        let file = link.read_link().ok().filter(|file| file.as_os_str().as_encoded_bytes().ends_with(b" (deleted)"))?;
        Some((file, size(&Metadata::from_just_metadata(link.metadata().ok()?))))
    };
    descriptors.filter_map(unlinked).collect()
}
