//! One worker as the scheduler sees it: its phase, the calls that it holds, and when it runs out of time.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::messages::{Condition, Farewell, Status, StopReason, Timing};
use super::queue::Job;
use crate::bridge::explain::Limit;
use crate::bridge::ids::Turn;
use crate::config::{Mode, ModuleConfig};
use crate::grants::ChosenFolders;

/// How long a new instance has for its handshake, unless the config's `timeout` is longer.
const START_LIMIT: Duration = Duration::from_secs(10);
/// How long a guest has to unwind after a deadline, and so keep its state.
const GRACE: Duration = Duration::from_secs(2);
/// How long a guest has to save its state and exit once its stdin is closed.
const EXIT_GRACE: Duration = Duration::from_millis(500);
/// During a swap in `shared` mode new calls wait for the old instance to run empty,
/// unless it holds a call older than this: a long job must not block the module.
const DRAIN_PATIENCE: Duration = Duration::from_secs(2);
/// The same for the calls that it took meanwhile. Were it as short, steady load would put the swap off for ever.
const LATE_DRAIN_PATIENCE: Duration = Duration::from_secs(30);
/// Further calls wait in the queue, where they can expire without being run.
const MAX_UNREAD_BYTES: usize = 16 << 20;
/// A long-lived guest that never answers some calls must not make the host remember them all.
const MAX_OVERDUE: usize = 1024;

pub struct Seat<Call> {
    number: u64,
    mode: Mode,
    folders: ChosenFolders,
    phase: Phase,
    /// Since when a new instance would serve better.
    outdated: Option<Instant>,
    /// Each with when it began.
    calls: BTreeMap<Turn, (Job<Call>, Instant)>,
    /// Calls that were failed at their deadline, and that the guest may still be working on.
    overdue: BTreeMap<Turn, Instant>,
    given: Turn,
    read: Turn,
    unread_bytes: usize,
    /// When it last became ready or gave up a call.
    last_busy: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting { until: Instant },
    Serving,
    Closing { until: Instant },
    Stopped { is_dismissed: bool },
}

pub fn start_limit(config: &ModuleConfig) -> Duration {
    config.timeout.unwrap_or_default().max(START_LIMIT)
}

