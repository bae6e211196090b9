//! The name of an object's member.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Visitor};

use super::Wire;

/// The names in an ordinary call, which then cost no allocation and no escaping.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "jsonrpc", "id", "method", "params", "result", "error", "tool", "arguments", "context", "invoke_id", "deadline_ms",
];

#[derive(Clone, Debug)]
pub struct Key(Cow<'static, str>);

impl Key {
    pub fn new(name: &str) -> Self {
        Self(
            COMMON
                .iter()
                .find(|common| **common == name)
                .map_or_else(|| name.to_owned().into(), |common| (*common).into()),
        )
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Writes the name in quotes, and its colon.
    pub fn write(&self, wire: &mut Wire) {
        match &self.0 {
            Cow::Borrowed(plain) => [b"\"", plain.as_bytes(), b"\""].into_iter().for_each(|part| wire.push(part)),
            Cow::Owned(name) => wire.push_string(name),
        }
        wire.push(b":");
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_str(KeyVisitor)
    }
}

struct KeyVisitor;

impl Visitor<'_> for KeyVisitor {
    type Value = Key;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a member's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Key, E> {
        Ok(Key::new(name))
    }
}
