//! Which timeouts say something of a version, and not of its load.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::bridge::scheduler::Timing;

#[derive(Default)]
pub struct Timeouts {
    /// For each tool, the longest that any version has taken to answer.
    slowest: BTreeMap<String, Duration>,
    last_counted: Option<Instant>,
}

impl Timeouts {
    pub fn on_answer(&mut self, tool: String, timing: Timing, now: Instant) {
        let slowest = self.slowest.entry(tool).or_default();
        *slowest = (now - timing.began).max(*slowest);
    }

    /// Calls that ran side by side count once, and one that the queue left too little time does not.
    pub fn counts(&mut self, tool: &str, Timing { arrived, began }: Timing, now: Instant) -> bool {
        let (waited, ran) = (began - arrived, now - began);
        let had_time = ran >= waited || self.slowest.get(tool).is_none_or(|&slowest| ran > slowest * 2);
        let counts = had_time && self.last_counted.is_none_or(|last| began >= last);
        self.last_counted = counts.then_some(now).or(self.last_counted);
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_counts_if_it_had_time_and_began_after_the_last_that_did() {
        let (epoch, mut timeouts) = (Instant::now(), Timeouts::default());
        let at = |millis| epoch + Duration::from_millis(millis);
        timeouts.on_answer("a".into(), Timing { arrived: at(0), began: at(0) }, at(200));
        let calls = [
            ((0, 1400, 1500), false),
            ((0, 1000, 1500), true),
            ((1400, 1400, 2900), false),
            ((3000, 3100, 3300), true),
        ];
        for ((arrived, began, now), counts) in calls {
            assert_eq!(
                timeouts.counts("a", Timing { arrived: at(arrived), began: at(began) }, at(now)),
                counts,
                "{now}"
            );
        }
    }
}
