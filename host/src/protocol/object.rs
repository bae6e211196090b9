//! Parses a JSON object, and reads and changes its members by name.

use bytes::Bytes;
use serde::de::DeserializeOwned;

use super::cursor::Stop;
use super::json::{self, Json, Object};
use super::key::Key;

impl Object {
    pub fn parse(text: &Bytes) -> serde_json::Result<Self> {
        let (object, outcome) = Self::parse_partly(text, &[]);
        outcome.map(|()| object)
    }

    /// Gives the members read before any error; after one, they may hold invalid UTF-8.
    /// The objects along the path `opening` are opened in the same pass.
    pub(super) fn parse_partly(text: &Bytes, opening: &[&str]) -> (Self, serde_json::Result<()>) {
        let mut object = Self::default();
        let outcome = json::read_object(text, opening, &mut object);
        let outcome = outcome.and_then(|()| str::from_utf8(text).map(drop).map_err(|_| Stop::Invalid));
        (object, outcome.map_err(|stop| stop.explain(text)))
    }

    pub fn decode<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.get(key)?.decode()
    }

    /// The items of the member `key`; none unless it is a list.
    pub fn list(&self, key: &str) -> impl Iterator<Item = Json> + use<> {
        self.get(key).and_then(Json::to_list).into_iter().flatten()
    }

    /// Those items of the member `key` that are objects.
    pub fn objects(&self, key: &str) -> impl Iterator<Item = Self> + use<> {
        self.list(key).filter_map(|item| item.to_object())
    }

    /// Opens the member `key`, if it is an object.
    pub fn open(&mut self, key: &str) -> Option<&mut Self> {
        self.get_mut(key)?.open()
    }

    /// Opens the member `key`, first adding it if it is missing or null.
    pub fn open_or_add(&mut self, key: &str) -> Option<&mut Self> {
        if self.get(key).is_none_or(Json::is_null) {
            self.set(key, Self::default());
        }
        self.open(key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        self.insert(Key::new(key), value.into());
    }

    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.set(key, value);
        self
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;
    use serde_json::value::RawValue;
    use serde_json::{Map, Value};

    use super::*;
    use crate::protocol::MAX_MEMBERS;

    const SAMPLE: &str = r#" {"id" :1.5e3, "params":{"context":{"\u0061":"é\"}"},"id":[{}, -0]},"":null ,"id":true} "#;

    fn object(text: &'static str) -> Object {
        Object::parse(&Bytes::from_static(text.as_bytes())).unwrap()
    }

    #[test]
    fn unopened_values_keep_their_spelling() {
        let mut parsed = object(r#"{"z": [1.0, 1e2, 12345678901234567890123], "a": {"b": "\u00e9"}}"#);
        parsed.open("a").unwrap().set("c", 1);
        assert_eq!(
            Json::from(parsed).to_string(),
            r#"{"z":[1.0, 1e2, 12345678901234567890123],"a":{"b":"\u00e9","c":1}}"#
        );
    }

    #[test]
    fn only_the_last_of_two_equal_names_survives() {
        let parsed = object(r#"{"method":"a","\u006dethod":"b"}"#);
        assert_eq!(Json::from(parsed).to_string(), r#"{"method":"b"}"#);
    }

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
