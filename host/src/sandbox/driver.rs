//! Decides which thread runs a guest.
//!
//! A hop between threads costs more than an ordinary call, so a guest runs on the
//! session's own thread. One that outlasts its slice moves to a thread of its own
//! until it next waits: the session stays responsive, and busy guests use every core.

use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures::task::AtomicWaker;
use tokio::sync::Semaphore;
use wasmtime::{Store, UpdateDeadline, WasmBacktrace};

use super::end::{Cause, Outcome};
use super::sampler::Track;
use super::ticker;
use crate::lock;

const SLICE: Duration = Duration::from_millis(1);
/// With no call, a guest may be busy for one part in this many...
const IDLE_SHARE: u32 = 4;
/// ...plus this much at a stretch, for garbage collection or saving its state.
const IDLE_BURST: Duration = Duration::from_secs(2);

pub type Guest = Pin<Box<dyn Future<Output = wasmtime::Result<()>> + Send>>;

/// The controls of one running guest.
pub struct Pace {
    slice_began: Mutex<Instant>,
    is_preempted: AtomicBool,
    has_work: AtomicBool,
    /// Work done for an idle guest since it last ran.
    charged: Mutex<Duration>,
    stop: Mutex<Option<Cause>>,
    task: AtomicWaker,
    track: Option<Arc<Track>>,
}

struct Runner {
    guest: Guest,
    pace: Arc<Pace>,
    /// Time spent busy with no call, less the allowance since.
    idle_debt: Duration,
    last_ran: Instant,
}

enum Step {
    Preempted,
    Ended(Outcome),
}

pub async fn drive(guest: Guest, pace: Arc<Pace>) -> Outcome {
    let mut runner = Runner { guest, pace, idle_debt: Duration::ZERO, last_ran: Instant::now() };
    loop {
        let step = poll_fn(|context| {
            runner.pace.task.register(context.waker());
            runner.step(context)
        });
        if let Step::Ended(outcome) = step.await {
            return outcome;
        }
        match tokio::task::spawn_blocking(move || (runner.run_until_it_waits(), runner)).await {
            Ok((Some(outcome), _)) => return outcome,
            Ok((None, returned)) => runner = returned,
            Err(error) => return Ok(Err(error.into())),
        }
    }
}

/// Lets the tasks that are ready run first. Tokio's `yield_now` would also poll for I/O, a system call.
pub async fn give_way() {
    // When many guests answer together, each would come back to a cold cache, so only the first does.
    static TURN: Semaphore = Semaphore::const_new(1);

    if let Ok(_turn) = TURN.try_acquire() {
        let waker = poll_fn(|context| Poll::Ready(context.waker().clone())).await;
        waker.wake();
        suspend().await;
    }
}

async fn suspend() {
    let mut is_first_poll = true;
    poll_fn(|_| if mem::take(&mut is_first_poll) { Poll::Pending } else { Poll::Ready(()) }).await;
}

impl Runner {
    /// Needs no waker: back on the session's thread, the guest is polled again at once.
    fn run_until_it_waits(&mut self) -> Option<Outcome> {
        loop {
            match self.step(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(Step::Preempted) => {}
                Poll::Ready(Step::Ended(outcome)) => return Some(outcome),
                Poll::Pending => return None,
            }
        }
    }

    fn step(&mut self, context: &mut Context<'_>) -> Poll<Step> {
        if let Some(cause) = lock(&self.pace.stop).take() {
            return Poll::Ready(Step::Ended(Err(cause)));
        }
        let began = Instant::now();
        *lock(&self.pace.slice_began) = began;
        self.pace.track.iter().for_each(|track| track.on_running());
        let running = ticker::Running::begin();
        let poll = self.guest.as_mut().poll(context);
        drop(running);
        match poll {
            Poll::Ready(result) => Poll::Ready(Step::Ended(Ok(result))),
            Poll::Pending if self.burns_while_idle(began) => Poll::Ready(Step::Ended(Err(Cause::BusyWhileIdle))),
            Poll::Pending if self.pace.is_preempted.swap(false, Relaxed) => Poll::Ready(Step::Preempted),
            Poll::Pending => {
                self.pace.track.iter().for_each(|track| track.on_waiting());
                Poll::Pending
            }
        }
    }

    fn burns_while_idle(&mut self, began: Instant) -> bool {
        if self.pace.has_work.load(Relaxed) {
            (self.idle_debt, self.last_ran) = (Duration::ZERO, began);
            *lock(&self.pace.charged) = Duration::ZERO;
            return false;
        }
        let now = Instant::now();
        // One long step is a frozen process, not a busy guest.
        let busy = (now - began + mem::take(&mut *lock(&self.pace.charged))).min(IDLE_BURST / 2);
        self.idle_debt = (self.idle_debt + busy).saturating_sub((now - self.last_ran) / IDLE_SHARE);
        self.last_ran = now;
        self.idle_debt > IDLE_BURST
    }
}

impl Pace {
    pub fn new(track: Option<Arc<Track>>) -> Arc<Self> {
        Arc::new(Self {
            slice_began: Instant::now().into(),
            is_preempted: false.into(),
            has_work: true.into(),
            charged: Mutex::default(),
            stop: Mutex::default(),
            task: AtomicWaker::new(),
            track,
        })
    }

    pub fn govern<T>(self: &Arc<Self>, store: &mut Store<T>) {
        let pace = self.clone();
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |store| {
            pace.track.iter().for_each(|track| track.sample(&WasmBacktrace::capture(&store)));
            let pace = pace.clone();
            Ok(if pace.is_slice_over() {
                UpdateDeadline::YieldCustom(1, Box::pin(async move { pace.preempt().await }))
            } else {
                UpdateDeadline::Continue(1)
            })
        });
    }

    /// For long work in a host call, which no epoch interrupts.
    pub async fn checkpoint(&self) {
        if self.is_slice_over() {
            self.preempt().await;
        }
    }

    pub fn set_has_work(&self, has_work: bool) {
        self.has_work.store(has_work, Relaxed);
    }

    pub fn charge(&self, cost: Duration) {
        *lock(&self.charged) += cost;
    }

    /// Ends the guest whether it spins, sleeps or waits.
    pub fn stop(&self, cause: Cause) {
        lock(&self.stop).get_or_insert(cause);
        self.task.wake();
    }

    fn is_slice_over(&self) -> bool {
        lock(&self.slice_began).elapsed() >= SLICE
    }

    /// Suspends the guest without a wake-up: the flag tells the driver to resume it.
    async fn preempt(&self) {
        self.is_preempted.store(true, Relaxed);
        suspend().await;
    }
}
