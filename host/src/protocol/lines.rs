//! Cuts a byte stream into lines, in bounded memory.

use std::mem;

use bytes::Bytes;

use super::MAX_LINE_BYTES;

/// How much of an overlong line is kept, to find out whose it was.
const HEAD_BYTES: usize = 4096;
/// An overlong line counts as endless at this multiple of the limit.
const ENDLESS_FACTOR: usize = 4;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, PartialEq, Eq)]
pub enum Line {
    /// Never blank, and without its line ending or a byte order mark.
    Complete(Bytes),
    /// Reported as soon as the line passes the limit. The rest is skipped.
    TooLong { head: Bytes },
    /// The overlong line still has not ended.
    Endless,
}

pub struct LineSplitter {
    limit: usize,
    partial: Vec<u8>,
    /// The length so far of a line that is being skipped.
    skipped: Option<usize>,
}

impl Default for LineSplitter {
    fn default() -> Self {
        Self::with_limit(MAX_LINE_BYTES)
    }
}

impl LineSplitter {
    pub fn with_limit(limit: usize) -> Self {
        Self { limit, partial: Vec::new(), skipped: None }
    }

    pub fn feed(&mut self, mut bytes: &[u8], mut emit: impl FnMut(Line)) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.extend(&bytes[..end], &mut emit);
            self.finish(&mut emit);
            bytes = &bytes[end + 1..];
        }
        self.extend(bytes, &mut emit);
    }

    /// Ends the current line, as the end of the stream does.
    pub fn finish(&mut self, mut emit: impl FnMut(Line)) {
        self.skipped = None;
        let line = Bytes::from(mem::take(&mut self.partial));
        let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii_end();
        // Padding must not stay in memory behind a short line.
        match text.len() {
            0 => {}
            length if length < line.len() / 2 => emit(Line::Complete(Bytes::copy_from_slice(text))),
            _ => emit(Line::Complete(line.slice_ref(text))),
        }
    }

    fn extend(&mut self, bytes: &[u8], emit: &mut impl FnMut(Line)) {
        let before = self.skipped.unwrap_or(self.partial.len());
        let length = before.saturating_add(bytes.len());
        if length <= self.limit {
            return self.partial.extend_from_slice(bytes);
        }
        if self.skipped.replace(length).is_none() {
            let partial = mem::take(&mut self.partial);
            let head = partial.iter().chain(bytes).take(HEAD_BYTES.min(self.limit));
            emit(Line::TooLong { head: head.copied().collect() });
        }
        let endless = self.limit * ENDLESS_FACTOR;
        if before <= endless && length > endless {
            emit(Line::Endless);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn split(limit: usize, chunks: impl Iterator<Item = impl AsRef<[u8]>>) -> Vec<Line> {
        let mut splitter = LineSplitter::with_limit(limit);
        let mut lines = Vec::new();
        for chunk in chunks {
            splitter.feed(chunk.as_ref(), |line| lines.push(line));
        }
        splitter.finish(|line| lines.push(line));
        lines
    }

    #[test]
    fn the_limit_is_inclusive_and_costs_one_line() {
        assert_eq!(
            split(4, ["abcd\nabcde\n\r\nx"].iter()),
            [Line::Complete("abcd".into()), Line::TooLong { head: "abcd".into() }, Line::Complete("x".into())]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn chunking_changes_nothing(text in "[ab \r\n]{0,80}", size in 1..9usize) {
            prop_assert_eq!(split(3, text.as_bytes().chunks(size)), split(3, [&text].iter()));
        }
    }
}
