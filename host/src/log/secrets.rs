//! The values that the log masks, in bounded memory.
//!
//! Nothing says when a token has expired. But the tokens that replace one another are alike in length and in how often
//! they are used, so room is made in the family of values that takes the most, and other families lose nothing.

use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

use crate::grants::Masker;

pub const MASK: &str = "[masked]";
/// Masking a value such as "1" or "no" would garble every line and hide nothing.
pub const MIN_PART_BYTES: usize = 4;
/// A longer value or line is known by this much of its start, and masked to the end of its last line.
const MAX_PART_BYTES: usize = 16 << 10;
/// What keeping a part takes beside its text.
const PART_OVERHEAD_BYTES: usize = 256;
const MAX_BYTES: usize = 2 << 20;
/// For one value with its lines, which allows a key file about 750 of them.
const MAX_SECRET_BYTES: usize = MAX_BYTES / 8;
/// Lengths that agree in this many leading bits are alike.
const LENGTH_BITS: u32 = 3;
/// A value moves to another family at each of these counts of uses.
const USE_STEPS: [u32; 2] = [2, 16];

pub struct Secrets {
    masker: Arc<Masker>,
    mask: Arc<str>,
    by_fingerprint: HashMap<Fingerprint, Secret>,
    families: BTreeMap<Likeness, Family>,
    bytes: usize,
    /// Counts the uses of all values.
    clock: u64,
}

/// A hash with a random key, so that no value can be made to pass for another.
type Fingerprint = u64;
/// A rounded length, and a step of use.
type Likeness = (usize, usize);

struct Secret {
    /// The value and its lines, and for one that was cut short, how much further its last line begins.
    parts: Vec<(Arc<str>, Option<usize>)>,
    length: usize,
    bytes: usize,
    uses: u32,
    last_use: u64,
}

#[derive(Default)]
struct Family {
    by_last_use: BTreeMap<u64, Fingerprint>,
    bytes: usize,
}

impl Default for Secrets {
    fn default() -> Self {
        let (masker, mask) = (Masker::hasty(MASK).into(), MASK.into());
        Self { masker, mask, by_fingerprint: HashMap::new(), families: BTreeMap::new(), bytes: 0, clock: 0 }
    }
}

impl Secrets {
    pub fn masker(&self) -> Arc<Masker> {
        self.masker.clone()
    }

    pub fn note_use(&mut self, value: &str) {
        if value.len() < MIN_PART_BYTES {
            return;
        }
        let fingerprint = self.by_fingerprint.hasher().hash_one(value);
        let mut secret = self.take(fingerprint).unwrap_or_else(|| self.learn(value));
        self.clock += 1;
        (secret.uses, secret.last_use) = (secret.uses.saturating_add(1), self.clock);
        let family = self.families.entry(secret.likeness()).or_default();
        family.by_last_use.insert(secret.last_use, fingerprint);
        family.bytes += secret.bytes;
        self.bytes += secret.bytes;
        self.by_fingerprint.insert(fingerprint, secret);
    }

    fn learn(&mut self, value: &str) -> Secret {
        let secret = Secret::new(value);
        while self.bytes + secret.bytes > MAX_BYTES && self.forget_one().is_some() {}
        let masker = Arc::make_mut(&mut self.masker);
        secret.parts.iter().for_each(|(part, cut)| masker.add_part(part.clone(), *cut, self.mask.clone()));
        secret
    }

    fn forget_one(&mut self) -> Option<()> {
        let largest = self.families.values().max_by_key(|family| family.bytes)?;
        let secret = self.take(*largest.by_last_use.values().next()?)?;
        let masker = Arc::make_mut(&mut self.masker);
        secret.parts.iter().for_each(|(part, cut)| masker.remove_part(part, *cut));
        Some(())
    }

    /// Leaves the masker as it is.
    fn take(&mut self, fingerprint: Fingerprint) -> Option<Secret> {
        let secret = self.by_fingerprint.remove(&fingerprint)?;
        let family = self.families.entry(secret.likeness()).or_default();
        family.by_last_use.remove(&secret.last_use);
        family.bytes -= secret.bytes;
        self.bytes -= secret.bytes;
        Some(secret)
    }
}

