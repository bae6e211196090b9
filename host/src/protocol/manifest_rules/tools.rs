//! The entries of a manifest's `tools`.

use serde_json::Value;

use super::fields::{FLAG, Object, field, named, optional, required_text, unknown_fields};
use super::parameters;
use super::rules::{PARAMETERS, TIMEOUTS, TOOLS, TYPES, VALUES};
use crate::protocol::finding::{Findings, quote, quote_field};
use crate::protocol::spelling::slip_for;

const FIELDS: [&str; 6] = ["name", "description", "parameters", "timeout", "streaming", "multi_account"];
const SCHEMA_FIELDS: [&str; 2] = ["inputSchema", "input_schema"];
const USE_A_LIST: &str = "write `parameters` as a list of {name, type, description}";

pub(super) fn examine(manifest: &Object, found: &mut Findings) {
    let tools = manifest.get("tools");
    let Some(list) = tools.and_then(Value::as_array).filter(|list| !list.is_empty()) else {
        let evidence = format!("`tools` is {}", quote_field(tools));
        found.add(TOOLS.fail(evidence, "list at least one tool"));
        return found.block_rest(&[TIMEOUTS, PARAMETERS, TYPES, VALUES], "there are no tools");
    };
    for (place, tool) in named(list, |name| format!("tool {name}"), TOOLS, found) {
        required_text(tool, "description", &place, TOOLS, found);
        optional(tool, &["streaming", "multi_account"], FLAG, &place, TOOLS, found);
        timeout(tool, &place, found);
        match field(tool, "parameters") {
            Some(Value::Array(list)) if !list.is_empty() => parameters::examine(list, &place, found),
            Some(Value::Array(_)) | None => misplaced_parameters(tool, &place, found),
            Some(other) => {
                found.add(PARAMETERS.fail(
                    format!("`parameters` of {place} is {}; Anna reads no JSON Schema", quote(other)),
                    USE_A_LIST,
                ))
            }
        }
        unknown_fields(tool, &FIELDS, &place, TOOLS, found);
    }
}

fn timeout(tool: &Object, place: &str, found: &mut Findings) {
    if let Some(timeout) = field(tool, "timeout")
        && timeout.as_u64().is_none_or(|seconds| seconds == 0)
    {
        let evidence = format!("`timeout` of {place} is {}", quote(timeout));
        found.add(TIMEOUTS.fail(evidence, "give whole seconds above 0, such as 60"));
    }
}

/// A tool that seems to take nothing may only have its parameters under another key.
fn misplaced_parameters(tool: &Object, place: &str, found: &mut Findings) {
    for key in tool.keys().filter(|key| *key != "parameters") {
        if SCHEMA_FIELDS.contains(&key.as_str()) || slip_for(key, &["parameters"]).is_some() {
            let evidence = format!("Anna does not read `{key}`, so {place} has no parameters");
            found.add(PARAMETERS.fail(evidence, USE_A_LIST));
        }
    }
}
