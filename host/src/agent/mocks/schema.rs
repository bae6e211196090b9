//! A value that a JSON Schema allows, for the mock of a structured reply.

use serde_json::{Value, json};

/// Anna allows no deeper schema, and one that refers to itself has no end.
const MAX_DEPTH: usize = 8;
const MAX_REPEATS: u64 = 16;
const MAX_VALUES: usize = 1000;
const TEXT: &str = "text";

pub(super) fn sample(schema: &Value) -> Value {
    Sampler { root: schema, room: MAX_VALUES }.value(schema, MAX_DEPTH)
}

struct Sampler<'a> {
    root: &'a Value,
    room: usize,
}

impl Sampler<'_> {
    fn value(&mut self, schema: &Value, depth: usize) -> Value {
        if depth == 0 || self.room == 0 {
            return Value::Null;
        }
        self.room -= 1;
        if let Some(given) = schema.get("const").or(schema["enum"].get(0)) {
            return given.clone();
        }
        let named = schema["$ref"].as_str().and_then(|name| self.root.pointer(name.strip_prefix('#')?));
        if let Some(other) = named.or(["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema[key].get(0))) {
            return self.value(other, depth - 1);
        }
        let at_least = |key: &str, usual| schema[key].as_u64().unwrap_or(usual).min(MAX_REPEATS) as usize;
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("string") => TEXT.repeat(at_least("minLength", 1).div_ceil(TEXT.len()).max(1)).into(),
            Some("integer" | "number") => schema.get("minimum").or(schema.get("maximum")).cloned().unwrap_or(json!(1)),
            Some("boolean") => true.into(),
            Some("null") => Value::Null,
            Some("array") => {
                let count = at_least("minItems", 0).max(usize::from(depth > MAX_DEPTH / 2));
                (0..count).map(|_| self.value(&schema["items"], depth - 1)).collect()
            }
            _ => {
                let members = schema["properties"].as_object().into_iter().flatten();
                members.map(|(key, member)| (key, self.value(member, depth - 1))).collect()
            }
        }
    }
}
