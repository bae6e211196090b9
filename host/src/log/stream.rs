//! What a guest prints to its stderr, and which of it explains a crash.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::guest::MAX_LINE_BYTES;
use super::instance::InstanceLog;
use super::{masker, printable};
use crate::grants::MaskStream;

/// How many lines are kept to explain a crash.
const LAST_LINES: usize = 3;

/// One stream of one instance, which arrives in pieces of any size.
pub struct GuestStream {
    log: Arc<InstanceLog>,
    mask: MaskStream,
    line: Vec<u8>,
    tail: VecDeque<Vec<u8>>,
    /// The start of the latest panic message, which a long stack dump may follow.
    panic: Vec<Vec<u8>>,
    /// Where that dump first names the author's own code, if it is Go's.
    place: Option<String>,
}

/// What a guest printed last, masked and printable.
#[derive(Debug, Default)]
pub struct LastWords {
    pub text: String,
    pub is_panic: bool,
    /// The source line of a Go panic.
    pub place: Option<String>,
}

impl GuestStream {
    pub fn new(log: Arc<InstanceLog>) -> Self {
        Self {
            log,
            mask: MaskStream::default(),
            line: Vec::new(),
            tail: VecDeque::new(),
            panic: Vec::new(),
            place: None,
        }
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
        LastWords { text: printable(lines.join(&b" | "[..])), is_panic, place: self.place.take() }
    }

    /// Forgets the lines so far, as they belong to a call that has ended.
    pub fn forget_tail(&mut self) {
        self.tail.clear();
        self.panic.clear();
        self.place = None;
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
        self.log.printed(&line);
        if begins_panic(&line) {
            (self.panic, self.place) = (vec![line.clone()], None);
        } else if (1..LAST_LINES).contains(&self.panic.len()) {
            self.panic.push(line.clone());
        }
        if !self.panic.is_empty() && self.place.is_none() {
            self.place = self.tail.back().and_then(|call| own_go_place(&printable(call), &printable(&line)));
        }
        if self.tail.len() == LAST_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }
}

/// Go prints a frame as two lines: `main.parse(0x1)`, and then a tab and `tool/main.go:12 +0x4`.
fn own_go_place(call: &str, line: &str) -> Option<String> {
    let place =
        line.strip_prefix(' ')?.split(" +0x").next()?.split(" fp=").next().filter(|place| place.contains(".go:"))?;
    let function = call.rsplit_once('(')?.0;
    is_own_go_code(function, place).then(|| format!("{place} in {function}"))
}

/// Go's library has no dot in its paths' first names, and a dependency has its version after an `@`.
pub fn is_own_go_code(function: &str, file: &str) -> bool {
    let has_domain = file.split_once('/').is_some_and(|(first, _)| first.contains('.'));
    function.starts_with("main.") || has_domain && !file.contains('@')
}

/// How Go and Rust announce one.
fn begins_panic(line: &[u8]) -> bool {
    line.starts_with(b"panic: ")
        || line.starts_with(b"fatal error: ")
        || (line.starts_with(b"thread '") && memchr::memmem::find(line, b" panicked at ").is_some())
}
