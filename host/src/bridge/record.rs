//! One module's history, for `health`.

use super::purpose::Purpose;
use crate::log;
use crate::protocol::Failure;

pub struct Record {
    totals: Totals,
    last_error: Option<String>,
    /// A command shows its errors itself.
    is_logged: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub calls: u64,
    pub failures: u64,
    pub starts: u64,
    pub swaps: u64,
}

impl Record {
    pub fn new(purpose: Purpose) -> Self {
        Self { totals: Totals::default(), last_error: None, is_logged: purpose == Purpose::Serve }
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    pub fn last_error(&self) -> Option<&str> {
        self.last_error.as_deref()
    }

    pub fn note_call(&mut self) {
        self.totals.calls += 1;
    }

    pub fn note_start(&mut self) {
        self.totals.starts += 1;
    }

    pub fn note_swap(&mut self) {
        self.totals.swaps += 1;
        self.last_error = None;
    }

    pub fn note_failure(&mut self, failure: &Failure) {
        self.totals.failures += 1;
        self.note_error(&failure.message);
    }

    /// Logs the module's trouble, unless it is the same as its last.
    pub fn note_error(&mut self, message: &str) {
        let message = log::clean(message);
        if self.is_logged && self.last_error.as_ref() != Some(&message) {
            tracing::warn!("{message}");
        }
        self.last_error = Some(message);
    }
}
