//! The wait before a module that keeps failing to start is started again.

use std::time::{Duration, Instant};

use crate::bridge::explain;
use crate::protocol::Failure;

/// The wait after a second failed start in a row. It doubles with each further one.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub enum Backoff {
    /// The last start went well, or there has been none.
    #[default]
    Clear,
    Failing {
        failures: u32,
        until: Instant,
        cause: Failure,
    },
}

impl Backoff {
    pub fn note_failure(&mut self, cause: Failure, now: Instant) {
        let earlier = if let Self::Failing { failures, .. } = self { *failures } else { 0 };
        // One failure may be chance, so the next call may try again at once.
        let doublings = earlier.checked_sub(1);
        let wait = doublings.map_or(Duration::ZERO, |count| FIRST_WAIT.saturating_mul(2_u32.saturating_pow(count)));
        *self = Self::Failing { failures: earlier.saturating_add(1), until: now + wait.min(LONGEST_WAIT), cause };
    }

    /// Why the last start failed, if it did.
    pub fn cause(&self) -> Option<&Failure> {
        match self {
            Self::Clear => None,
            Self::Failing { cause, .. } => Some(cause),
        }
    }

    /// When the wait ends, if that is still to come.
    pub fn end(&self, now: Instant) -> Option<Instant> {
        match self {
            Self::Failing { until, .. } if now < *until => Some(*until),
            _ => None,
        }
    }

    /// What a call is told during the wait.
    pub fn refusal(&self, module: &str, now: Instant) -> Option<Failure> {
        match self {
            Self::Failing { failures, until, cause } if now < *until => {
                Some(explain::failing_to_start(module, *failures, cause))
            }
            _ => None,
        }
    }
}
