//! Shares the cores among compiles. Few begin at once, but a turn lapses, so slow ones keep nobody out.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use tokio_util::sync::CancellationToken;

use super::task::Priority;
use crate::sandbox::compile_error::CompileError;
use crate::sandbox::program::wait;

/// There is a turn for each core, within these.
const LOAD_TURNS: (usize, usize) = (2, 8);
const LOAD_TURN_LAPSES: Duration = Duration::from_millis(500);
const BACKGROUND_TURNS: usize = 1;
const BACKGROUND_TURN_LAPSES: Duration = Duration::from_secs(10);
/// This many compiles get every core, since a small one often begins just before a large one. Later ones get fewer.
const FULL_SHARES: usize = 2;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
static LOADS: LazyLock<Queue> = LazyLock::new(|| Queue::new(CORES.clamp(LOAD_TURNS.0, LOAD_TURNS.1), LOAD_TURN_LAPSES));
static BACKGROUND: Queue = Queue::new(BACKGROUND_TURNS, BACKGROUND_TURN_LAPSES);

struct Queue {
    turns: Semaphore,
    lapses_after: Duration,
    /// With those whose turn has lapsed.
    running: AtomicUsize,
}

/// Lasts as long as its compile.
pub struct Turn<'a> {
    /// How many threads the compile may use.
    pub workers: usize,
    queue: &'static Queue,
    permit: Option<SemaphorePermit<'static>>,
    unwanted: &'a CancellationToken,
}

impl Queue {
    const fn new(turns: usize, lapses_after: Duration) -> Self {
        Self { turns: Semaphore::const_new(turns), lapses_after, running: AtomicUsize::new(0) }
    }
}

impl<'a> Turn<'a> {
    pub fn take(priority: Priority, unwanted: &'a CancellationToken) -> Result<Self, CompileError> {
        let queue = if priority == Priority::Load { &*LOADS } else { &BACKGROUND };
        let permit = wait::until(queue.turns.acquire(), unwanted)?.ok();
        let running = queue.running.fetch_add(1, Relaxed) + 1;
        Ok(Self { workers: (FULL_SHARES * *CORES / running).clamp(1, *CORES), queue, permit, unwanted })
    }

    /// Waits for the compile's outcome, and lets the next one begin if that takes long.
    pub fn wait_for<T>(&mut self, mut outcome: oneshot::Receiver<T>) -> Result<T, CompileError> {
        let early = wait::at_most(self.queue.lapses_after, &mut outcome, self.unwanted)?;
        self.permit = None;
        let outcome = early.map_or_else(|| wait::until(outcome, self.unwanted), Ok)?;
        outcome.map_err(|_| CompileError::Crashed("its thread ended without an outcome".into()))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.queue.running.fetch_sub(1, Relaxed);
    }
}
