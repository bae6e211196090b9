//! Finds secret values in text, however they are escaped and wherever the text is cut.
//!
//! Encoders disagree on which characters to escape, so each character of a secret
//! may appear in any of its spellings. A stock multi-string search would need every
//! combination, and could not say that a chunk ends inside a match.

use std::mem;
use std::sync::Arc;

#[derive(Clone)]
pub struct Masker {
    patterns: Vec<Arc<Pattern>>,
    /// The bytes that can begin a match.
    starts: [bool; 256],
}

struct Pattern {
    value: String,
    replacement: String,
    /// For each character, the spellings that are not the character itself.
    escapes: Vec<Vec<String>>,
}

/// Masks text that arrives in pieces. Holds back only what may be the start of a secret.
#[derive(Default)]
pub struct MaskStream {
    held: Vec<u8>,
}

/// What the text at one position turned out to be.
#[derive(Default)]
struct Outcome {
    longest: Option<usize>,
    /// The text ended while it still agreed with the secret.
    cut_short: bool,
}

impl Default for Masker {
    fn default() -> Self {
        Self { patterns: Vec::new(), starts: [false; 256] }
    }
}

impl Masker {
    pub fn add(&mut self, value: &str, replacement: &str) {
        let escapes: Vec<_> = value.chars().map(escapes).collect();
        let Some(first) = escapes.first() else {
            return;
        };
        for spelling in first.iter().map(String::as_str).chain([value]) {
            self.starts[usize::from(spelling.as_bytes()[0])] = true;
        }
        self.patterns.push(Pattern { value: value.into(), replacement: replacement.into(), escapes }.into());
    }

    pub fn knows(&self, value: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.value == value)
    }

    /// Forgets all but the `count` values added last.
    pub fn keep_newest(&mut self, count: usize) {
        self.patterns.drain(..self.patterns.len().saturating_sub(count));
    }

    pub fn mask(&self, text: &[u8]) -> Vec<u8> {
        let mut masked = Vec::with_capacity(text.len());
        self.scan(text, true, &mut masked);
        masked
    }

    /// Gives how much of `text` it dealt with: all of it, when that is the last.
    fn scan(&self, text: &[u8], is_last: bool, masked: &mut Vec<u8>) -> usize {
        let mut at = 0;
        let mut offsets = Default::default();
        while let Some(skip) = text[at..].iter().position(|&byte| self.starts[usize::from(byte)]) {
            masked.extend_from_slice(&text[at..at + skip]);
            at += skip;
            let mut best = (1, &text[at..=at]);
            let mut found = false;
            for pattern in &self.patterns {
                let outcome = pattern.compare(&text[at..], &mut offsets);
                if outcome.cut_short && !is_last {
                    return at;
                }
                if let Some(length) = outcome.longest.filter(|&length| !found || length > best.0) {
                    (best, found) = ((length, pattern.replacement.as_bytes()), true);
                }
            }
            masked.extend_from_slice(best.1);
            at += best.0;
        }
        masked.extend_from_slice(&text[at..]);
        text.len()
    }
}

impl MaskStream {
    pub fn feed(&mut self, masker: &Masker, chunk: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(chunk);
        let mut masked = Vec::with_capacity(self.held.len());
        let done = masker.scan(&self.held, false, &mut masked);
        self.held.drain(..done);
        masked
    }

    pub fn finish(&mut self, masker: &Masker) -> Vec<u8> {
        masker.mask(&mem::take(&mut self.held))
    }
}

impl Pattern {
    /// A backslash can be itself or begin an escape, so several readings are followed at once.
    fn compare(&self, text: &[u8], (offsets, next): &mut (Vec<usize>, Vec<usize>)) -> Outcome {
        let mut outcome = Outcome::default();
        offsets.clear();
        offsets.push(0);
        for (character, escapes) in self.value.chars().zip(&self.escapes) {
            let mut buffer = [0; 4];
            let plain = (character.encode_utf8(&mut buffer).as_bytes(), false);
            next.clear();
            for &offset in offsets.iter() {
                for (spelling, any_case) in escapes.iter().map(|escape| (escape.as_bytes(), true)).chain([plain]) {
                    let shared = spelling.len().min(text.len() - offset);
                    let (seen, wanted) = (&text[offset..offset + shared], &spelling[..shared]);
                    if seen != wanted && !(any_case && seen.eq_ignore_ascii_case(wanted)) {
                        continue;
                    }
                    if shared < spelling.len() {
                        outcome.cut_short = true;
                    } else if !next.contains(&(offset + shared)) {
                        next.push(offset + shared);
                    }
                }
            }
            mem::swap(offsets, next);
            if offsets.is_empty() {
                break;
            }
        }
        Outcome { longest: offsets.iter().copied().max(), ..outcome }
    }
}

/// How JSON, JSON inside JSON, and URLs may write a character.
fn escapes(character: char) -> Vec<String> {
    let unicode = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    let short = match character {
        '"' | '\\' | '/' | '\'' => Some(character),
        '\n' => Some('n'),
        '\r' => Some('r'),
        '\t' => Some('t'),
        '\u{8}' => Some('b'),
        '\u{c}' => Some('f'),
        _ => None,
    };
    let once: Vec<String> = short.map(|short| format!("\\{short}")).into_iter().chain([unicode]).collect();
    let twice = once.iter().map(|escape| escape.replace('\\', "\\\\").replace('"', "\\\""));
    let percent = character.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("%{byte:02x}")).collect();
    let form = (character == ' ').then(|| "+".to_owned());
    twice.chain(once.clone()).chain([percent]).chain(form).collect()
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;

    use super::*;

    fn json_escaped(text: &str) -> String {
        let quoted = serde_json::to_string(text).unwrap();
        quoted[1..quoted.len() - 1].to_owned()
    }

    fn spelled(secret: &str, style: u8) -> String {
        match style {
            0 => secret.into(),
            1 => json_escaped(secret),
            2 => json_escaped(&json_escaped(secret)),
            3 => json_escaped(secret).replace('/', "\\/").replace('<', "\\u003C"),
            4 => secret.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
            _ => utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
        }
    }

    fn in_chunks(masker: &Masker, text: &str, size: usize) -> Vec<u8> {
        let mut stream = MaskStream::default();
        let mut masked: Vec<u8> = text.as_bytes().chunks(size).flat_map(|chunk| stream.feed(masker, chunk)).collect();
        masked.extend(stream.finish(masker));
        masked
    }

    #[test]
    fn the_longer_of_two_overlapping_secrets_wins() {
        let mut masker = Masker::default();
        masker.add("abc", "1");
        masker.add("abcdef", "2");
        assert_eq!(in_chunks(&masker, "abcdef abcde ab", 1), b"2 1de ab");
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn a_secret_is_masked_in_any_spelling_and_any_chunks(
            secret in "[a-c\"\\\\/<%é😀 \n]{3,10}",
            around in prop::array::uniform2("[X-Z:]{0,6}"),
            style in 0..6u8,
            size in 1..12usize,
        ) {
            let mut masker = Masker::default();
            masker.add(&secret, "#");
            let text = format!("{}{}{}", around[0], spelled(&secret, style), around[1]);
            prop_assert_eq!(in_chunks(&masker, &text, size), around.join("#").into_bytes());
        }

        #[test]
        fn other_text_is_masked_as_a_plain_replace_would(secret in "[ab]{2,5}", text in "[ab\\\\%]{0,40}", size in 1..12usize) {
            let mut masker = Masker::default();
            masker.add(&secret, "#");
            prop_assert_eq!(in_chunks(&masker, &text, size), text.replace(&secret, "#").into_bytes());
        }
    }
}
