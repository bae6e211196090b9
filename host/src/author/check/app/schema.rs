//! The App manifest's `schema`, and the keys that go with it. Anna's server rewrites schemas 1 to 3 as 4.

use serde_json::Value;

use crate::protocol::finding::{Findings, Rule, quote};
use crate::protocol::spelling::nearest;

pub const SCHEMA: Rule = Rule("app.schema");

const CURRENT: u64 = 4;
#[rustfmt::skip]
const KEYS: [&str; 9] = [
    "schema", "required_executas", "optional_executas", "storage", "system_prompt_addendum",
    "user_message_prefix_template", "tags", "ui", "dev",
];
const RETIRED_KEYS: [(&str, &str); 2] = [
    ("permissions", "remove it: installing the App is the consent"),
    ("host_capabilities", r#"remove it, and declare any storage scope as "storage": {"scopes": {"user": "rw"}}"#),
];
const HOST_API_KEYS: [&str; 4] = ["credentials", "share", "conversation", "agent"];
const SCOPES: [&str; 3] = ["user", "app", "tool"];
const ACCESS: [&str; 3] = ["r", "w", "rw"];

pub fn examine(manifest: &Value, found: &mut Findings) {
    let Some(schema) =
        manifest.get("schema").map_or(Some(1), Value::as_u64).filter(|schema| (1..=CURRENT).contains(schema))
    else {
        let evidence = format!("`schema` is {}", quote(&manifest["schema"]));
        return found.add(SCHEMA.fail(evidence, format!("set it to the number {CURRENT}")));
    };
    for key in keys(manifest).filter(|key| !KEYS.contains(key)) {
        match RETIRED_KEYS.iter().find(|(retired, _)| *retired == key) {
            Some((_, fix)) if schema == CURRENT => {
                found.add(SCHEMA.fail(format!("schema {CURRENT} has no `{key}`"), *fix))
            }
            Some(_) => {}
            None => {
                let fix = format!("remove it, or did you mean `{}`?", nearest(key, &KEYS));
                found.add(SCHEMA.fail(format!("Anna knows no key {}", quote(&key.into())), fix));
            }
        }
    }
    if !manifest["storage"].is_null() && !manifest["storage"].is_object() {
        let fix = r#"write it as {"scopes": {"user": "rw"}}"#;
        found.add(SCHEMA.fail(format!("`storage` is {}", quote(&manifest["storage"])), fix));
    }
    scopes(&manifest["storage"]["scopes"], found);
    if schema == CURRENT {
        current(manifest, found);
    }
    found.otherwise_pass(SCHEMA, format!("its keys are those of schema {schema}"));
}

fn current(manifest: &Value, found: &mut Findings) {
    let mut refuse = |place: &str, key: &str, fix: &str| {
        found.add(SCHEMA.fail(format!("schema {CURRENT} has no `{place}.{}`", key.escape_debug()), fix));
    };
    let host_api = &manifest["ui"]["host_api"];
    for key in keys(host_api).filter(|key| !HOST_API_KEYS.contains(key)) {
        refuse("ui.host_api", key, "remove it: the page may use the host's API, and each tool that the App depends on");
    }
    for key in keys(&host_api["agent"]).filter(|key| *key != "tools") {
        refuse("ui.host_api.agent", key, "keep only `tools` there");
    }
    for key in keys(&manifest["storage"]).filter(|key| *key != "scopes") {
        refuse("storage", key, "keep only `scopes` there: the App's own storage needs no declaration");
    }
    if manifest["ui"].is_null() && manifest["required_executas"].as_array().is_none_or(Vec::is_empty) {
        found.add(SCHEMA.fail("the App has neither a `ui` nor a required tool", "give it one of them"));
    }
}

fn scopes(scopes: &Value, found: &mut Findings) {
    let is_valid =
        |(name, access): (&String, &Value)| SCOPES.contains(&name.as_str()) && ACCESS.iter().any(|it| access == it);
    if !scopes.is_null() && !scopes.as_object().is_some_and(|scopes| scopes.iter().all(is_valid)) {
        let fix = format!("give each of {} one of {ACCESS:?}", SCOPES.join(", "));
        found.add(SCHEMA.fail(format!("`storage.scopes` is {}", quote(scopes)), fix));
    }
}

fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}
