//! Values as a case expects them: exact, or with patterns for the parts that vary.

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::protocol::Json;

pub const ANY: &str = "$any";
pub const CONTAINS: &str = "$contains";
const BETWEEN: &str = "$between";
pub const MORE: &str = "$more";
/// For a value that would be read as a pattern.
const EXACTLY: &str = "$exactly";

enum Pattern<'a> {
    Any,
    Contains(&'a Value),
    Between(&'a Value),
    Exactly(&'a Value),
}

pub fn fits(expected: &Value, actual: &Value) -> bool {
    match (pattern(expected), expected, actual) {
        (Some(Pattern::Any), ..) => true,
        (Some(Pattern::Exactly(value)), ..) => equal(value, actual),
        (Some(Pattern::Contains(parts)), ..) => actual
            .as_str()
            .is_some_and(|text| texts(parts).is_some_and(|parts| parts.iter().all(|it| text.contains(it)))),
        (Some(Pattern::Between(ends)), ..) => {
            range(ends).zip(actual.as_f64()).is_some_and(|(range, it)| range.contains(&it))
        }
        (None, Value::Array(wanted), Value::Array(items)) => {
            wanted.len() == items.len() && wanted.iter().zip(items).all(|(wanted, item)| fits(wanted, item))
        }
        (None, Value::Object(wanted), Value::Object(members)) => {
            let is_met = |(key, wanted): (&String, _)| members.get(key).is_some_and(|member| fits(wanted, member));
            named(wanted).all(is_met) && (allows_more(wanted) || named(wanted).count() == members.len())
        }
        (None, ..) => equal(expected, actual),
    }
}

/// `expected`, changed as little as it takes for `actual` to fit.
pub fn mended(expected: &Value, actual: &Value) -> Value {
    match (pattern(expected), expected, actual) {
        _ if fits(expected, actual) => expected.clone(),
        (None, Value::Array(wanted), Value::Array(items)) => {
            let item = |(at, item)| wanted.get(at).map_or_else(|| exact(item), |wanted| mended(wanted, item));
            items.iter().enumerate().map(item).collect()
        }
        (None, Value::Object(wanted), Value::Object(members)) if !members.keys().any(|key| is_reserved(key)) => {
            let kept = wanted.iter().filter_map(|(key, wanted)| match members.get(key) {
                Some(member) => Some((key.clone(), mended(wanted, member))),
                None => (key == MORE).then(|| (key.clone(), wanted.clone())),
            });
            let added = members.iter().filter(|(key, _)| !allows_more(wanted) && !wanted.contains_key(*key));
            kept.chain(added.map(|(key, member)| (key.clone(), exact(member)))).collect()
        }
        _ => exact(actual),
    }
}

/// What only `value` fits.
pub fn exact_json(value: &Json) -> Json {
    let mut is_ambiguous = false;
    let value = value.map_scalars(|text| {
        is_ambiguous |= is_reserved(text);
        None
    });
    if is_ambiguous { crate::protocol::Object::default().with(EXACTLY, value).into() } else { value }
}

/// Refuses a pattern that nothing could fit.
pub fn check(expected: &Value) -> Result<()> {
    match (pattern(expected), expected) {
        (Some(Pattern::Contains(parts)), _) => {
            ensure!(texts(parts).is_some(), r#"`{CONTAINS}` takes a list of texts, such as ["a", "b"]"#)
        }
        (Some(Pattern::Between(ends)), _) => {
            ensure!(range(ends).is_some(), "`{BETWEEN}` takes two numbers, the lower first, such as [1, 5]")
        }
        (None, Value::Array(items)) => items.iter().try_for_each(check)?,
        (None, Value::Object(members)) => {
            ensure!(members.get(MORE).is_none_or(Value::is_boolean), "`{MORE}` takes true or false");
            members.values().try_for_each(check)?;
        }
        _ => {}
    }
    Ok(())
}

/// Guests differ on whether they write `3` or `3.0`.
pub fn equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => one == other,
    }
}

/// What a tree cannot hold, such as half a surrogate pair, is compared as its text.
pub fn value_of(json: &Json) -> Value {
    json.decode().unwrap_or_else(|| json.without_spacing().to_string().into())
}

fn exact(value: &Value) -> Value {
    value_of(&exact_json(&value.clone().into()))
}

fn pattern(expected: &Value) -> Option<Pattern<'_>> {
    let member = |key| expected.get(key);
    let any = (expected == ANY).then_some(Pattern::Any);
    any.or(member(EXACTLY).map(Pattern::Exactly))
        .or(member(CONTAINS).map(Pattern::Contains))
        .or(member(BETWEEN).map(Pattern::Between))
}