impl Secret {
    fn new(value: &str) -> Self {
        let mut secret = Self { parts: Vec::new(), length: value.len(), bytes: 0, uses: 0, last_use: 0 };
        // Each line of a key file is secret on its own.
        let lines = value.lines().map(str::trim).filter(|line| (MIN_PART_BYTES..value.len()).contains(&line.len()));
        for part in [value].into_iter().chain(lines) {
            let (kept, cut) = part.split_at(part.floor_char_boundary(MAX_PART_BYTES));
            let bytes = secret.bytes + kept.len() + PART_OVERHEAD_BYTES;
            if bytes > MAX_SECRET_BYTES {
                break;
            }
            let last_line = cut.trim_end().rfind('\n').map_or(0, |at| at + 1);
            secret.parts.push((kept.into(), (!cut.is_empty()).then_some(last_line)));
            secret.bytes = bytes;
        }
        secret.parts.shrink_to_fit();
        secret
    }

    fn likeness(&self) -> Likeness {
        let length = self.length.min(MAX_PART_BYTES);
        let ignored_bits = (length.ilog2() + 1).saturating_sub(LENGTH_BITS);
        (length >> ignored_bits << ignored_bits, USE_STEPS.partition_point(|&step| step <= self.uses))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(number: usize, length: usize) -> String {
        let mut token = format!("eyJ{number:08}.");
        token += &"x".repeat(length - token.len());
        token
    }

    fn key_file(name: &str, lines: usize) -> String {
        (0..lines).map(|line| format!("{name}{line:060}\n")).collect()
    }

    fn masked(secrets: &Secrets, text: &str) -> String {
        String::from_utf8(secrets.masker().mask(text.as_bytes())).unwrap()
    }

    #[test]
    fn rotating_tokens_of_any_length_push_out_only_their_own_kind() {
        for (length, count) in [(20, 10_000), (1200, 2000), (100_000, 200)] {
            let (mut secrets, key) = (Secrets::default(), key_file("key", 50));
            let fixed = ["a-fixed-key-that-is-used-only-once", &key];
            fixed.iter().for_each(|value| secrets.note_use(value));
            (0..count).for_each(|number| secrets.note_use(&token(number, length)));
            for kept in fixed.into_iter().chain(key.lines()).chain([&*token(count - 1, length)]) {
                assert_eq!(masked(&secrets, kept), MASK);
            }
            assert_eq!(masked(&secrets, &token(0, length)), token(0, length));
            let parts = secrets.by_fingerprint.values().flat_map(|secret| &secret.parts);
            assert!(parts.map(|(part, _)| part.len() + PART_OVERHEAD_BYTES).sum::<usize>() <= MAX_BYTES);
        }
    }

    #[test]
    fn a_value_in_use_outlasts_tokens_of_its_own_length() {
        let (mut secrets, fixed) = (Secrets::default(), token(99_999, 4000));
        (0..2).for_each(|_| secrets.note_use(&fixed));
        (0..1000).for_each(|number| secrets.note_use(&token(number, 4000)));
        assert_eq!(masked(&secrets, &fixed), MASK);
        // These are used more often than it is, and it comes up only now and then.
        for number in 1000..2000 {
            (0..3).for_each(|_| secrets.note_use(&token(number, 4000)));
            if number % 100 == 99 {
                assert_eq!(masked(&secrets, &fixed), MASK);
                secrets.note_use(&fixed);
            }
        }
    }

    #[test]
    fn a_huge_key_file_is_masked_and_pushes_out_nothing() {
        let (mut secrets, key) = (Secrets::default(), key_file("key", 100_000));
        (0..300).for_each(|number| secrets.note_use(&token(number, 64)));
        secrets.note_use(&key);
        assert_eq!(masked(&secrets, &format!("before\n{key}after")), "before\n[masked]\nafter");
        (0..300).for_each(|number| assert_eq!(masked(&secrets, &token(number, 64)), MASK));
    }

    #[test]
    fn a_line_stays_masked_while_any_key_has_it() {
        let mut secrets = Secrets::default();
        secrets.note_use("shared line\nfixed");
        (0..1000).for_each(|number| secrets.note_use(&format!("shared line\n{}", token(number, 2000))));
        assert_eq!(masked(&secrets, "shared line"), MASK);
    }

    #[test]
    fn a_known_value_leaves_the_masker_alone() {
        let mut secrets = Secrets::default();
        secrets.note_use("known");
        let before = secrets.masker();
        secrets.note_use("known");
        assert!(Arc::ptr_eq(&before, &secrets.masker()));
    }
}
