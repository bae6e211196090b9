//! The rules for a protocol manifest, which is the result of `describe`.

mod declarations;
mod fields;
mod parameters;
mod rules;
#[cfg(test)]
mod tests;
mod tools;

use serde_json::Value;

use self::fields::{Object, TEXT, field, optional, required_text, unknown_fields};
use self::rules::{ENVELOPE, LABELS, RULES, VERSION};
use super::finding::{Finding, Findings, Outcome, quote, quote_field};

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
