//! Cuts a JSON object into its members.
//!
//! serde_json checks every value; only the punctuation between them is read here. Its
//! `RawValue` would do both, but reads each value twice, which took a quarter of the host's time for a call.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::value::RawValue;

use super::MAX_MEMBERS;
use super::key::Key;

pub enum Stop {
    /// It is not JSON, or not an object.
    Invalid,
    TooManyMembers,
}

/// A place in a JSON text. It checks all but that the values are UTF-8.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a [u8],
}

impl Stop {
    pub fn explain(self, text: &[u8]) -> serde_json::Error {
        // The fault comes before too many members do, so this map stays small.
        let fault =
            matches!(self, Self::Invalid).then(|| serde_json::from_slice::<HashMap<String, &RawValue>>(text).err());
        fault
            .flatten()
            .unwrap_or_else(|| serde_json::Error::custom(format!("more than {MAX_MEMBERS} members in one object")))
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    /// Passes an object. `read_value` gets each name, and must pass the value after it.
    pub fn object(&mut self, mut read_value: impl FnMut(&mut Self, Key) -> Result<(), Stop>) -> Result<(), Stop> {
        self.expect(b'{')?;
        if self.expect(b'}').is_ok() {
            return Ok(());
        }
        for _ in 0..MAX_MEMBERS {
            let key = self.key()?;
            self.expect(b':')?;
            read_value(self, key)?;
            if self.expect(b',').is_err() {
                return self.expect(b'}');
            }
        }
        Err(Stop::TooManyMembers)
    }

    /// Passes a value of any type, and gives its spelling.
    pub fn value(&mut self) -> Result<&'a [u8], Stop> {
        self.skip_spaces();
        self.parse().map(|(IgnoredAny, spelling)| spelling)
    }

    pub fn expect_end(mut self) -> Result<(), Stop> {
        self.skip_spaces();
        if self.rest.is_empty() { Ok(()) } else { Err(Stop::Invalid) }
    }

    fn key(&mut self) -> Result<Key, Stop> {
        self.skip_spaces();
        let Some((key, rest)) = Key::common_at(self.rest) else {
            return self.parse::<String>().map(|(name, _)| Key::from(name));
        };
        self.rest = rest;
        Ok(key)
    }

    fn parse<T: Deserialize<'a>>(&mut self) -> Result<(T, &'a [u8]), Stop> {
        let mut values = serde_json::Deserializer::from_slice(self.rest).into_iter();
        let value = values.next().and_then(Result::ok).ok_or(Stop::Invalid)?;
        let spelling = self.rest.split_off(..values.byte_offset()).ok_or(Stop::Invalid)?;
        Ok((value, spelling))
    }

    fn expect(&mut self, mark: u8) -> Result<(), Stop> {
        self.skip_spaces();
        self.rest = self.rest.strip_prefix(&[mark]).ok_or(Stop::Invalid)?;
        Ok(())
    }

    /// `trim_ascii_start` would also skip a form feed, which JSON does not allow.
    fn skip_spaces(&mut self) {
        while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
    }
}
