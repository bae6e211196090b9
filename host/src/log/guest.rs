//! What guests print: prefixed with the module's name, and rate-limited.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::{GUEST_TARGET, Once, clean_start, masker, printable};
use crate::grants::MaskStream;

const MAX_LINE_BYTES: usize = 4096;
const BURST_BYTES: f64 = (256 << 10) as f64;
const BYTES_PER_SECOND: f64 = (32 << 10) as f64;
/// Charged for each line on top of its text, so that short lines are limited too.
const LINE_COST_BYTES: usize = 64;
/// How many lines are kept to explain a crash.
const LAST_LINES: usize = 3;

/// One module's share of the log, whichever instances write to it.
pub struct GuestLog {
    name: String,
    allowance: Mutex<Allowance>,
    /// For what the host has to say about the module, such as refusals.
    pub once: Once,
}

struct Allowance {
    bytes: f64,
    updated: Instant,
    suppressed: usize,
}

/// One stream of one instance, which arrives in pieces of any size.
pub struct GuestStream {
    log: Arc<GuestLog>,
    mask: MaskStream,
    line: Vec<u8>,
    tail: VecDeque<Vec<u8>>,
    /// The start of the latest panic message, which a long stack dump may follow.
    panic: Vec<Vec<u8>>,
}

/// What a guest printed last, masked and printable.
#[derive(Debug, Default)]
pub struct LastWords {
    pub text: String,
    pub is_panic: bool,
}

impl GuestLog {
    pub fn new(name: &str) -> Arc<Self> {
        let allowance = Allowance { bytes: BURST_BYTES, updated: Instant::now(), suppressed: 0 };
        Arc::new(Self { name: name.into(), allowance: allowance.into(), once: Once::default() })
    }

    /// Logs a whole line of a guest's stdout that the host had no use for.
    pub fn stray(&self, why: &str, line: &[u8]) {
        if self.admit(line.len().min(MAX_LINE_BYTES)) {
            tracing::info!(target: GUEST_TARGET, "[{}] {why}: {}", self.name, clean_start(line, MAX_LINE_BYTES));
        }
    }

    fn admit(&self, length: usize) -> bool {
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

impl GuestStream {
    pub fn new(log: Arc<GuestLog>) -> Self {
        Self { log, mask: MaskStream::default(), line: Vec::new(), tail: VecDeque::new(), panic: Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        // Masking comes first, as cutting into lines could cut a secret.
        let masked = self.mask.feed(&masker(), bytes);
        self.split(&masked);
    }

    pub fn finish(&mut self) -> LastWords {
        let masked = self.mask.finish(&masker());
        self.split(&masked);
        self.end_line();
        let is_panic = !self.panic.is_empty();
        let lines = if is_panic { &self.panic[..] } else { self.tail.make_contiguous() };
        LastWords { text: printable(lines.join(&b" | "[..])), is_panic }
    }

    /// Forgets the lines so far, as they belong to a call that has ended.
    pub fn forget_tail(&mut self) {
        self.tail.clear();
        self.panic.clear();
    }

    fn split(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let room = MAX_LINE_BYTES - self.line.len();
            self.line.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let mut line = mem::take(&mut self.line);
        line.truncate(line.trim_ascii_end().len());
        if line.is_empty() {
            return;
        }
        if self.log.admit(line.len()) {
            tracing::info!(target: GUEST_TARGET, "[{}] {}", self.log.name, printable(&line));
        }
        if begins_panic(&line) {
            self.panic = vec![line.clone()];
        } else if (1..LAST_LINES).contains(&self.panic.len()) {
            self.panic.push(line.clone());
        }
        if self.tail.len() == LAST_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }
}

/// How Go and Rust announce one.
fn begins_panic(line: &[u8]) -> bool {
    line.starts_with(b"panic: ")
        || line.starts_with(b"fatal error: ")
        || (line.starts_with(b"thread '") && memchr::memmem::find(line, b" panicked at ").is_some())
}
