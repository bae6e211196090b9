//! Whether a reverse call meets a mock's `match`.

use serde_json::{Map, Value};

use crate::agent::pattern::equal;
use crate::protocol::Object;

pub(super) fn all_hold(conditions: &Map<String, Value>, params: &Object) -> bool {
    conditions.iter().all(|(key, wanted)| {
        if let Some(actual) = parameter(params, key).or_else(|| parameter(params, key.strip_suffix("Equals")?)) {
            return equal(&actual, wanted);
        }
        let actual = key.strip_suffix("Includes").and_then(|name| parameter(params, name));
        actual.is_some_and(|actual| includes(&actual, wanted))
    })
}

/// Where a call has `messages` and no `content`, that name stands for their texts.
fn parameter(params: &Object, name: &str) -> Option<Value> {
    params.decode(name).or_else(|| {
        let messages: Vec<Value> = params.decode("messages").filter(|_| name == "content")?;
        let texts = messages.iter().filter_map(|message| {
            let content = &message["content"];
            content.as_str().or(content["text"].as_str())
        });
        Some(texts.collect::<Vec<_>>().join("\n").into())
    })
}

fn includes(actual: &Value, wanted: &Value) -> bool {
    equal(actual, wanted)
        || match actual {
            Value::String(text) => wanted.as_str().is_some_and(|part| text.contains(part)),
            Value::Array(items) => items.iter().any(|item| includes(item, wanted)),
            Value::Object(members) => members.values().any(|member| includes(member, wanted)),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::Json;

    #[test]
    fn keys_are_bare_or_end_in_equals_or_includes() {
        let params = json!({
            "prompt": "a poster of Mars", "n": 2.0, "sizes": [1, 2], "nameEquals": "x",
            "messages": [{"role": "user", "content": {"type": "text", "text": "say \"hi\""}}],
        });
        let params = Json::from(params).to_object().unwrap();
        for (conditions, expected) in [
            (json!({}), true),
            (json!({"n": 2, "promptEquals": "a poster of Mars", "sizes": [1.0, 2]}), true),
            (json!({"promptIncludes": "Mars", "sizesIncludes": 2, "nameEquals": "x"}), true),
            (json!({"messagesIncludes": "\"hi\"", "contentIncludes": "say"}), true),
            (json!({"contentIncludes": "user"}), false),
            (json!({"prompt": "Mars"}), false),
            (json!({"promptIncludes": "mars"}), false),
            (json!({"n": "2"}), false),
            (json!({"n": 2, "absentIncludes": ""}), false),
        ] {
            assert_eq!(all_hold(conditions.as_object().unwrap(), &params), expected, "{conditions}");
        }
    }
}
