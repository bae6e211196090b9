//! A module's share of the log: prefixed with its name, and rate-limited.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::{GUEST_TARGET, Once, clean_start};

pub(super) const MAX_LINE_BYTES: usize = 4096;
const BURST_BYTES: f64 = (256 << 10) as f64;
const BYTES_PER_SECOND: f64 = (32 << 10) as f64;
/// Charged for each line on top of its text, so that short lines are limited too.
const LINE_COST_BYTES: usize = 64;

/// One module's share of the log, whichever instances write to it.
pub struct GuestLog {
    pub name: String,
    allowance: Mutex<Allowance>,
    /// For what the host has to say about the module, such as refusals.
    pub once: Once,
    /// Apart, as a program that searches many paths would use up the other.
    pub(super) once_for_files: Once,
}

struct Allowance {
    bytes: f64,
    updated: Instant,
    suppressed: usize,
}

impl GuestLog {
    pub fn new(name: &str) -> Arc<Self> {
        let allowance = Allowance { bytes: BURST_BYTES, updated: Instant::now(), suppressed: 0 };
        Arc::new(Self {
            name: name.into(),
            allowance: allowance.into(),
            once: Once::default(),
            once_for_files: Once::default(),
        })
    }

    /// Logs a whole line of a guest's stdout that the host had no use for.
    pub fn stray(&self, why: &str, line: &[u8]) {
        if self.admit(line.len().min(MAX_LINE_BYTES)) {
            tracing::info!(target: GUEST_TARGET, "[{}] {why}: {}", self.name, clean_start(line, MAX_LINE_BYTES));
        }
    }

    pub(super) fn admit(&self, length: usize) -> bool {
        let mut allowance = crate::lock(&self.allowance);
        let elapsed = mem::replace(&mut allowance.updated, Instant::now()).elapsed();
        allowance.bytes = BURST_BYTES.min(allowance.bytes + elapsed.as_secs_f64() * BYTES_PER_SECOND);
        let cost = (length + LINE_COST_BYTES) as f64;
        // After a pause a second's worth must build up, or every line would come with a notice.
        let needed = if allowance.suppressed > 0 { BYTES_PER_SECOND } else { cost };
        if allowance.bytes < needed {
            allowance.suppressed += 1;
            if allowance.suppressed == 1 {
                tracing::warn!("module \"{}\" is printing too fast; its lines are suppressed for now", self.name);
            }
            return false;
        }
        if let count @ 1.. = mem::take(&mut allowance.suppressed) {
            tracing::warn!("{count} lines from module \"{}\" were suppressed", self.name);
        }
        allowance.bytes -= cost;
        true
    }
}
