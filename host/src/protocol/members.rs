//! Cuts a JSON object into its members.
//!
//! serde_json checks every value; only the punctuation between them is read here. Its
//! `RawValue` would do both, but reads each value twice, which took a quarter of the host's time for a call.

use std::collections::HashMap;

use bytes::Bytes;
use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::value::RawValue;

use super::key::Key;
use super::{Json, MAX_MEMBERS, Object};

pub enum Stop {
    /// It is not JSON, or not an object.
    Invalid,
    TooManyMembers,
}

struct Cursor<'a> {
    text: &'a Bytes,
    rest: &'a [u8],
}

/// Checks all but that the values are UTF-8.
pub fn read(text: &Bytes, opening: &[&str], into: &mut Object) -> Result<(), Stop> {
    let mut cursor = Cursor { text, rest: text };
    cursor.object(opening, into)?;
    cursor.skip_spaces();
    if cursor.rest.is_empty() { Ok(()) } else { Err(Stop::Invalid) }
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
    fn object(&mut self, opening: &[&str], into: &mut Object) -> Result<(), Stop> {
        self.expect(b'{')?;
        if self.expect(b'}').is_ok() {
            return Ok(());
        }
        for _ in 0..MAX_MEMBERS {
            let key = self.key()?;
            self.expect(b':')?;
            let opened = opening.strip_prefix(&[key.as_str()]).and_then(|below| self.opened(below));
            into.insert(key, opened.map_or_else(|| self.value(), Ok)?);
            if self.expect(b',').is_err() {
                return self.expect(b'}');
            }
        }
        Err(Stop::TooManyMembers)
    }

    /// Moves on only if an object that can be opened comes next.
    fn opened(&mut self, opening: &[&str]) -> Option<Json> {
        let (mut ahead, mut object) = (Self { ..*self }, Object::default());
        ahead.object(opening, &mut object).ok()?;
        *self = ahead;
        Some(object.into())
    }

    fn key(&mut self) -> Result<Key, Stop> {
        self.skip_spaces();
        let Some((key, rest)) = Key::common_at(self.rest) else {
            return self.parse::<String>().map(|(name, _)| Key::from(name));
        };
        self.rest = rest;
        Ok(key)
    }

    fn value(&mut self) -> Result<Json, Stop> {
        self.skip_spaces();
        self.parse().map(|(IgnoredAny, spelling)| Json::slice(self.text, spelling))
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Map, Value};

    use super::*;

    const SAMPLE: &str = r#" {"id" :1.5e3, "params":{"context":{"\u0061":"é\"}"},"id":[{}, -0]},"":null ,"id":true} "#;

    proptest! {
        #![proptest_config(crate::seeded(20_000))]

        #[test]
        fn damaged_text_is_read_as_serde_json_reads_it(
            edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, "[{}\\[\\]\",:\\\\ \t\x0c1a]{0,2}"), 0..3),
        ) {
            let mut text = SAMPLE.as_bytes().to_vec();
            for (at, removed, inserted) in edits {
                let at = at.index(text.len() - removed);
                text.splice(at..at + removed, inserted.into_bytes());
            }
            let (object, outcome) = Object::parse_partly(&text.clone().into(), &["params", "context"]);
            let read = outcome.ok().map(|()| Json::from(object).decode::<Map<String, Value>>());
            let is_object = serde_json::from_slice::<HashMap<String, &RawValue>>(&text).is_ok();
            prop_assert_eq!(read, is_object.then(|| serde_json::from_slice(&text).ok()));
        }
    }

    #[test]
    fn the_limit_on_members_is_inclusive_and_holds_for_each_object_alone() {
        let object = |count: usize| Value::from_iter((0..count).map(|number| (number.to_string(), 0)));
        let parse = |value: Value| Object::parse_partly(&value.to_string().into(), &["params"]);
        assert!(parse(object(MAX_MEMBERS)).1.is_ok());
        assert!(parse(object(MAX_MEMBERS + 1)).1.unwrap_err().to_string().contains("more than 256 members"));
        let (mut outer, outcome) = parse(serde_json::json!({ "params": object(MAX_MEMBERS + 1) }));
        assert!(outcome.is_ok() && outer.get("params").is_some() && outer.open("params").is_none());
    }
}
