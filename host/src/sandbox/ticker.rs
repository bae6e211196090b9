//! Advances Wasmtime's epochs while any guest runs, and sleeps for good when none does.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, Thread};
use std::time::Duration;

use super::engine;

/// The longest that a busy guest holds the session's thread, past its slice.
const TICK: Duration = Duration::from_millis(2);
/// Ticking on for a while spares calls in quick succession the cost of waking the thread.
const IDLE_TICKS: u32 = 25;

static THREAD: OnceLock<Option<Thread>> = OnceLock::new();
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static HAS_RUN: AtomicBool = AtomicBool::new(false);
static IS_PARKED: AtomicBool = AtomicBool::new(false);

/// Epochs advance for as long as one of these exists.
pub struct Running(());

/// No guest may run unless this has succeeded, for nothing could stop it.
pub fn start() -> io::Result<()> {
    let spawn = || thread::Builder::new().name("epochs".into()).spawn(tick).ok().map(|handle| handle.thread().clone());
    THREAD.get_or_init(spawn).as_ref().map(drop).ok_or_else(|| io::Error::other("no thread could be started"))
}

impl Running {
    pub fn begin() -> Self {
        RUNNING.fetch_add(1, SeqCst);
        HAS_RUN.store(true, SeqCst);
        if IS_PARKED.load(SeqCst) {
            THREAD.get().into_iter().flatten().for_each(Thread::unpark);
        }
        Self(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

fn tick() {
    let mut idle_ticks = 0;
    loop {
        thread::sleep(TICK);
        engine::increment_epochs();
        let is_busy = HAS_RUN.swap(false, SeqCst) || RUNNING.load(SeqCst) > 0;
        idle_ticks = if is_busy { 0 } else { idle_ticks + 1 };
        if idle_ticks >= IDLE_TICKS {
            // A guest that begins now either sees this flag or is seen by the check below.
            IS_PARKED.store(true, SeqCst);
            if RUNNING.load(SeqCst) == 0 {
                thread::park();
            }
            IS_PARKED.store(false, SeqCst);
        }
    }
}
