//! Finds which secret a text begins with. The patterns are sorted, so each byte narrows a range of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::escapes::{self, Unread};

#[derive(Clone)]
pub struct Pattern {
    pub value: Arc<str>,
    /// How much more to mask at least, if `value` is only the secret's start.
    pub unseen_bytes: Option<usize>,
    pub replacement: Arc<str>,
}

/// What the text at one position turned out to be.
#[derive(Default)]
pub struct Outcome<'a> {
    /// With the length of its spelling.
    pub longest: Option<(usize, &'a Pattern)>,
    /// The text ended while it still agreed with a secret.
    pub is_cut_short: bool,
}

pub struct Search<'a> {
    patterns: &'a [Pattern],
    /// A backslash can be itself or begin an escape, so several readings are followed. Equal ones come out together.
    readings: BinaryHeap<Reverse<Reading>>,
    /// How many more bytes it may compare.
    pub steps_left: usize,
}

/// The first `offset` bytes of the text spell the first `depth` bytes of the patterns in `first..end`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reading {
    offset: usize,
    depth: usize,
    first: usize,
    end: usize,
}

impl Pattern {
    /// Of two with one value, the one that covers more comes first.
    pub fn order(&self) -> (&str, Reverse<Option<usize>>) {
        (&self.value, Reverse(self.unseen_bytes))
    }
}

impl<'a> Search<'a> {
    pub fn new(patterns: &'a [Pattern], steps_left: usize) -> Self {
        Self { patterns, readings: BinaryHeap::new(), steps_left }
    }

    /// `None` if the steps ran out.
    pub fn at_start_of(&mut self, text: &[u8]) -> Option<Outcome<'a>> {
        let (mut outcome, mut previous) = (Outcome::default(), None);
        self.readings.clear();
        self.readings.push(Reverse(Reading { offset: 0, depth: 0, first: 0, end: self.patterns.len() }));
        while let Some(Reverse(reading)) = self.readings.pop() {
            if previous.replace(reading) != Some(reading) {
                self.follow(reading, text, &mut outcome)?;
            }
        }
        Some(outcome)
    }

    /// Goes as far as the next escape, where other readings may join this one.
    fn follow(&mut self, mut reading: Reading, text: &[u8], outcome: &mut Outcome<'a>) -> Option<()> {
        for escape in escapes::readings(&text[reading.offset..]) {
            match escape {
                Ok((character, length)) => {
                    let next = self.narrow(reading, character.encode_utf8(&mut [0; 4]).as_bytes(), length);
                    self.readings.extend(next.map(Reverse));
                }
                Err(why) => outcome.is_cut_short |= why == Unread::CutShort && self.can_go_on(reading),
            }
        }
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let shortest = self.patterns.get(reading.first).filter(|pattern| pattern.value.len() == reading.depth);
            if let Some(whole) = shortest.filter(|_| outcome.longest.is_none_or(|(length, _)| length < reading.offset))
            {
                outcome.longest = Some((reading.offset, whole));
            }
            let Some(&byte) = text.get(reading.offset) else {
                outcome.is_cut_short |= self.can_go_on(reading);
                return Some(());
            };
            let Some(next) = self.narrow(reading, &[byte], 1) else { return Some(()) };
            if text.get(next.offset).is_some_and(|&byte| escapes::begins_one(byte)) {
                self.readings.push(Reverse(next));
                return Some(());
            }
            reading = next;
        }
    }

    fn can_go_on(&self, reading: Reading) -> bool {
        self.patterns[..reading.end].last().is_some_and(|last| last.value.len() > reading.depth)
    }

    /// Takes `length` bytes of the text to mean `bytes`.
    fn narrow(&self, mut reading: Reading, bytes: &[u8], length: usize) -> Option<Reading> {
        for byte in bytes {
            let range = &self.patterns[reading.first..reading.end];
            let order = |pattern: &Pattern| pattern.value.as_bytes().get(reading.depth).cmp(&Some(byte));
            // Tokens of one issuer share a long start, along which there is nothing to search for.
            if order(range.first()?).is_ne() || order(range.last()?).is_ne() {
                reading.end = reading.first + range.partition_point(|pattern| order(pattern).is_le());
                reading.first += range.partition_point(|pattern| order(pattern).is_lt());
            }
            reading.depth += 1;
        }
        (reading.first < reading.end).then_some(Reading { offset: reading.offset + length, ..reading })
    }
}
