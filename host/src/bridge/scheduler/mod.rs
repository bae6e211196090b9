//! When a module's calls run, where, and for how long: queue, deadlines, grace, backoff and hand-over.
//!
//! This is a state machine with no I/O and no clock. Facts go into `handle_*`, and what
//! follows from them comes out of [`Scheduler::poll_action`] and [`Scheduler::alarm`].

mod agenda;
mod backoff;
mod deadline;
mod messages;
mod queue;
mod seat;
mod seats;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use agenda::Agenda;
use backoff::Backoff;
pub use messages::{Action, Condition, Farewell, Remains, Status, StopReason, Timing};
use queue::MAX_HELD_BYTES;
pub use queue::{Job, Queue};
use seat::Seat;
pub use seat::start_limit;
use seats::{Next, Seats};

use super::explain::{self, Stage};
use super::ids::Turn;
use crate::config::{Mode, ModuleConfig};
use crate::grants::ChosenFolders;
use crate::protocol::{Failure, Manifest};

/// A call that waits this long in `serial` mode earns the log a hint.
const LONG_WAIT: Duration = Duration::from_secs(2);

pub struct Scheduler<Call, Version> {
    config: Arc<ModuleConfig>,
    code: Code<Version>,
    /// A worker is to be started even with no call, as someone awaits its answer to `describe`.
    seeks_manifest: bool,
    queue: Queue<Call>,
    seats: Seats<Call>,
    running_weight: usize,
    backoff: Backoff,
    agenda: Agenda<Call, Version>,
}

/// What new workers run.
enum Code<Version> {
    Awaited,
    Undescribed(Version),
    /// With no manifest if its answer held none.
    Described(Version, Option<Arc<Manifest>>),
}

/// Questions.
impl<Call, Version: Clone> Scheduler<Call, Version> {
    pub fn new(config: Arc<ModuleConfig>) -> Self {
        Self {
            config,
            code: Code::Awaited,
            seeks_manifest: false,
            queue: Queue::default(),
            seats: Seats::default(),
            running_weight: 0,
            backoff: Backoff::Clear,
            agenda: Agenda::default(),
        }
    }

    pub fn version(&self) -> Option<&Version> {
        match &self.code {
            Code::Awaited => None,
            Code::Undescribed(version) | Code::Described(version, _) => Some(version),
        }
    }

    /// The version, while its description is awaited.
    pub fn undescribed(&self) -> Option<&Version> {
        if let Code::Undescribed(version) = &self.code { Some(version) } else { None }
    }

    pub fn seeks_manifest(&self) -> bool {
        self.seeks_manifest
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn running(&self) -> usize {
        self.seats.iter().map(Seat::live_calls).sum()
    }

    pub fn call(&self, worker: u64, turn: Turn) -> Option<&Call> {
        self.seats.get(worker)?.job(turn).map(|job| &job.call)
    }

    pub fn timing(&self, worker: u64, turn: Turn) -> Option<Timing> {
        self.seats.get(worker)?.timing(turn)
    }

    /// The worker whose status decides where a new call goes.
    pub fn next_in_line(&self, folders: &ChosenFolders) -> Option<u64> {
        self.seats.free(folders).find(|seat| seat.is_current()).map(Seat::number)
    }

    /// When the worker that is to give the manifest was started.
    pub fn starting_since(&self) -> Option<Instant> {
        self.seats.iter().filter_map(Seat::starting_since).min()
    }

    /// Why no worker serves, if the last start failed.
    pub fn failed_start(&self) -> Option<&Failure> {
        self.backoff.cause().filter(|_| !self.seats.any_serves())
    }

    /// When [`Self::handle_timeout`] is due. It holds once [`Self::poll_action`] has given `None`.
    pub fn alarm(&self) -> Option<Instant> {
        self.agenda.alarm()
    }
}

/// Facts about the module and its calls.
impl<Call, Version: Clone> Scheduler<Call, Version> {
    /// Workers of earlier versions finish their calls and go.
    pub fn handle_version(&mut self, version: Version, now: Instant) {
        (self.code, self.backoff) = (Code::Undescribed(version), Backoff::Clear);
        self.seats.iter_mut().for_each(|seat| seat.outdate(now));
        self.start_clocks(now);
    }

