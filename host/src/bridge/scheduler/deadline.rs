//! When a call has run out of time.

use std::time::{Duration, Instant};

use crate::bridge::explain::Limit;

/// For a tool with no `timeout`: the longest that Anna waits for a synchronous call.
const DEFAULT_SILENCE: Duration = Duration::from_secs(90);
/// The longest that Anna lets a job run.
const LONGEST_JOB: Duration = Duration::from_secs(24 * 3600);
/// The answer must reach Anna before its own timeout, which kills the whole process.
const MARGIN: Duration = Duration::from_millis(250);
/// A short deadline gives up no more than one part in this many to the margin.
const MARGIN_SHARE: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    annas: Option<Instant>,
    /// The host's own clocks stand still while a module compiles.
    clocks: Option<Clocks>,
}

#[derive(Clone, Copy, Debug)]
struct Clocks {
    began: Instant,
    heard: Instant,
    silence: Duration,
    ceiling: Option<Duration>,
}

impl Deadline {
    /// `time_left` is what Anna allows, if it says.
    pub fn new(time_left: Option<Duration>, now: Instant) -> Self {
        let annas = time_left.map(|left| now + left.min(LONGEST_JOB) - MARGIN.min(left / MARGIN_SHARE));
        Self { annas, clocks: None }
    }

    /// Starts the host's clocks, or corrects their limits if they run already.
    pub fn set_limits(&mut self, tool_timeout: Option<Duration>, ceiling: Option<Duration>, now: Instant) {
        let (began, heard) = self.clocks.map_or((now, now), |clocks| (clocks.began, clocks.heard));
        let silence = tool_timeout.unwrap_or(DEFAULT_SILENCE).min(LONGEST_JOB);
        self.clocks = Some(Clocks { began, heard, silence, ceiling });
    }

    /// Notes a sign of life. Anna's local host sends no deadline even for a long job.
    pub fn renew(&mut self, at: Instant) {
        if let Some(clocks) = &mut self.clocks {
            clocks.heard = clocks.heard.max(at);
        }
    }

    pub fn expiry(&self) -> Option<(Instant, Limit)> {
        let annas = self.annas.map(|at| (at, Limit::Annas));
        let Some(Clocks { began, heard, silence, ceiling }) = self.clocks else {
            return annas;
        };
        let limits = [
            annas.or(Some((heard + silence, Limit::Silence(silence)))),
            ceiling.map(|ceiling| (began + ceiling, Limit::Ceiling(ceiling))),
            Some((began + LONGEST_JOB, Limit::LongestJob)),
        ];
        limits.into_iter().flatten().min_by_key(|(at, _)| *at)
    }

    pub fn at(&self) -> Option<Instant> {
        self.expiry().map(|(at, _)| at)
    }

    pub fn passed(&self, now: Instant) -> Option<Limit> {
        self.expiry().filter(|(at, _)| *at <= now).map(|(_, limit)| limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn signs_of_life_renew_silence_but_not_past_a_day_or_the_ceiling() {
        let now = Instant::now();
        let mut deadline = Deadline::new(None, now);
        assert_eq!(deadline.expiry(), None);
        deadline.set_limits(None, None, now);
        assert_eq!(deadline.at(), Some(now + 90 * SECOND));
        deadline.renew(now + 80 * SECOND);
        assert_eq!(deadline.at(), Some(now + 170 * SECOND));
        deadline.renew(now + LONGEST_JOB - SECOND);
        assert_eq!(deadline.expiry(), Some((now + LONGEST_JOB, Limit::LongestJob)));
        deadline.set_limits(None, Some(100 * SECOND), now + SECOND);
        assert_eq!(deadline.expiry(), Some((now + 100 * SECOND, Limit::Ceiling(100 * SECOND))));
    }

    #[test]
    fn annas_deadline_replaces_the_tools_timeout_and_comes_early() {
        let now = Instant::now();
        let mut deadline = Deadline::new(Some(60 * SECOND), now);
        deadline.set_limits(Some(SECOND), None, now);
        assert_eq!(deadline.passed(now + 59 * SECOND), None);
        assert_eq!(deadline.passed(now + 60 * SECOND - MARGIN), Some(Limit::Annas));
    }
}