fn is_reserved(word: &str) -> bool {
    [ANY, CONTAINS, BETWEEN, MORE, EXACTLY].contains(&word)
}

fn named(wanted: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    wanted.iter().filter(|(key, _)| *key != MORE)
}

fn allows_more(wanted: &Map<String, Value>) -> bool {
    wanted.get(MORE) == Some(&Value::Bool(true))
}

fn texts(parts: &Value) -> Option<Vec<&str>> {
    parts.as_str().map(|only| vec![only]).or_else(|| parts.as_array()?.iter().map(Value::as_str).collect())
}

fn range(ends: &Value) -> Option<std::ops::RangeInclusive<f64>> {
    let [low, high] = ends.as_array()?.as_slice() else { return None };
    Some(low.as_f64()?..=high.as_f64()?).filter(|range| !range.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_pattern_tells_two_values_apart() {
        for (expected, fitting, differing) in [
            (json!(3), json!(3.0), json!("3")),
            (json!(9007199254740993_u64), json!(9007199254740993_u64), json!(9007199254740992_u64)),
            (json!([1]), json!([1]), json!([1, 2])),
            (json!({ "a": "$any" }), json!({ "a": null }), json!({})),
            (json!({ "a": 1, "$more": false }), json!({ "a": 1 }), json!({ "a": 1, "b": null })),
            (json!({ "$more": true, "a": 1 }), json!({ "a": 1, "b": 2 }), json!({ "a": 2 })),
            (json!({ "$contains": ["a", "b"] }), json!("ba"), json!("a")),
            (json!({ "$between": [1, 2] }), json!(1.5), json!(3)),
            (json!({ "$exactly": "$any" }), json!("$any"), json!("b")),
        ] {
            assert!(fits(&expected, &fitting) && !fits(&expected, &differing), "{expected}");
        }
    }

    #[test]
    fn mending_keeps_the_patterns_that_still_fit() {
        let expected = json!({ "id": "$any", "n": 1, "gone": 0, "in": { "$more": true, "a": [1] } });
        let actual = json!({ "new": "$any", "in": { "a": [1, 2], "b": 0 }, "n": 2, "id": 7 });
        let wanted =
            json!({ "id": "$any", "n": 2, "in": { "$more": true, "a": [1, 2] }, "new": { "$exactly": "$any" } });
        assert_eq!(mended(&expected, &actual).to_string(), wanted.to_string());
    }

    fn values() -> impl Strategy<Value = Value> {
        let word = || prop::sample::select(vec!["a", "b", ANY, MORE, CONTAINS, BETWEEN, EXACTLY]);
        let leaf = prop_oneof![
            word().prop_map(Value::from),
            (0..3).prop_map(Value::from),
            any::<bool>().prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 12, 3, move |inner| {
            let list = prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from);
            prop_oneof![list, prop::collection::vec((word(), inner), 0..3).prop_map(Value::from_iter)]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn a_value_fits_whatever_was_mended_for_it(expected in values(), actual in values()) {
            prop_assert!(fits(&mended(&expected, &actual), &actual));
        }
    }
}
