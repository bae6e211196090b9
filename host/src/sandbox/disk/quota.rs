//! Decides whether an instance may grow.
//!
//! The last measure plus all growth since is an upper bound, as deleting is never counted. While that stays within the
//! limit, nothing is measured; and only a new measure refuses.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{RwLock, RwLockReadGuard};

use super::size;
use crate::lock;
use crate::sandbox::blocking::Jobs;
use crate::sandbox::end::DiskFull;

/// Other programs write to `/home` too, so a measure is trusted only this long...
const MIN_LIFETIME: Duration = Duration::from_secs(1);
/// ...or, of a large tree, this many times as long as it took.
const LIFETIMES_PER_MEASURE: u32 = 100;
/// The bound misses what a file system spends on its own records, so a measure also lasts only for this much growth...
const MIN_TRUSTED_BYTES: u64 = 8 << 20;
/// ...or this many times what it found, which keeps measuring linear in what is written.
const TRUSTED_MULTIPLE: u64 = 4;

/// Kept by all instances that share a `/home`.
#[derive(Default)]
pub struct Ledger {
    /// All that they have added, their `/tmp` included: a file there may be moved while it is open. It wraps.
    grown: AtomicU64,
    /// Where a new instance starts from.
    latest: Mutex<Option<Reading>>,
    /// Shared while growing, and exclusive while measuring, so that each byte is either measured or counted.
    turns: RwLock<()>,
}

#[derive(Clone, Copy)]
struct Reading {
    bytes: u64,
    /// The ledger's `grown` at the time.
    grown: u64,
    expires: Instant,
}

/// One instance's limit.
pub struct Quota {
    ledger: Arc<Ledger>,
    folders: Arc<[PathBuf]>,
    limit: u64,
    reading: Mutex<Option<Reading>>,
}

/// Leave for one operation, to be held until that is done.
#[derive(Default)]
#[must_use]
pub struct Growth<'a> {
    _turn: Option<RwLockReadGuard<'a, ()>>,
}

impl Quota {
    pub fn new(ledger: Arc<Ledger>, folders: Vec<PathBuf>, limit: u64) -> Self {
        Self { ledger, folders: folders.into(), limit, reading: Mutex::default() }
    }

    /// `None` if only a measure can tell.
    pub async fn try_grow(&self, bytes: u64) -> Option<Growth<'_>> {
        if bytes == 0 {
            return Some(Growth::default());
        }
        let turn = self.ledger.turns.read().await;
        let reading = self.reading().filter(|reading| Instant::now() < reading.expires)?;
        let trusted = reading.bytes.saturating_mul(TRUSTED_MULTIPLE).max(MIN_TRUSTED_BYTES);
        let room = self.limit.saturating_sub(reading.bytes).min(trusted);
        let add = |grown: u64| {
            (grown.wrapping_sub(reading.grown).saturating_add(bytes) <= room).then(|| grown.wrapping_add(bytes))
        };
        self.ledger.grown.fetch_update(Relaxed, Relaxed, add).ok().map(|_| Growth { _turn: Some(turn) })
    }

    /// `open` gives the instance's files, which it pays for also once they are deleted.
    pub async fn grow(
        &self,
        bytes: u64,
        jobs: &Jobs,
        open: impl FnOnce() -> Vec<Weak<File>>,
    ) -> Result<Growth<'_>, DiskFull> {
        if let Some(growth) = self.try_grow(bytes).await {
            return Ok(growth);
        }
        let turn = self.ledger.turns.write().await;
        let (began, folders, open) = (Instant::now(), self.folders.clone(), open());
        let measured = jobs.run(move || size::measure(&folders, &open)).await;
        let expires = Instant::now() + (began.elapsed() * LIFETIMES_PER_MEASURE).max(MIN_LIFETIME);
        let reading = Some(Reading { bytes: measured, grown: self.ledger.grown.load(Relaxed), expires });
        *lock(&self.reading) = reading;
        *lock(&self.ledger.latest) = reading;
        if measured.saturating_add(bytes) > self.limit {
            return Err(DiskFull);
        }
        self.ledger.grown.fetch_add(bytes, Relaxed);
        Ok(Growth { _turn: Some(turn.downgrade()) })
    }

    /// For what moves from `/tmp` to where the other instances pay for it too. This one's total stays as it is.
    pub async fn share(&self, bytes: u64) -> Growth<'_> {
        let turn = self.ledger.turns.read().await;
        self.ledger.grown.fetch_add(bytes.min(self.limit), Relaxed);
        Growth { _turn: Some(turn) }
    }

    /// Another's reading knows nothing of this `/tmp`, so it serves only before the first growth.
    fn reading(&self) -> Option<Reading> {
        let mut own = lock(&self.reading);
        *own = own.or_else(|| *lock(&self.ledger.latest));
        *own
    }
}
