use serde_json::{Value, json};

use super::rules::*;
use super::*;

const TOOL: &str = "/tools/0";
const COUNT: &str = "/tools/0/parameters/0";
const TAGS: &str = "/tools/0/parameters/1";
const FILTER: &str = "/tools/0/parameters/2";

fn clean() -> Value {
    json!({
        "name": "notes", "display_name": "Notes", "version": "1.0.0-rc.1", "description": "Keeps notes",
        "credentials": [{"name": "API_KEY", "required": false}],
        "host_capabilities": ["aps.kv", "llm.audio.speak"],
        "storage": {"scopes": {"user": "rw"}},
        "runtime": "python",
        "tools": [{"name": "list", "description": "Lists notes", "timeout": 30, "parameters": [
            {"name": "count", "type": "integer", "description": "How many",
             "required": false, "default": 1, "enum": [1, 10]},
            {"name": "tags", "type": "array", "description": "Which", "items": {"type": "string"}},
            {"name": "filter", "type": "object", "description": "More"},
        ]}],
    })
}

/// The clean manifest with one key of one object set, or removed by `null`.
fn with(object: &str, key: &str, value: Value) -> Value {
    let mut manifest = clean();
    let object = manifest.pointer_mut(object).unwrap().as_object_mut().unwrap();
    match value {
        Value::Null => object.remove(key),
        value => object.insert(key.to_owned(), value),
    };
    manifest
}

fn only_tool(tool: Value) -> Value {
    with("", "tools", json!([tool]))
}

#[test]
fn a_clean_manifest_passes_every_rule() {
    assert!(findings(&clean()).is_empty(), "{:?}", findings(&clean()));
    let verdicts = verdicts(Some(&clean())).0;
    assert_eq!(verdicts.len(), RULES.len());
    assert!(verdicts.iter().all(|finding| finding.outcome == Outcome::Pass));
}

