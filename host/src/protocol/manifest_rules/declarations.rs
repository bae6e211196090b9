//! What a manifest asks of Anna: credentials, capabilities and storage scopes.

use serde_json::Value;

use super::fields::{FLAG, Object, TEXT, field, named, optional, unknown_fields};
use super::rules::{CAPABILITIES, CREDENTIALS, STORAGE};
use crate::protocol::CAPABILITIES as CAPABILITY_NAMES;
use crate::protocol::finding::{Findings, quote};
use crate::protocol::spelling::slip_for;

const CREDENTIAL_FIELDS: [&str; 6] = ["name", "display_name", "description", "required", "sensitive", "default"];

pub(super) fn examine(manifest: &Object, found: &mut Findings) {
    if let Some(value) = field(manifest, "credentials") {
        credentials(value, found);
    }
    if let Some(value) = field(manifest, "host_capabilities") {
        capabilities(value, found);
    }
    if let Some(value) = field(manifest, "storage") {
        storage(value, found);
    }
}

fn credentials(value: &Value, found: &mut Findings) {
    let Some(list) = value.as_array() else {
        let evidence = format!("`credentials` is {}", quote(value));
        return found.add(CREDENTIALS.fail(evidence, r#"make it a list: [{"name": "API_KEY"}]"#));
    };
    for (place, credential) in named(list, |name| format!("credential {name}"), CREDENTIALS, found) {
        optional(credential, &["display_name", "description"], TEXT, &place, CREDENTIALS, found);
        optional(credential, &["required", "sensitive"], FLAG, &place, CREDENTIALS, found);
        unknown_fields(credential, &CREDENTIAL_FIELDS, &place, CREDENTIALS, found);
    }
}

fn capabilities(value: &Value, found: &mut Findings) {
    let Some(list) = value.as_array() else {
        let evidence = format!("`host_capabilities` is {}", quote(value));
        return found.add(CAPABILITIES.fail(evidence, r#"make it a list: ["llm.sample"]"#));
    };
    for entry in list {
        let name = entry.as_str().unwrap_or_default();
        if CAPABILITY_NAMES.contains(&name) {
            continue;
        }
        let fix = if name.split(['.', '/']).next() == Some("storage") {
            "use `aps.kv` or `aps.files`, which some of Anna's pages call `storage`".to_owned()
        } else if let Some(meant) = slip_for(name, CAPABILITY_NAMES) {
            format!("use `{meant}`")
        } else {
            format!("use one of {}", CAPABILITY_NAMES.join(", "))
        };
        found.add(CAPABILITIES.fail(format!("Anna has no capability {}", quote(entry)), fix));
    }
}

fn storage(value: &Value, found: &mut Findings) {
    let scopes = value["scopes"].as_object();
    if !scopes.is_some_and(|scopes| scopes.values().all(Value::is_string)) {
        let evidence = format!("`storage` is {}", quote(value));
        found.add(STORAGE.fail(evidence, r#"write it as {"scopes": {"user": "rw"}}"#));
    }
}