    /// The version has been described, and so its tools' timeouts are known.
    pub fn handle_description(&mut self, manifest: Option<Arc<Manifest>>, now: Instant) {
        if let Some(version) = self.version() {
            (self.code, self.seeks_manifest) = (Code::Described(version.clone(), manifest), false);
            self.start_clocks(now);
        }
    }

    /// Nothing that waits can be served.
    pub fn handle_unavailable(&mut self, failure: &Failure) {
        self.seeks_manifest = false;
        self.queue.take_all().into_iter().for_each(|job| self.agenda.fail(job, failure.clone()));
    }

    pub fn handle_manifest_wanted(&mut self, now: Instant) {
        self.seeks_manifest |= self.backoff.end(now).is_none() && !matches!(self.code, Code::Described(..));
    }

    pub fn handle_call(&mut self, mut job: Job<Call>, now: Instant) {
        if let Some(refusal) = self.backoff.refusal(&self.config.name, now).filter(|_| !self.seats.any_serves()) {
            return self.agenda.fail(job, refusal);
        }
        self.code.set_limits(&mut job, &self.config, now);
        if let Some(limit) = job.deadline.passed(now) {
            return self.agenda.fail(job, explain::timeout(&self.config, limit, Stage::Late));
        }
        let expiry = job.expiry();
        if let Some(job) = self.queue.push(job, self.running_weight) {
            return self.agenda.fail(job, explain::busy(&self.config, MAX_HELD_BYTES));
        }
        self.agenda.wake_at(expiry);
        self.agenda.wake_at((self.config.mode == Mode::Serial).then(|| now + LONG_WAIT));
        // If it has to wait, it may cut an overdue worker's grace short.
        for seat in self.seats.iter_mut().take_while(|seat| seat.idle_since().is_none()) {
            self.agenda.review(seat, expiry, now);
        }
    }

    /// Gives up every call that runs, each with its worker and turn, and fails those that wait.
    pub fn handle_termination(&mut self, failure: &Failure) -> Vec<(u64, Turn, Call)> {
        self.handle_unavailable(failure);
        self.running_weight = 0;
        let calls_of = |seat: &mut Seat<Call>| {
            let worker = seat.number();
            seat.take_all().map(move |(turn, job)| (worker, turn, job.call))
        };
        self.seats.iter_mut().flat_map(calls_of).collect()
    }

    /// No call is left, and none will come.
    pub fn handle_shutdown(&mut self, now: Instant) {
        self.seeks_manifest = false;
        self.seats.iter_mut().for_each(|seat| self.agenda.close(seat, now));
    }

    fn start_clocks(&mut self, now: Instant) {
        self.queue.iter_mut().for_each(|job| self.code.set_limits(job, &self.config, now));
        self.review_all(now);
    }
}

/// Facts about one worker.
impl<Call, Version: Clone> Scheduler<Call, Version> {
    /// It has finished its handshake.
    pub fn handle_ready(&mut self, worker: u64, now: Instant) {
        self.seats.get_mut(worker).into_iter().for_each(|seat| seat.on_ready(now));
        self.review(worker, now);
    }

    pub fn handle_status(&mut self, worker: u64, status: Status, now: Instant) {
        let Some(seat) = self.seats.get_mut(worker) else {
            return;
        };
        seat.on_status(status);
        if seat.is_current() && seat.has_read_a_call() {
            self.backoff = Backoff::Clear;
        }
        // A new worker is given its call whatever it says, or workers could be replaced without end.
        if status.condition == Condition::Stale && seat.is_current() && (seat.was_used() || self.queue.is_empty()) {
            seat.outdate(now);
            self.review(worker, now);
        }
    }

    /// The call showed a sign of life at this time.
    pub fn handle_life(&mut self, worker: u64, turn: Turn, at: Instant) {
        self.seats.get_mut(worker).into_iter().for_each(|seat| seat.renew(turn, at));
    }

