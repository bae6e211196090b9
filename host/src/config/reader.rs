//! Walks a TOML document, keeping the position of everything for error messages.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::protocol::spelling::nearest;

/// Something wrong at a byte offset of the config.
#[derive(Debug)]
pub struct Problem {
    pub offset: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, Problem>;

/// A value, with the key that it stands under.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub key: &'a str,
    offset: usize,
    pub inner: &'a DeValue<'a>,
}

pub struct Table<'a> {
    owner: Value<'a>,
    entries: Vec<Value<'a>>,
}

pub fn document(text: &str) -> Parsed<DeValue<'_>> {
    DeTable::parse(text).map(|table| DeValue::Table(table.into_inner())).map_err(|error| Problem {
        offset: error.span().map_or(0, |span| span.start),
        message: error.message().to_owned(),
    })
}

impl<'a> Value<'a> {
    pub fn root(document: &'a DeValue<'a>) -> Self {
        Self { key: "the config", offset: 0, inner: document }
    }

    pub fn problem(&self, message: impl Display) -> Problem {
        Problem { offset: self.offset, message: message.to_string() }
    }

    pub fn must_be(&self, expected: &str) -> Problem {
        self.problem(format!("`{}` must be {expected}", self.key))
    }

    pub fn string(self) -> Parsed<String> {
        self.inner.as_str().map(str::to_owned).ok_or_else(|| self.must_be("text in quotes"))
    }

    pub fn boolean(self) -> Parsed<bool> {
        self.inner.as_bool().ok_or_else(|| self.must_be("true or false, without quotes"))
    }

    pub fn integer(self) -> Option<i64> {
        let integer = self.inner.as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub fn list<T>(self, item: impl FnMut(Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = self.inner.as_array().ok_or_else(|| self.must_be("a list in square brackets"))?;
        let value = |item: &'a Spanned<DeValue<'a>>| Self { offset: item.span().start, inner: item.get_ref(), ..self };
        items.iter().map(value).map(item).collect()
    }

    /// The entries of a table whose keys the user picks.
    pub fn entries(self) -> Parsed<Vec<Self>> {
        let table = self.inner.as_table().ok_or_else(|| self.must_be("a table of `name = value` pairs"))?;
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| Self { key: key.get_ref(), offset: key.span().start, inner: value.get_ref() })
            .collect();
        entries.sort_by_key(|entry| entry.offset);
        Ok(entries)
    }

    /// A table that may hold only the given keys.
    pub fn table(self, keys: &[&str]) -> Parsed<Table<'a>> {
        let entries = self.entries()?;
        if let Some(entry) = entries.iter().find(|entry| !keys.contains(&entry.key)) {
            let (key, nearest) = (entry.key.escape_debug(), nearest(entry.key, keys));
            let valid = keys.join(", ");
            return Err(entry.problem(format!("unknown key `{key}`; did you mean `{nearest}`? Valid here: {valid}")));
        }
        Ok(Table { owner: self, entries })
    }
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.entries.iter().find(|entry| entry.key == key).copied()
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn list<T>(&self, key: &str, item: impl FnMut(Value<'a>) -> Parsed<T>) -> Parsed<Option<Vec<T>>> {
        self.optional(key, |value| value.list(item))
    }

    pub fn required(&self, key: &str, example: &str) -> Parsed<Value<'a>> {
        let owner = self.owner.key;
        self.get(key).ok_or_else(|| self.owner.problem(format!("`{owner}` has no `{key}`; add {key} = {example}")))
    }
}
