//! The members of a mock, as a person wrote them.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::agent::pattern;
use crate::protocol::spelling::slip_for;
use crate::protocol::{Json, Object};

/// A misspelt condition would otherwise answer every request. A key that starts with `_` is a comment.
pub fn object_with(value: &Json, what: &str, known: &[&str]) -> Result<Object> {
    let mut object = value.to_object().with_context(|| format!("{what} must be one JSON object"))?;
    let mut unknown = None;
    object.retain(|key, _| {
        unknown = unknown.take().or((!known.contains(&key) && !key.starts_with('_')).then(|| key.to_owned()));
        !key.starts_with('_')
    });
    unknown.map_or(Ok(object), |key| refuse_key(&key, what, known))
}

pub fn refuse_key<T>(key: &str, what: &str, known: &[&str]) -> Result<T> {
    let hint = slip_for(key, known).map(|meant| format!(" (did you mean `{meant}`?)")).unwrap_or_default();
    bail!("unknown key `{}`{hint}; {what} has {}", key.escape_debug(), known.join(", "))
}

pub fn text(object: &Object, key: &str) -> Result<String> {
    object.decode(key).with_context(|| format!("`{key}` must be there, as a string"))
}

pub fn expected(value: &Json) -> Result<Value> {
    let value = pattern::value_of(value);
    pattern::check(&value).map(|()| value)
}
