//! A JSON object that is open, while its values stay text.

use bytes::Bytes;
use serde::de::DeserializeOwned;

use super::key::Key;
use super::{Json, Wire, members};

/// Room for an envelope or its `params`, so that neither is moved as it grows.
const USUAL_MEMBERS: usize = 6;

/// The members of one JSON object, in order.
///
/// Of two members with one name the last counts, as it does for Anna. Only that
/// one is kept, so that no reader downstream can see a value we did not check.
#[derive(Clone, Debug, Default)]
pub struct Object(Vec<(Key, Json)>);

impl Object {
    pub fn parse(text: &Bytes) -> serde_json::Result<Self> {
        let (object, outcome) = Self::parse_partly(text, &[]);
        outcome.map(|()| object)
    }

    /// Gives the members read before any error; after one, they may hold invalid UTF-8.
    /// The objects along the path `opening` are opened in the same pass.
    pub(super) fn parse_partly(text: &Bytes, opening: &[&str]) -> (Self, serde_json::Result<()>) {
        let mut object = Self::default();
        let outcome = members::read(text, opening, &mut object);
        let outcome = outcome.and_then(|()| str::from_utf8(text).map(drop).map_err(|_| members::Stop::Invalid));
        (object, outcome.map_err(|stop| stop.explain(text)))
    }

    /// `None` if the value is of another type, or has too many members.
    pub(super) fn of_valid(value: &Bytes) -> Option<Self> {
        let mut object = Self::default();
        members::read(value, &[], &mut object).ok().map(|()| object)
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.position(key).map(|index| &self.0[index].1)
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
        self.position(key).and_then(|index| self.0[index].1.open())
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

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        self.position(key).map(|index| self.0.remove(index).1)
    }

    /// Visits every member, and keeps those for which `keep` says so.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut Json) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key.as_str(), value));
    }

    pub(super) fn write_members(&self, wire: &mut Wire, after_others: bool) {
        for (index, (key, value)) in self.0.iter().enumerate() {
            if index > 0 || after_others {
                wire.push(b",");
            }
            key.write(wire);
            value.write(wire);
        }
    }

    pub(super) fn insert(&mut self, key: Key, value: Json) {
        if self.0.is_empty() {
            self.0.reserve_exact(USUAL_MEMBERS);
        }
        match self.position(key.as_str()) {
            Some(index) => self.0[index].1 = value,
            None => self.0.push((key, value)),
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name.as_str() == key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