    /// Gives the call to answer, or `None` if it was failed at its deadline.
    pub fn handle_answer(&mut self, worker: u64, turn: Turn, now: Instant) -> Option<Call> {
        let job = self.seats.get_mut(worker)?.take(turn, now);
        self.review(worker, now);
        job.inspect(|job| self.running_weight -= job.weight()).map(|job| job.call)
    }

    /// Its last status says which calls it had read. `cause` is asked only if it failed to start.
    pub fn handle_end(&mut self, worker: u64, cause: impl FnOnce() -> Failure, now: Instant) -> Remains<Call> {
        let Some(mut seat) = self.seats.remove(worker) else {
            return Remains { lost: Vec::new(), farewell: Farewell::Dismissed };
        };
        let (mut lost, farewell, queued) = (Vec::new(), seat.farewell(!self.queue.is_empty()), self.queue.len());
        for (turn, job) in seat.take_all().rev() {
            self.running_weight -= job.weight();
            if seat.has_read(turn) { lost.push(job) } else { self.queue.put_back(job) }
        }
        lost.reverse();
        if self.queue.len() > queued {
            self.review_all(now);
        }
        if farewell == Farewell::FailedStart {
            let cause = cause();
            self.seeks_manifest = false;
            if !self.seats.iter().any(|other| other.is_serving() && other.folders() == seat.folders()) {
                self.fail_those_for(seat.folders(), &cause);
            }
            self.backoff.note_failure(cause, now);
        }
        Remains { lost, farewell }
    }

    /// It ended before it ran, as its folders are refused. That says nothing of the module.
    pub fn handle_refusal(&mut self, worker: u64, failure: &Failure) {
        self.seats.remove(worker).inspect(|seat| self.fail_those_for(seat.folders(), failure));
    }

    fn fail_those_for(&mut self, folders: &ChosenFolders, failure: &Failure) {
        self.queue.take_those_for(folders).into_iter().for_each(|job| self.agenda.fail(job, failure.clone()));
    }

    fn review(&mut self, worker: u64, now: Instant) {
        let Some(seat) = self.seats.get_mut(worker) else {
            return;
        };
        // The search of the queue is spared unless its result matters.
        let queue_expiry = seat.stop_due(None).and_then(|_| self.queue.earliest_expiry());
        self.agenda.review(seat, queue_expiry, now);
        self.agenda.wake_at(self.seats.get(worker).and_then(|seat| self.seats.release_due(seat)));
    }
}

/// The passing of time.
impl<Call, Version: Clone> Scheduler<Call, Version> {
    /// The host stood still for this long, and its guests with it. Calls' deadlines hold all the same.
    pub fn handle_stall(&mut self, stall: Duration, now: Instant) {
        self.seats.iter_mut().for_each(|seat| seat.on_stall(stall, now));
    }

    /// Every worker's status and signs of life must be up to date.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.expire_waiting(now);
        self.expire_running(now);
        let queue_expiry = self.queue.earliest_expiry();
        for seat in self.seats.iter_mut() {
            if seat.is_spent() {
                self.agenda.close(seat, now);
            }
            if let Some((_, reason)) = seat.stop_due(queue_expiry).filter(|(at, _)| *at <= now) {
                seat.stop(reason);
                self.agenda.push(Action::Stop { worker: seat.number(), reason });
            }
        }
        for (worker, _) in Vec::from_iter(self.seats.releases().filter(|(_, at)| *at <= now)) {
            self.seats.get_mut(worker).into_iter().for_each(|seat| self.agenda.close(seat, now));
        }
        if self.blocked_at().is_some_and(|at| at <= now) {
            self.agenda.push(Action::SuggestPool);
        }
        self.review_all(now);
    }

    fn expire_waiting(&mut self, now: Instant) {
        let stage = match self.code {
            Code::Awaited => Stage::Compiling,
            _ if !self.seats.any_serves() && self.starting_since().is_some() => Stage::Starting,
            _ => Stage::Queued,
        };
        for (job, limit) in self.queue.take_expired(now) {
            self.agenda.fail(job, explain::timeout(&self.config, limit, stage));
        }
    }

