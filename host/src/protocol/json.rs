//! JSON that stays text until something needs to look inside it.
//!
//! Only the envelope of a frame is ever opened. Everything below it remains a
//! slice of the line it came in, so big integers, key order and number spelling
//! survive, and a large payload is never copied or built into a tree.

use std::fmt;

use bytes::Bytes;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess};
use serde_json::value::RawValue;

use super::key::Key;
use super::wire::{self, Wire};

/// Bounds the time and memory that opening one object can take.
const MAX_MEMBERS: usize = 256;

/// One valid JSON value.
#[derive(Clone, Debug)]
pub struct Json(Repr);

#[derive(Clone, Debug)]
enum Repr {
    Text(Bytes),
    Opened(Object),
}

impl Json {
    pub const NULL: Self = Self(Repr::Text(Bytes::from_static(b"null")));

    /// Checks text that a person wrote, which may span lines.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let value: &RawValue = serde_json::from_str(text)?;
        Ok(Self(Repr::Text(super::frame::on_one_line(value.get().as_bytes()))))
    }

    /// Decodes the value, or gives `None` when it has another type.
    pub fn decode<T: DeserializeOwned>(&self) -> Option<T> {
        match &self.0 {
            Repr::Text(text) => serde_json::from_slice(text).ok(),
            Repr::Opened(_) => serde_json::from_slice(&self.to_bytes()).ok(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.0, Repr::Text(text) if text.as_ref() == b"null")
    }

    /// The value as a whole number, also when a guest spells it `7.0`.
    pub fn as_small_integer(&self) -> Option<u32> {
        let number: f64 = self.decode()?;
        (f64::from(number as u32) == number).then_some(number as u32)
    }

    pub fn to_object(&self) -> Option<Object> {
        match &self.0 {
            Repr::Text(text) => Object::parse(text).ok(),
            Repr::Opened(object) => Some(object.clone()),
        }
    }

    /// Opens an object in place, so that its members can be changed.
    pub fn open(&mut self) -> Option<&mut Object> {
        if let Repr::Text(text) = &self.0 {
            self.0 = Repr::Opened(Object::parse(text).ok()?);
        }
        match &mut self.0 {
            Repr::Opened(object) => Some(object),
            Repr::Text(_) => None,
        }
    }

    pub fn to_list(&self) -> Option<Vec<Self>> {
        let text = self.to_bytes();
        let items: Vec<&RawValue> = serde_json::from_slice(&text).ok()?;
        Some(items.iter().map(|raw| Self::slice(&text, raw)).collect())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        let mut wire = Wire::default();
        wire.push(b"[");
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                wire.push(b",");
            }
            item.write(&mut wire);
        }
        wire.push(b"]");
        Self(Repr::Text(wire.into_bytes()))
    }

    pub fn to_bytes(&self) -> Bytes {
        match &self.0 {
            Repr::Text(text) => text.clone(),
            Repr::Opened(_) => {
                let mut wire = Wire::default();
                self.write(&mut wire);
                wire.into_bytes()
            }
        }
    }

    /// A copy that does not keep the line it came from in memory.
    pub fn detach(&self) -> Self {
        Self(Repr::Text(Bytes::copy_from_slice(&self.to_bytes())))
    }

    pub(super) fn write(&self, wire: &mut Wire) {
        match &self.0 {
            Repr::Text(text) => wire.push_shared(text),
            Repr::Opened(object) => {
                wire.push(b"{");
                object.write_members(wire, false);
                wire.push(b"}");
            }
        }
    }

    fn slice(source: &Bytes, raw: &RawValue) -> Self {
        Self(Repr::Text(wire::part_of(source, raw.get().as_bytes())))
    }
}

impl From<serde_json::Value> for Json {
    fn from(value: serde_json::Value) -> Self {
        Self(Repr::Text(value.to_string().into()))
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        let mut quoted = Vec::with_capacity(text.len() + 2);
        // Serialising a string into memory cannot fail.
        let _ = serde_json::to_writer(&mut quoted, text);
        Self(Repr::Text(quoted.into()))
    }
}

impl From<u32> for Json {
    fn from(number: u32) -> Self {
        Self(Repr::Text(number.to_string().into()))
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        Self(Repr::Opened(object))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.to_bytes()))
    }
}

/// The members of one JSON object, in order.
///
/// Of two members with one name the last counts, as it does for Anna. Only that
/// one is kept, so that no reader downstream can see a value we did not check.
#[derive(Clone, Debug, Default)]
pub struct Object(Vec<(Key, Json)>);

impl Object {
    pub fn parse(text: &Bytes) -> serde_json::Result<Self> {
        let (object, outcome) = Self::parse_partly(text, None);
        outcome.map(|()| object)
    }

    /// Gives the members read before any error. The member named `opening` must
    /// be an object, and is opened in the same pass.
    pub(super) fn parse_partly(text: &Bytes, opening: Option<&str>) -> (Self, serde_json::Result<()>) {
        let mut object = Self::default();
        let mut parser = serde_json::Deserializer::from_slice(text);
        let members = Members { text, opening, into: &mut object };
        let outcome = members.deserialize(&mut parser).and_then(|()| parser.end());
        (object, outcome)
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

    fn insert(&mut self, key: Key, value: Json) {
        match self.position(key.as_str()) {
            Some(index) => self.0[index].1 = value,
            None => self.0.push((key, value)),
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name.as_str() == key)
    }
}

struct Members<'a> {
    text: &'a Bytes,
    opening: Option<&'a str>,
    into: &'a mut Object,
}

impl<'de> DeserializeSeed<'de> for Members<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'de> de::Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        for _ in 0..=MAX_MEMBERS {
            let Some(key) = map.next_key::<Key>()? else {
                return Ok(());
            };
            let value = if self.opening == Some(key.as_str()) {
                let mut inner = Object::default();
                map.next_value_seed(Members { text: self.text, opening: None, into: &mut inner })?;
                inner.into()
            } else {
                Json::slice(self.text, map.next_value()?)
            };
            self.into.insert(key, value);
        }
        Err(de::Error::custom(format!("more than {MAX_MEMBERS} members in one object")))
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
