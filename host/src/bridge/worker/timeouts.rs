//! What happens to a worker as time passes.

use std::time::{Duration, Instant};

use super::{Overdue, Phase, Worker};
use crate::bridge::explain::{self, Stage};
use crate::bridge::link::Link;

/// How long a guest has to unwind after a deadline, and so keep its state.
const GRACE: Duration = Duration::from_secs(2);
/// A long-lived guest that never answers some calls must not make the host remember them all.
const MAX_OVERDUE: usize = 1024;

impl Worker {
    /// `queue_expiry` is when the first waiting call runs out of time.
    pub fn check_time(&mut self, now: Instant, queue_expiry: Option<Instant>, link: &mut Link) {
        match self.phase {
            Phase::Starting(_) if now >= self.started + self.start_limit() => {
                self.stop(Some(explain::never_started(&self.setup.config, self.start_limit())));
            }
            Phase::Starting(_) => link.wake_at(self.started + self.start_limit()),
            Phase::Closing(until) if now >= until => self.stop(None),
            Phase::Closing(until) => link.wake_at(until),
            Phase::Serving => {
                self.expire_calls(now, link);
                self.check_grace(now, queue_expiry, link);
            }
            Phase::Stopped(_) => self.expire_calls(now, link),
        }
    }

    /// The grace is cut short so that a waiting call keeps half of the time it had left.
    pub fn grace_end(&self, queue_expiry: Option<Instant>) -> Option<Instant> {
        let since = self.overdue.last()?.since;
        Some(since + queue_expiry.map_or(GRACE, |expiry| GRACE.min(expiry.saturating_duration_since(since) / 2)))
    }

    fn expire_calls(&mut self, now: Instant, link: &mut Link) {
        let mut expired = Vec::new();
        for (&id, running) in &mut self.calls {
            running.permit.last_traffic().into_iter().for_each(|at| running.call.deadline.renew(at));
            match running.call.deadline.passed(now) {
                Some(limit) => expired.push((id, limit, running.invoke_id.clone(), running.stdin_offset)),
                None => link.wake_at(running.call.deadline.at()),
            }
        }
        for (id, limit, invoke_id, stdin_offset) in expired {
            let stage = match self.instance.has_read_past(stdin_offset) {
                true => Stage::Running { printed_strays: self.printed_strays },
                false => Stage::Unread,
            };
            if let Some(call) = self.release(id, link) {
                link.fail(call, explain::timeout(&self.setup.config, limit, stage));
            }
            self.overdue.push(Overdue { id, invoke_id, since: now });
        }
        self.overdue.drain(..self.overdue.len().saturating_sub(MAX_OVERDUE));
    }

    fn check_grace(&mut self, now: Instant, queue_expiry: Option<Instant>, link: &mut Link) {
        // A call that the guest has not read can move to another instance, so it counts as waiting.
        let (held, unread): (Vec<_>, Vec<_>) =
            self.calls.values().partition(|running| self.instance.has_read_past(running.stdin_offset));
        let waiting = unread.iter().filter_map(|running| running.call.deadline.at()).chain(queue_expiry).min();
        match self.grace_end(waiting) {
            Some(end) if now < end => link.wake_at(end),
            Some(_) if held.is_empty() => {
                tracing::warn!(
                    "an instance of module \"{}\" did not unwind after a deadline, and is dropped",
                    self.name()
                );
                self.stop(None);
            }
            _ => {}
        }
    }
}
