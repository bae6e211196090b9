//! JSON that stays text until something needs to look inside it.
//!
//! Only the envelope of a frame is ever opened. Everything below it remains a
//! slice of the line it came in, so big integers, key order and number spelling
//! survive, and a large payload is never copied or built into a tree.

use std::fmt;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::cursor::{Cursor, Stop};
use super::members::Members;
use super::wire::{self, Wire};

/// One valid JSON value.
#[derive(Clone, Debug)]
pub struct Json(Repr);

/// An object that is open, while its values stay text.
pub type Object = Members<Json>;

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
        Ok(Self(Repr::Text(on_one_line(value.get().as_bytes()))))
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
            Repr::Text(text) => opened(text),
            Repr::Opened(object) => Some(object.clone()),
        }
    }

    /// Opens an object in place, so that its members can be changed.
    pub fn open(&mut self) -> Option<&mut Object> {
        if let Repr::Text(text) = &self.0 {
            self.0 = Repr::Opened(opened(text)?);
        }
        match &mut self.0 {
            Repr::Opened(object) => Some(object),
            Repr::Text(_) => None,
        }
    }

    pub fn to_list(&self) -> Option<Vec<Self>> {
        let text = self.to_bytes();
        let items: Vec<&RawValue> = serde_json::from_slice(&text).ok()?;
        Some(items.iter().map(|raw| Self::slice(&text, raw.get().as_bytes())).collect())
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
                write_members(object, wire, false);
                wire.push(b"}");
            }
        }
    }

    /// `value` is the part of `source` that a parser has accepted as one value.
    fn slice(source: &Bytes, value: &[u8]) -> Self {
        Self(Repr::Text(wire::part_of(source, value)))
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

/// `None` if the value is of another type, or has too many members.
fn opened(value: &Bytes) -> Option<Object> {
    let mut object = Object::default();
    read_object(value, &[], &mut object).ok().map(|()| object)
}

/// Opens the objects along the path `opening` too. Checks all but that the values are UTF-8.
pub(super) fn read_object(text: &Bytes, opening: &[&str], into: &mut Object) -> Result<(), Stop> {
    let mut cursor = Cursor::new(text);
    read_members(&mut cursor, text, opening, into)?;
    cursor.expect_end()
}

fn read_members(cursor: &mut Cursor<'_>, text: &Bytes, opening: &[&str], into: &mut Object) -> Result<(), Stop> {
    cursor.object(|cursor, key| {
        let inner = opening.strip_prefix(&[key.as_str()]).and_then(|below| {
            // A value that cannot be opened is read again, as text.
            let (mut ahead, mut inner) = (*cursor, Object::default());
            read_members(&mut ahead, text, below, &mut inner).ok()?;
            *cursor = ahead;
            Some(inner)
        });
        let value = match inner {
            Some(inner) => inner.into(),
            None => Json::slice(text, cursor.value()?),
        };
        into.insert(key, value);
        Ok(())
    })
}

pub(super) fn write_members(object: &Object, wire: &mut Wire, after_others: bool) {
    for (index, (key, value)) in object.iter().enumerate() {
        if index > 0 || after_others {
            wire.push(b",");
        }
        key.write(wire);
        value.write(wire);
    }
}

/// In valid JSON a line break is only ever spacing, but a reader would end the frame there.
pub(super) fn on_one_line(json: &[u8]) -> Bytes {
    json.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte }).collect()
}
