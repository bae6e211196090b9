//! The checks of fields that every level of a manifest shares.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::protocol::finding::{Findings, Rule, quote, quote_field};
use crate::protocol::spelling::slip_for;

pub(super) type Object = Map<String, Value>;

/// A kind of JSON value: what to call it, and how to tell it.
pub(super) type Kind = (&'static str, fn(&Value) -> bool);
pub(super) const TEXT: Kind = ("a string", Value::is_string);
pub(super) const FLAG: Kind = ("true or false", Value::is_boolean);

/// Many serialisers write `null` for a field that is not set.
pub(super) fn field<'a>(object: &'a Object, key: &str) -> Option<&'a Value> {
    object.get(key).filter(|value| !value.is_null())
}

pub(super) fn required_text(object: &Object, key: &str, place: &str, rule: Rule, found: &mut Findings) {
    match object.get(key) {
        Some(Value::String(text)) if !text.trim().is_empty() => {}
        Some(Value::String(_)) if key == "description" => found.add(rule.note(
            format!("`description` of {place} is empty"),
            "write one, as the model chooses tools and arguments by it",
        )),
        other => {
            found.add(rule.fail(
                format!("`{key}` of {place} is {}", quote_field(other)),
                format!("give it a `{key}`, as a string"),
            ))
        }
    }
}

pub(super) fn optional(object: &Object, keys: &[&str], kind: Kind, place: &str, rule: Rule, found: &mut Findings) {
    let (name, matches) = kind;
    for key in keys {
        if let Some(value) = field(object, key).filter(|value| !matches(value)) {
            let evidence = format!("`{key}` of {place} is {}", quote(value));
            found.add(rule.fail(evidence, format!("make it {name}")));
        }
    }
}

pub(super) fn unknown_fields(object: &Object, known: &[&str], place: &str, rule: Rule, found: &mut Findings) {
    for key in object.keys().filter(|key| !known.contains(&key.as_str())) {
        let fix = match slip_for(key, known) {
            Some(meant) => format!("rename it to `{meant}`"),
            None => "none needed, unless the tool relies on it".to_owned(),
        };
        found.add(rule.note(format!("Anna ignores `{key}` of {place}"), fix));
    }
}

/// The objects in a list of named things, each with the words that point to it in evidence.
pub(super) fn named<'a>(
    list: &'a [Value],
    place_of: impl Fn(&str) -> String,
    rule: Rule,
    found: &mut Findings,
) -> Vec<(String, &'a Object)> {
    let mut names = HashSet::new();
    let mut entries = Vec::new();
    for (index, entry) in list.iter().enumerate() {
        let name = entry["name"].as_str();
        let place = place_of(&name.map_or(format!("number {}", index + 1), |name| format!("`{name}`")));
        let Some(object) = entry.as_object() else {
            let evidence = format!("{place} is {}", quote(entry));
            found.add(rule.fail(evidence, "make it an object with a `name`"));
            continue;
        };
        required_text(object, "name", &place, rule, found);
        if name.is_some_and(|name| !names.insert(name)) {
            found.add(rule.fail(format!("{place} is listed twice"), "rename or remove one"));
        }
        entries.push((place, object));
    }
    entries
}
