//! The rules for a protocol manifest, which is the result of `describe`.

mod declarations;
mod parameters;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::finding::{Finding, Findings, Outcome, Rule, quote, quote_field};
use super::spelling::slip_for;

type Object = Map<String, Value>;

const ENVELOPE: Rule = Rule("manifest.envelope");
const VERSION: Rule = Rule("manifest.version");
const LABELS: Rule = Rule("manifest.labels");
const CREDENTIALS: Rule = Rule("manifest.credentials");
const CAPABILITIES: Rule = Rule("manifest.capabilities");
const STORAGE: Rule = Rule("manifest.storage");
const TOOLS: Rule = Rule("manifest.tools");
const TIMEOUTS: Rule = Rule("manifest.timeouts");
const PARAMETERS: Rule = Rule("manifest.parameters");
const TYPES: Rule = Rule("manifest.types");
const VALUES: Rule = Rule("manifest.values");

/// Each rule, with what is true when it finds nothing. A rule comes after those that it needs.
const RULES: [(Rule, &str); 11] = [
    (ENVELOPE, "the result is the manifest itself"),
    (VERSION, "the version is SemVer"),
    (LABELS, "there is a description, and labels are text"),
    (CREDENTIALS, "no credential is malformed or repeated"),
    (CAPABILITIES, "every capability name is one that Anna accepts"),
    (STORAGE, "no storage scope is malformed"),
    (TOOLS, "each tool has its own name and a description"),
    (TIMEOUTS, "no timeout is anything but whole seconds"),
    (PARAMETERS, "parameters are lists, each entry with a name and a description"),
    (TYPES, "every type is one of Anna's six"),
    (VALUES, "defaults and enums match their types"),
];

const TEXT_FIELDS: [&str; 7] = ["name", "display_name", "author", "homepage", "icon", "category", "license"];
const OTHER_FIELDS: [&str; 8] =
    ["version", "description", "tools", "credentials", "host_capabilities", "storage", "runtime", "agent_tools"];

/// The failures and notes of a manifest; none when it is clean.
pub fn findings(manifest: &Value) -> Vec<Finding> {
    let mut found = examine(manifest).0;
    found.retain(|finding| finding.outcome != Outcome::Blocked);
    found
}

/// A verdict for every rule. Without a manifest, all are blocked.
pub fn verdicts(manifest: Option<&Value>) -> Findings {
    let Some(manifest) = manifest else {
        let mut found = Findings::default();
        found.block_rest(&RULES.map(|(rule, _)| rule), "there is no manifest to read");
        return found;
    };
    let mut found = examine(manifest);
    for (rule, evidence) in RULES {
        found.otherwise_pass(rule, evidence);
    }
    found.0.sort_by_key(|finding| RULES.iter().position(|(rule, _)| *rule == finding.rule));
    found
}

fn examine(manifest: &Value) -> Findings {
    let mut found = Findings::default();
    match bare_object(manifest) {
        Ok(manifest) => {
            version(manifest, &mut found);
            labels(manifest, &mut found);
            declarations::examine(manifest, &mut found);
            tools::examine(manifest, &mut found);
        }
        Err(evidence) => {
            found.add(ENVELOPE.fail(evidence, "make `result` the manifest object itself"));
            found.block_rest(&RULES.map(|(rule, _)| rule), "Anna cannot load this manifest");
        }
    }
    found
}

fn bare_object(manifest: &Value) -> Result<&Object, String> {
    let object = match manifest {
        Value::Object(object) => object,
        Value::String(_) => return Err("the manifest is encoded as a JSON string".to_owned()),
        other => return Err(format!("the manifest is {}, not an object", quote(other))),
    };
    match ["manifest", "data", "result"].into_iter().find(|key| object.contains_key(*key)) {
        Some(key) if !object.contains_key("tools") => Err(format!("the manifest is wrapped in `{key}`")),
        _ => Ok(object),
    }
}

fn version(manifest: &Object, found: &mut Findings) {
    let version = manifest.get("version");
    if version.and_then(Value::as_str).is_none_or(|text| semver::Version::parse(text).is_err()) {
        let evidence = format!("`version` is {}", quote_field(version));
        found.add(VERSION.fail(evidence, "use a SemVer string, such as \"1.0.0\""));
    }
}

fn labels(manifest: &Object, found: &mut Findings) {
    required_text(manifest, "description", "the manifest", LABELS, found);
    optional(manifest, &TEXT_FIELDS, TEXT, "the manifest", LABELS, found);
    for (key, why) in [("name", "older Agents require it"), ("display_name", "users see it")] {
        if field(manifest, key).is_none() {
            found.add(LABELS.note(format!("there is no `{key}`"), format!("add one, as {why}")));
        }
    }
    let known = [TEXT_FIELDS.as_slice(), &OTHER_FIELDS].concat();
    unknown_fields(manifest, &known, "the manifest", LABELS, found);
}

/// A kind of JSON value: what to call it, and how to tell it.
type Kind = (&'static str, fn(&Value) -> bool);
const TEXT: Kind = ("a string", Value::is_string);
const FLAG: Kind = ("true or false", Value::is_boolean);

/// Many serialisers write `null` for a field that is not set.
fn field<'a>(object: &'a Object, key: &str) -> Option<&'a Value> {
    object.get(key).filter(|value| !value.is_null())
}

fn required_text(object: &Object, key: &str, place: &str, rule: Rule, found: &mut Findings) {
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

fn optional(object: &Object, keys: &[&str], kind: Kind, place: &str, rule: Rule, found: &mut Findings) {
    let (name, matches) = kind;
    for key in keys {
        if let Some(value) = field(object, key).filter(|value| !matches(value)) {
            let evidence = format!("`{key}` of {place} is {}", quote(value));
            found.add(rule.fail(evidence, format!("make it {name}")));
        }
    }
}

fn unknown_fields(object: &Object, known: &[&str], place: &str, rule: Rule, found: &mut Findings) {
    for key in object.keys().filter(|key| !known.contains(&key.as_str())) {
        let fix = match slip_for(key, known) {
            Some(meant) => format!("rename it to `{meant}`"),
            None => "none needed, unless the tool relies on it".to_owned(),
        };
        found.add(rule.note(format!("Anna ignores `{key}` of {place}"), fix));
    }
}

/// The objects in a list of named things, each with the words that point to it in evidence.
fn named<'a>(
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
