//! Compares a value with what a case expects, by the rules in docs/developing.md.

use serde_json::{Value, json};

/// Fails with the place of the first difference.
pub fn check(place: &str, expected: &Value, actual: &Value) -> Result<(), String> {
    let fits = match (expected, actual) {
        (Value::String(any), _) if any == "$any" => true,
        (_, Value::String(text)) if expected["$contains"].is_array() => {
            expected["$contains"].as_array().unwrap().iter().all(|part| text.contains(part.as_str().unwrap()))
        }
        (_, Value::Number(number)) if expected["$between"].is_array() => {
            (expected["$between"][0].as_f64()..=expected["$between"][1].as_f64()).contains(&number.as_f64())
        }
        (Value::Number(wanted), Value::Number(number)) => wanted.as_f64() == number.as_f64(),
        (Value::Array(wanted), Value::Array(items)) if wanted.len() == items.len() => {
            for (index, (wanted, item)) in wanted.iter().zip(items).enumerate() {
                check(&format!("{place}[{index}]"), wanted, item)?;
            }
            true
        }
        (Value::Object(wanted), Value::Object(members)) => {
            for (key, wanted) in wanted.iter().filter(|(key, _)| *key != "$more") {
                let member = members.get(key).ok_or_else(|| format!("{place} has no {key}: {actual}"))?;
                check(&format!("{place}.{key}"), wanted, member)?;
            }
            wanted.contains_key("$more") || wanted.len() == members.len()
        }
        _ => expected == actual,
    };
    if fits { Ok(()) } else { Err(format!("{place} is {actual}, not {expected}")) }
}

/// A matcher that let everything through would pass every SDK.
#[test]
fn differences_are_found() {
    for (expected, fitting, differing) in [
        (json!(3), json!(3.0), json!("3")),
        (json!([1]), json!([1]), json!([1, 2])),
        (json!({ "a": "$any" }), json!({ "a": null }), json!({})),
        (json!({ "a": 1 }), json!({ "a": 1 }), json!({ "a": 1, "b": null })),
        (json!({ "$more": true, "a": 1 }), json!({ "a": 1, "b": 2 }), json!({ "a": 2 })),
        (json!({ "$contains": ["a", "b"] }), json!("ba"), json!("a")),
        (json!({ "$between": [1, 2] }), json!(1.5), json!(3)),
    ] {
        assert_eq!(check("it", &expected, &fitting), Ok(()));
        assert!(check("it", &expected, &differing).is_err(), "{differing} passed for {expected}");
    }
}
