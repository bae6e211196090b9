//! Gives waiting calls to workers, and starts and retires workers as the mode requires.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Module;
use crate::bridge::call::Call;
use crate::bridge::explain;
use crate::bridge::link::Link;
use crate::bridge::version::Version;
use crate::bridge::worker::{Worker, WorkerId};
use crate::config::Mode;
use crate::protocol::Failure;

/// During a swap in `shared` mode new calls wait for the old instance to run empty,
/// unless it holds a call older than this: a long job must not block the module.
const DRAIN_PATIENCE: Duration = Duration::from_secs(2);
/// The same for the calls that it took meanwhile. Were it as short, steady load would put the swap off for ever.
const LATE_DRAIN_PATIENCE: Duration = Duration::from_secs(30);
/// A call that waits this long in `serial` mode earns the log a hint.
const LONG_WAIT: Duration = Duration::from_secs(2);

impl Module {
    pub(super) fn dispatch(&mut self, link: &mut Link) {
        self.dispatch_to(0..self.workers.len(), link);
    }

    /// For a new call. It looks no further than the first free worker, which keeps a large pool cheap.
    pub(super) fn dispatch_call(&mut self, link: &mut Link) {
        let free = self.workers.iter().position(Worker::accepts_a_call).unwrap_or(self.workers.len());
        for position in free..self.workers.len() {
            self.feed(position, link);
            if self.queue.is_empty() {
                break;
            }
        }
        self.start_needed_workers(link);
    }

    /// For a change that concerns only the workers at these positions.
    pub(super) fn dispatch_to(&mut self, positions: Range<usize>, link: &mut Link) {
        positions.for_each(|position| self.feed(position, link));
        self.start_needed_workers(link);
    }

    /// Retires one worker, or gives it the calls that it can take.
    fn feed(&mut self, position: usize, link: &mut Link) {
        let (Some(current), worker @ Worker { is_trial: false, .. }) = (&self.current, &mut self.workers[position])
        else {
            return;
        };
        if worker.is_spent() || (!worker.runs(current) && worker.live_calls() == 0) {
            worker.close(link);
        }
        while worker.accepts_a_call()
            && let Some(next) = self.queue.front()
            && (worker.runs(current) || !should_wait_for_drain(next, worker, self.installed, link))
            && let Some(call) = self.queue.pop()
        {
            worker.run(call);
        }
    }

    fn start_needed_workers(&mut self, link: &mut Link) {
        while let Some(current) = self.current.as_ref().filter(|current| self.needs_another_worker(current, link)) {
            link.records[self.index].starts += 1;
            if let Err(failure) = self.start_worker(current.clone(), false, link) {
                return self.on_failed_start(failure, link);
            }
        }
    }

    pub(super) fn start_worker(
        &mut self,
        version: Arc<Version>,
        is_trial: bool,
        link: &mut Link,
    ) -> Result<(), Failure> {
        let id = WorkerId { module: self.index, number: link.next_worker_number() };
        let home = self.home.as_deref().filter(|_| !is_trial);
        self.workers.push(Worker::start(id, version, &self.setup, home, is_trial, link)?);
        Ok(())
    }

    pub(super) fn suggest_mode(&self, now: Instant) {
        let is_blocked = self.queue.front().is_some_and(|call| now - call.arrived >= LONG_WAIT)
            && self.workers.iter().filter_map(Worker::oldest_call).any(|began| now - began >= LONG_WAIT);
        if is_blocked && self.config.mode == Mode::Serial {
            let (name, fix) = (&self.config.name, explain::more_room(&self.config));
            self.setup.log.once.warn(&format!("a long call is blocking the other calls of module \"{name}\"; {fix}"));
        }
    }

    fn needs_another_worker(&self, current: &Arc<Version>, link: &mut Link) -> bool {
        let wanted = self.queue.len().max(self.wants_manifest.into());
        if wanted == 0 {
            return false;
        }
        if self.is_backing_off() {
            link.wake_at(self.backoff.as_ref().map(|backoff| backoff.until));
            return false;
        }
        let mut workers = self.workers.iter().filter(|worker| !worker.is_trial);
        if self.config.mode.has_one_instance() {
            // The old instance must be gone, not just closing, before another has its /home.
            return workers.next().is_none();
        }
        let ours = workers.filter(|worker| worker.runs(current));
        // One instance finds out whether the version starts at all, and what its manifest is.
        let is_proven = self.backoff.is_none() && current.description.get().is_some();
        let starting = ours.clone().filter(|worker| worker.is_starting()).count();
        ours.count() < self.config.instances && starting < if is_proven { wanted } else { 1 }
    }
}

/// Whether a call should wait for the new version rather than go to an old `shared` instance.
fn should_wait_for_drain(call: &Call, old: &Worker, swapped: Instant, link: &mut Link) -> bool {
    let Some(began) = old.oldest_call() else {
        return true;
    };
    let patience = if began < swapped { DRAIN_PATIENCE } else { LATE_DRAIN_PATIENCE };
    // No call spends more than half of its time on a swap.
    let half_time = call.deadline.at().map(|expiry| call.arrived + expiry.saturating_duration_since(call.arrived) / 2);
    let until = half_time.into_iter().fold(began + patience, Instant::min);
    let should_wait = Instant::now() < until;
    link.wake_at(should_wait.then_some(until));
    should_wait
}