impl<Call> Seat<Call> {
    pub fn new(number: u64, config: &ModuleConfig, folders: ChosenFolders, now: Instant) -> Self {
        Self {
            number,
            mode: config.mode,
            folders,
            phase: Phase::Starting { until: now + start_limit(config) },
            outdated: None,
            calls: BTreeMap::new(),
            overdue: BTreeMap::new(),
            given: 0,
            read: 0,
            unread_bytes: 0,
            last_busy: now,
        }
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn folders(&self) -> &ChosenFolders {
        &self.folders
    }

    /// When it was started, if it has yet to finish its handshake.
    pub fn starting_since(&self) -> Option<Instant> {
        matches!(self.phase, Phase::Starting { .. }).then_some(self.last_busy)
    }

    pub fn is_serving(&self) -> bool {
        self.phase == Phase::Serving
    }

    pub fn is_current(&self) -> bool {
        self.outdated.is_none()
    }

    pub fn has_read_a_call(&self) -> bool {
        self.read > 0
    }

    pub fn was_used(&self) -> bool {
        self.given > 0
    }

    pub fn live_calls(&self) -> usize {
        self.calls.len()
    }

    pub fn job(&self, turn: Turn) -> Option<&Job<Call>> {
        self.calls.get(&turn).map(|(job, _)| job)
    }

    pub fn timing(&self, turn: Turn) -> Option<Timing> {
        self.calls.get(&turn).map(|(job, began)| Timing { arrived: job.arrived, began: *began })
    }

    pub fn oldest_call(&self) -> Option<Instant> {
        self.calls.values().next().map(|(_, began)| *began)
    }

    /// Since when it has been ready with nothing to do.
    pub fn idle_since(&self) -> Option<Instant> {
        (self.is_serving() && self.calls.is_empty() && self.overdue.is_empty()).then_some(self.last_busy)
    }

    pub fn accepts_a_call(&self) -> bool {
        match self.mode {
            Mode::Shared => self.is_serving() && self.unread_bytes < MAX_UNREAD_BYTES,
            Mode::Serial | Mode::Pool => self.idle_since().is_some(),
            Mode::Fresh => self.is_serving() && !self.was_used(),
        }
    }

    /// Whether it has done all that it will do.
    pub fn is_spent(&self) -> bool {
        match self.outdated {
            Some(_) => self.calls.is_empty(),
            None => self.mode == Mode::Fresh && self.was_used() && self.idle_since().is_some(),
        }
    }

    /// Until when `next` should wait for this seat's successor rather than run here.
    pub fn drain_end(&self, next: &Job<Call>) -> Option<Instant> {
        let (outdated, began) = self.outdated.zip(self.oldest_call())?;
        let patience = if began < outdated { DRAIN_PATIENCE } else { LATE_DRAIN_PATIENCE };
        // No call spends more than half of its time on a swap.
        let half_time = next.expiry().map(|expiry| next.arrived + expiry.saturating_duration_since(next.arrived) / 2);
        Some(half_time.into_iter().fold(began + patience, Instant::min))
    }

    /// When it is to be stopped, as things stand. `queue_expiry` is when the first waiting call runs out of time.
    pub fn stop_due(&self, queue_expiry: Option<Instant>) -> Option<(Instant, StopReason)> {
        match self.phase {
            Phase::Starting { until } => Some((until, StopReason::StartLimit)),
            Phase::Closing { until } => Some((until, StopReason::ExitGrace)),
            Phase::Serving => self.grace_end(queue_expiry).map(|end| (end, StopReason::Grace)),
            Phase::Stopped { .. } => None,
        }
    }

    pub fn earliest_expiry(&self) -> Option<Instant> {
        self.calls.values().filter_map(|(job, _)| job.expiry()).min()
    }

    /// The grace is cut short so that a waiting call keeps half of the time it had left.
    fn grace_end(&self, queue_expiry: Option<Instant>) -> Option<Instant> {
        let holds_a_live_call = || self.calls.keys().next().is_some_and(|&turn| turn <= self.read);
        if self.overdue.is_empty() || holds_a_live_call() {
            return None;
        }
        let since = *self.overdue.values().max()?;
        // Its calls are all unread and can move to another instance, so they count as waiting.
        let waiting = self.earliest_expiry().into_iter().chain(queue_expiry).min();
        Some(since + waiting.map_or(GRACE, |expiry| GRACE.min(expiry.saturating_duration_since(since) / 2)))
    }

    pub fn on_ready(&mut self, now: Instant) {
        if self.starting_since().is_some() {
            (self.phase, self.last_busy) = (Phase::Serving, now);
        }
    }

    pub fn on_status(&mut self, status: Status) {
        (self.read, self.unread_bytes) = (status.read, status.unread_bytes);
        if status.condition == Condition::Stopped && matches!(self.phase, Phase::Starting { .. } | Phase::Serving) {
            self.phase = Phase::Stopped { is_dismissed: false };
        }
    }

    /// The guest stood still with the host, so that time is not held against it.
    pub fn on_stall(&mut self, stall: Duration, now: Instant) {
        if let Phase::Starting { until } | Phase::Closing { until } = &mut self.phase {
            *until += stall;
        }
        self.overdue.values_mut().for_each(|since| *since = now.min(*since + stall));
    }

    pub fn outdate(&mut self, now: Instant) {
        self.outdated = Some(now);
    }

    pub fn give(&mut self, job: Job<Call>, now: Instant) -> Turn {
        self.given += 1;
        self.unread_bytes += job.bytes;
        self.calls.insert(self.given, (job, now));
        self.given
    }

    pub fn renew(&mut self, turn: Turn, at: Instant) {
        self.calls.get_mut(&turn).into_iter().for_each(|(job, _)| job.deadline.renew(at));
    }

    /// `None` for an answer that is late.
    pub fn take(&mut self, turn: Turn, now: Instant) -> Option<Job<Call>> {
        self.last_busy = now;
        self.overdue.remove(&turn);
        self.calls.remove(&turn).map(|(job, _)| job)
    }

    pub fn take_all(&mut self) -> impl DoubleEndedIterator<Item = (Turn, Job<Call>)> + use<Call> {
        std::mem::take(&mut self.calls).into_iter().map(|(turn, (job, _))| (turn, job))
    }

    pub fn take_expired(&mut self, now: Instant) -> Vec<(Turn, Timing, Job<Call>, Limit)> {
        let passed = self.calls.iter().filter_map(|(&turn, (job, _))| Some((turn, job.deadline.passed(now)?)));
        let passed = Vec::from_iter(passed);
        self.overdue.extend(passed.iter().map(|&(turn, _)| (turn, now)));
        passed
            .into_iter()
            .filter_map(|(turn, limit)| Some((turn, self.timing(turn)?, self.calls.remove(&turn)?.0, limit)))
            .collect()
    }

    /// Gives up on the oldest overdue call, if there are too many.
    pub fn forget_one(&mut self) -> Option<Turn> {
        (self.overdue.len() > MAX_OVERDUE).then(|| self.overdue.pop_first())?.map(|(turn, _)| turn)
    }

    pub fn has_read(&self, turn: Turn) -> bool {
        turn <= self.read
    }

    /// Gives when it must have exited, unless it is on its way out already.
    pub fn close(&mut self, now: Instant) -> Option<Instant> {
        let until = now + EXIT_GRACE;
        matches!(self.phase, Phase::Starting { .. } | Phase::Serving).then(|| self.phase = Phase::Closing { until })?;
        Some(until)
    }

    pub fn stop(&mut self, reason: StopReason) {
        self.phase = Phase::Stopped { is_dismissed: reason != StopReason::StartLimit };
    }

    /// What its end means. `is_awaited` says that calls are queued.
    pub fn farewell(&self, is_awaited: bool) -> Farewell {
        match self.phase {
            Phase::Closing { .. } | Phase::Stopped { is_dismissed: true } => Farewell::Dismissed,
            _ if self.has_read_a_call() => Farewell::Unexpected,
            Phase::Serving if !is_awaited && !self.was_used() => Farewell::Unexpected,
            _ if self.is_current() => Farewell::FailedStart,
            _ => Farewell::Dismissed,
        }
    }
}
