//! Reads and compares the JSON that the rules judge.

use std::path::Path;

use serde_json::Value;

use crate::author::json_file::JsonFile;
use crate::protocol::finding::{Findings, Rule, quote, quote_field};

/// A file that must hold an object; `None`, with a failure of `rule`, when it does not.
pub fn read_json(path: &Path, rule: Rule, found: &mut Findings) -> Option<Value> {
    let value = read_any_json(path, rule, found)?;
    if !value.is_object() {
        found.add(rule.fail(format!("{} holds {}", path.display(), quote(&value)), "make it a JSON object"));
    }
    value.is_object().then_some(value)
}

pub fn read_any_json(path: &Path, rule: Rule, found: &mut Findings) -> Option<Value> {
    let name = path.file_name().unwrap_or_default();
    match JsonFile::read(path) {
        Ok(file) => {
            if let Some(encoding) = file.marked_as {
                found.add(rule.note(
                    format!("{} is {} with a byte order mark", name.display(), encoding.name()),
                    "save it as plain UTF-8, since Anna's own tools may not read it",
                ));
            }
            Some(file.value)
        }
        Err(error) => {
            let evidence = format!("{}: {}", name.display(), error.root_cause());
            found.add(rule.fail(evidence, if path.exists() { "correct the file" } else { "create the file" }));
            None
        }
    }
}

/// Where two manifests first differ, in words; `None` when they are equal.
pub fn difference(first: &Value, second: &Value) -> Option<String> {
    fn at(path: String, first: Option<&Value>, second: Option<&Value>) -> Option<String> {
        match (first, second) {
            (Some(Value::Object(a)), Some(Value::Object(b))) => {
                a.keys().chain(b.keys()).find_map(|key| at(format!("{path}.{key}"), a.get(key), b.get(key)))
            }
            (Some(Value::Array(a)), Some(Value::Array(b))) => {
                (0..a.len().max(b.len())).find_map(|i| at(format!("{path}[{i}]"), a.get(i), b.get(i)))
            }
            _ => (first != second).then(|| {
                let path = path.strip_prefix('.').unwrap_or("the top level");
                format!("`{path}` is {}, against {}", quote_field(first), quote_field(second))
            }),
        }
    }
    at(String::new(), Some(first), Some(second))
}
