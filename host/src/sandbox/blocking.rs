//! Bounds the threads that wait on files for a guest.
//!
//! Nothing can cancel a system call, so on a hung mount a thread outlives its instance. An instance has only a few at a
//! time, and a module starts no instance while its ended ones have left too many behind.

use std::any::Any;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use wasmtime_wasi::runtime::{AbortOnDropJoinHandle, spawn_blocking};

use super::end::NoFolders;
use crate::lock;

/// For a runtime that runs guests. With a bound that could be reached, one module could keep the others waiting.
pub const MAX_BLOCKING_THREADS: usize = 1 << 20;
/// Reads and writes of streams that go on beside the guest. It waits for any other operation, and so has one at a time.
const MAX_IN_BACKGROUND: usize = 4;
const MAX_ABANDONED: usize = 64;
/// On a sound disk, what a stopped guest left under way ends well within these.
const RECHECKS: u32 = 20;
const RECHECK_AFTER: Duration = Duration::from_millis(25);

/// Something of which each thread holds a clone while it works, as wasmtime-wasi's do of their file.
pub type Witness = Weak<dyn Any + Send + Sync>;

/// The threads that a module's ended instances left behind.
#[derive(Default)]
pub struct Abandoned(Mutex<Vec<Witness>>);

/// One instance's way to a thread.
pub struct Jobs {
    running: Arc<()>,
    background: Semaphore,
}

impl Abandoned {
    pub fn add(&self, witnesses: impl Iterator<Item = Witness>) {
        lock(&self.0).extend(witnesses.filter(|witness| witness.strong_count() > 0));
    }

    /// Fails unless the module may start an instance.
    pub async fn check(&self) -> Result<(), NoFolders> {
        for _ in 0..RECHECKS {
            if self.count() < MAX_ABANDONED {
                return Ok(());
            }
            tokio::time::sleep(RECHECK_AFTER).await;
        }
        Err(NoFolders(format!("{MAX_ABANDONED} of its file operations have not returned; is a mount hung?")))
    }

    fn count(&self) -> usize {
        let mut witnesses = lock(&self.0);
        witnesses.retain(|witness| witness.strong_count() > 0);
        witnesses.iter().map(Weak::strong_count).sum()
    }
}

impl Jobs {
    pub fn new() -> Self {
        Self { running: Arc::default(), background: Semaphore::new(MAX_IN_BACKGROUND) }
    }

    pub fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> AbortOnDropJoinHandle<T> {
        let running = self.running.clone();
        spawn_blocking(move || {
            let _running = running;
            job()
        })
    }

    /// To be held during an operation that the guest does not wait for.
    pub async fn background_turn(&self) -> Option<SemaphorePermit<'_>> {
        self.background.acquire().await.ok()
    }

    pub fn witness(&self) -> Witness {
        Arc::<()>::downgrade(&self.running)
    }
}