    fn expire_running(&mut self, now: Instant) {
        for seat in self.seats.iter_mut() {
            let worker = seat.number();
            for (turn, timing, job, limit) in seat.take_expired(now) {
                self.running_weight -= job.weight();
                self.agenda.push(Action::Expire {
                    worker,
                    turn,
                    call: job.call,
                    limit,
                    was_read: seat.has_read(turn),
                    timing,
                });
            }
            while let Some(turn) = seat.forget_one() {
                self.agenda.push(Action::Forget { worker, turn });
            }
        }
    }

    /// From when a long call counts as blocking the others.
    fn blocked_at(&self) -> Option<Instant> {
        let waiting = self.queue.front().filter(|_| self.config.mode == Mode::Serial)?;
        let began = self.seats.iter().find_map(Seat::oldest_call)?;
        Some(began.max(waiting.arrived) + LONG_WAIT)
    }

    /// Looks at every seat, and sets the alarm anew.
    fn review_all(&mut self, now: Instant) {
        let queue_expiry = self.queue.earliest_expiry();
        self.agenda.clear_alarm();
        for seat in self.seats.iter_mut() {
            self.agenda.review(seat, queue_expiry, now);
            self.agenda.wake_at(seat.earliest_expiry());
        }
        self.agenda.wake_at(queue_expiry);
        self.agenda.wake_at(self.seats.releases().map(|(_, at)| at).min());
        self.agenda.wake_at(self.blocked_at().filter(|&at| at > now));
    }
}

/// Decisions.
impl<Call, Version: Clone> Scheduler<Call, Version> {
    /// To be called after every `handle_*`, until it gives `None`.
    pub fn poll_action(&mut self, now: Instant) -> Option<Action<Call, Version>> {
        self.agenda.pop().or_else(|| match self.seats.next(&self.queue) {
            Some(Next::Run { place, worker }) => self.hand_over(place, worker, now),
            Some(Next::Seat(folders)) => self.start_worker(folders, now),
            None if self.seeks_manifest => self.start_worker(ChosenFolders::default(), now),
            None => None,
        })
    }

    fn hand_over(&mut self, place: usize, worker: u64, now: Instant) -> Option<Action<Call, Version>> {
        let seat = self.seats.get_mut(worker)?;
        if let Some(end) = seat.drain_end(self.queue.iter().nth(place)?).filter(|&end| now < end) {
            self.agenda.wake_at(Some(end));
            return None;
        }
        let job = self.queue.remove(place)?;
        self.running_weight += job.weight();
        Some(Action::Run { worker, turn: seat.give(job, now) })
    }

    fn start_worker(&mut self, folders: ChosenFolders, now: Instant) -> Option<Action<Call, Version>> {
        let version = self.version()?.clone();
        if let Some(end) = self.backoff.end(now) {
            self.agenda.wake_at(Some(end));
            return None;
        }
        // One instance finds out whether the version starts at all, and what its manifest is.
        let is_proven = self.backoff.cause().is_none() && matches!(self.code, Code::Described(..));
        if !is_proven && self.seats.any_starts() {
            return None;
        }
        if self.seats.are_full(&self.config) {
            let seat = self.seats.longest_idle(&folders)?;
            seat.outdate(now);
            self.agenda.close(seat, now);
            return self.agenda.pop();
        }
        let seat = self.seats.add(&self.config, folders.clone(), now);
        self.agenda.wake_at(seat.stop_due(None).map(|(at, _)| at));
        Some(Action::Start { worker: seat.number(), version, folders })
    }
}

impl<Version> Code<Version> {
    /// The host's own clocks stand still until there is code to run.
    fn set_limits<Call>(&self, job: &mut Job<Call>, config: &ModuleConfig, now: Instant) {
        let tool_timeout = match self {
            Self::Awaited => return,
            Self::Described(_, Some(manifest)) => manifest.tool(&job.tool).and_then(|tool| tool.timeout),
            _ => None,
        };
        job.deadline.set_limits(tool_timeout, config.timeout, now);
    }
}
