//! The name of an object's member.

use std::borrow::Cow;

use super::Wire;

/// The names in an ordinary call, which then cost no allocation and no escaping.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "jsonrpc", "id", "method", "params", "result", "error", "tool", "arguments", "context", "invoke_id", "deadline_ms",
    "credentials",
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

    /// The common name that `text` begins with, in quotes, and what follows it.
    pub fn common_at(text: &[u8]) -> Option<(Self, &[u8])> {
        let text = text.strip_prefix(b"\"")?;
        let is_it = |name: &&str| text.get(name.len()) == Some(&b'"') && text.starts_with(name.as_bytes());
        COMMON.iter().copied().find(is_it).map(|name| (Self(name.into()), &text[name.len() + 1..]))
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

impl From<String> for Key {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}