#[test]
fn each_mistake_fails_its_rule_alone() {
    let tool = clean()["tools"][0].clone();
    let cases = [
        (json!({"manifest": clean()}), ENVELOPE, "wrapped in `manifest`"),
        (json!({"success": true, "data": clean()}), ENVELOPE, "wrapped in `data`"),
        (json!(clean().to_string()), ENVELOPE, "JSON string"),
        (json!([]), ENVELOPE, "not an object"),
        (with("", "version", Value::Null), VERSION, "is missing"),
        (with("", "version", json!("1.0")), VERSION, "SemVer"),
        (with("", "description", Value::Null), LABELS, "`description` of the manifest"),
        (with("", "author", json!({"name": "Ada"})), LABELS, "make it a string"),
        (with("", "credentials", json!({"API_KEY": {}})), CREDENTIALS, "make it a list"),
        (with("", "credentials", json!(["API_KEY"])), CREDENTIALS, "an object with a `name`"),
        (with("/credentials/0", "sensitive", json!("yes")), CREDENTIALS, "true or false"),
        (with("", "host_capabilities", json!({"llm.sample": true})), CAPABILITIES, "a list"),
        (with("", "host_capabilities", json!(["storage"])), CAPABILITIES, "`aps.kv`"),
        (with("", "host_capabilities", json!(["storage.user"])), CAPABILITIES, "`aps.kv`"),
        (with("", "host_capabilities", json!(["llm.smaple"])), CAPABILITIES, "use `llm.sample`"),
        (with("", "storage", json!({"scopes": ["user"]})), STORAGE, "\"rw\""),
        (with("", "tools", json!([])), TOOLS, "at least one"),
        (with("", "tools", json!([tool, tool])), TOOLS, "tool `list` is listed twice"),
        (with(TOOL, "name", json!("")), TOOLS, "give it a `name`"),
        (with(TOOL, "description", Value::Null), TOOLS, "`description` of tool `list`"),
        (with(TOOL, "streaming", json!(1)), TOOLS, "true or false"),
        (with(TOOL, "timeout", json!(1.5)), TIMEOUTS, "whole seconds"),
        (with(TOOL, "timeout", json!(0)), TIMEOUTS, "whole seconds"),
        (with(TOOL, "parameters", json!({"type": "object"})), PARAMETERS, "JSON Schema"),
        (only_tool(json!({"name": "a", "description": "A", "inputSchema": {}})), PARAMETERS, "`inputSchema`"),
        (only_tool(json!({"name": "a", "description": "A", "input_schema": {}})), PARAMETERS, "`input_schema`"),
        (only_tool(json!({"name": "a", "description": "A", "paramters": []})), PARAMETERS, "`paramters`"),
        (with(COUNT, "name", Value::Null), PARAMETERS, "parameter number 1 of tool `list`"),
        (with(COUNT, "name", json!("tags")), PARAMETERS, "listed twice"),
        (with(COUNT, "description", Value::Null), PARAMETERS, "is missing"),
        (with(COUNT, "required", json!("false")), PARAMETERS, "true or false"),
        (with(COUNT, "type", Value::Null), TYPES, "is missing"),
        (with(COUNT, "type", json!("int")), TYPES, "use \"integer\""),
        (with(COUNT, "type", json!("float")), TYPES, "use \"number\""),
        (with(COUNT, "type", json!("float64")), TYPES, "use \"number\""),
        (with(COUNT, "type", json!("bool")), TYPES, "use \"boolean\""),
        (with(COUNT, "type", json!("null")), TYPES, "use one of"),
        (with(COUNT, "type", json!(["integer", "null"])), TYPES, "use one of"),
        (with(TAGS, "items", json!({"type": "str"})), TYPES, "use \"string\""),
        (with(TAGS, "items", json!("string")), TYPES, "`items.type`"),
        (with(TAGS, "items_type", json!("number")), TYPES, "they differ"),
        (with(COUNT, "default", json!("1")), VALUES, "declared type (integer)"),
        (with(COUNT, "default", json!(2)), VALUES, "outside its `enum`"),
        (with(COUNT, "enum", json!([1, 1.5])), VALUES, "declared type"),
        (with(COUNT, "enum", json!([])), VALUES, "one or more"),
        (with(TAGS, "default", json!([1])), VALUES, "`default` of parameter `tags`"),
    ];
    for (rule, _) in RULES {
        assert!(cases.iter().any(|case| case.1 == rule), "no case fails {rule:?}");
    }
    for (manifest, rule, text) in cases {
        let mut failures = findings(&manifest);
        failures.retain(Finding::is_failure);
        assert!(failures.iter().all(|failure| failure.rule == rule), "{text}: {failures:?}");
        assert!(failures.iter().any(|f| f.to_string().contains(text)), "{text}: {failures:?}");
    }
}

#[test]
fn harmless_oddities_are_notes() {
    let cases = [
        (with("", "name", Value::Null), "no `name`"),
        (with("", "licence", json!("MIT")), "rename it to `license`"),
        (with(TOOL, "inputSchema", json!({})), "ignores `inputSchema`"),
        (with(FILTER, "properties", json!({})), "ignores `properties`"),
        (with(FILTER, "additionalProperties", json!(false)), "ignores `additionalProperties`"),
        (with(FILTER, "required", json!(["a"])), "nested `required`"),
        (with(FILTER, "description", json!("")), "is empty"),
        (with(COUNT, "required", Value::Null), "has a default, but is required"),
        (with(TAGS, "items", Value::Null), "assumes strings"),
        (with(TAGS, "items_type", json!("string")), "keep one"),
    ];
    for (manifest, text) in cases {
        let found = findings(&manifest);
        assert!(
            matches!(&found[..], [note] if !note.is_failure() && note.to_string().contains(text)),
            "{text}: {found:?}"
        );
    }
}

#[test]
fn rules_that_cannot_run_are_blocked() {
    let verdicts = verdicts(Some(&json!({"manifest": clean()}))).0;
    assert!(verdicts[1..].iter().all(|finding| finding.outcome == Outcome::Blocked));
}
