//! When the session must next look at the time.

use std::time::{Duration, Instant};

/// The alarm is never cancelled, which would cost every call a system call. Ringing
/// this soon at the latest, it is spent a moment after the host falls idle.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);
/// An alarm that rings this late shows that the host stood still, as on a frozen machine.
const STALL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Alarm(Option<Instant>);

impl Alarm {
    pub fn at(&self) -> Option<Instant> {
        self.0
    }

    /// Has it ring at `due` or sooner.
    pub fn advance(&mut self, due: Option<Instant>, now: Instant) {
        if let Some(due) = due.filter(|&due| self.0.is_none_or(|at| due < at)) {
            self.0 = Some(due.clamp(now, now + LONGEST_SLEEP));
        }
    }

    pub fn ring_soon(&mut self, now: Instant) {
        self.advance(Some(now + LONGEST_SLEEP), now);
    }

    /// Clears it, and gives for how long the host stood still, if it did.
    pub fn ring(&mut self, now: Instant) -> Option<Duration> {
        self.0.take().map(|at| now.saturating_duration_since(at)).filter(|&late| late >= STALL)
    }
}
