//! Finds secret values in text, however they are escaped and wherever the text is cut.
//!
//! Encoders disagree on which characters to escape, so each character of a secret
//! may appear in any of its spellings. A stock multi-string search would need every
//! combination, and could not say that a chunk ends inside a match.

mod escapes;
mod search;
mod sieve;
#[cfg(test)]
mod tests;

use std::mem;
use std::sync::Arc;

use self::search::{Pattern, Search};
use self::sieve::Sieve;

/// What a hasty masker may spend on comparing bytes: at one place, and on average.
const MAX_STEPS: usize = 64 << 10;
const STEPS_PER_BYTE: usize = 16;

#[derive(Clone, Default)]
pub struct Masker {
    /// Sorted by [`Pattern::order`].
    patterns: Vec<Pattern>,
    sieve: Sieve,
    /// Replaces the rest of a line that takes too long to search.
    in_doubt: Option<&'static str>,
}

/// Masks text that arrives in pieces. Holds back only what may be the start of a secret.
#[derive(Default)]
pub struct MaskStream {
    held: Vec<u8>,
    /// This many bytes are still to be dropped, and then the rest of their line.
    dropping: Option<usize>,
}

impl Masker {
    /// Takes linear time on any text. A secret that repeats itself, in text that nearly matches it all along, would
    /// take far longer, so the rest of such a line becomes `replacement`.
    pub fn hasty(replacement: &'static str) -> Self {
        Self { in_doubt: Some(replacement), ..Self::default() }
    }

    pub fn add(&mut self, value: &str, replacement: &str) {
        self.add_part(value.into(), None, replacement.into());
    }

    /// With `unseen_bytes`, `value` is only the start of a secret. So many more bytes are masked with it, and then the
    /// rest of their line, as escapes may stretch them.
    pub fn add_part(&mut self, value: Arc<str>, unseen_bytes: Option<usize>, replacement: Arc<str>) {
        if value.is_empty() {
            return;
        }
        if self.sieve.is_full() {
            self.sieve = Sieve::with_room(2 * (self.patterns.len() + 1));
            self.patterns.iter().for_each(|pattern| self.sieve.add(pattern.value.as_bytes()));
        }
        self.sieve.add(value.as_bytes());
        let pattern = Pattern { value, unseen_bytes, replacement };
        self.patterns.insert(self.patterns.partition_point(|other| other.order() <= pattern.order()), pattern);
    }

    /// Undoes one [`Self::add_part`].
    pub fn remove_part(&mut self, value: &str, unseen_bytes: Option<usize>) {
        let order = (value, std::cmp::Reverse(unseen_bytes));
        if let Ok(index) = self.patterns.binary_search_by(|pattern| pattern.order().cmp(&order)) {
            self.patterns.remove(index);
        }
    }

    pub fn mask(&self, text: &[u8]) -> Vec<u8> {
        self.scan(text, true, &mut None).0
    }

    /// Also gives how much of `text` it dealt with: all of it, when that is the last.
    fn scan(&self, text: &[u8], is_last: bool, dropping: &mut Option<usize>) -> (Vec<u8>, usize) {
        let mut masked = Vec::with_capacity(text.len());
        let max_steps = if self.in_doubt.is_some() { MAX_STEPS } else { usize::MAX };
        let mut search = Search::new(&self.patterns, max_steps);
        let (mut done, mut paid_to) = (drop_from(text, dropping), 0);
        let mut from = done;
        while let Some(at) = self.sieve.next(text, from) {
            let earned = (at - mem::replace(&mut paid_to, at)).saturating_mul(STEPS_PER_BYTE);
            search.steps_left = search.steps_left.saturating_add(earned).min(max_steps);
            let (length, unseen_bytes, replacement) = match search.at_start_of(&text[at..]) {
                Some(outcome) if outcome.is_cut_short && !is_last => {
                    masked.extend_from_slice(&text[done..at]);
                    return (masked, at);
                }
                Some(outcome) => {
                    let Some((length, pattern)) = outcome.longest else {
                        from = at + 1;
                        continue;
                    };
                    (length, pattern.unseen_bytes, &*pattern.replacement)
                }
                None => (1, Some(0), self.in_doubt.unwrap_or_default()),
            };
            masked.extend_from_slice(&text[done..at]);
            masked.extend_from_slice(replacement.as_bytes());
            *dropping = unseen_bytes;
            done = at + length + drop_from(&text[at + length..], dropping);
            from = done;
        }
        masked.extend_from_slice(&text[done..]);
        (masked, text.len())
    }
}

impl MaskStream {
    pub fn feed(&mut self, masker: &Masker, chunk: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(chunk);
        let (masked, done) = masker.scan(&self.held, false, &mut self.dropping);
        self.held.drain(..done);
        masked
    }

    pub fn finish(&mut self, masker: &Masker) -> Vec<u8> {
        masker.mask(&mem::take(self).held)
    }
}

/// Gives how much of `text` is dropped, and leaves in `dropping` what remains for the next piece.
fn drop_from(text: &[u8], dropping: &mut Option<usize>) -> usize {
    let Some(bytes) = dropping.take() else { return 0 };
    let line_end = text.get(bytes..).and_then(|rest| Some(bytes + memchr::memchr(b'\n', rest)?));
    line_end.unwrap_or_else(|| {
        *dropping = Some(bytes.saturating_sub(text.len()));
        text.len()
    })
}
