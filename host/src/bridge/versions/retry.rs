//! When a file that failed for what may be a passing cause is tried again.

use std::time::{Duration, Instant};

const FIRST_WAIT: Duration = Duration::from_secs(1);
const WAIT_GROWTH: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(600);
/// Later tries wait for a call as well, so that an idle host stays asleep.
const TIMED_TRIES: u32 = 3;

#[derive(Clone, Copy)]
pub struct Retry {
    failures: u32,
    at: Instant,
}

impl Retry {
    pub fn after(earlier: Option<Self>, now: Instant) -> Self {
        let failures = earlier.map_or(0, |earlier| earlier.failures);
        let wait = FIRST_WAIT.saturating_mul(WAIT_GROWTH.saturating_pow(failures)).min(LONGEST_WAIT);
        Self { failures: failures.saturating_add(1), at: now + wait }
    }

    pub fn is_due(self, now: Instant) -> bool {
        self.at <= now
    }

    pub fn alarm(self) -> Option<Instant> {
        (self.failures <= TIMED_TRIES).then_some(self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_tries_wake_the_host_and_later_ones_never_end() {
        let now = Instant::now();
        let retries = std::iter::successors(Some(Retry::after(None, now)), |&last| Some(Retry::after(Some(last), now)));
        let seen = Vec::from_iter(retries.take(100).map(|retry| ((retry.at - now).as_secs(), retry.alarm().is_some())));
        assert_eq!(seen[..6], [(1, true), (4, true), (16, true), (64, false), (256, false), (600, false)]);
        assert_eq!(seen[99], (600, false));
    }
}
