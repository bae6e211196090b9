//! The entries of a tool's `parameters`.

use serde_json::Value;

use super::fields::{FLAG, Object, field, named, optional, required_text, unknown_fields};
use super::rules::{PARAMETERS, TYPES, VALUES};
use crate::protocol::finding::{Findings, quote, quote_field};
use crate::protocol::spelling::slip_for;

const TYPE_NAMES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
const FIELDS: [&str; 8] = ["name", "type", "description", "required", "default", "enum", "items", "items_type"];

pub(super) fn examine(list: &[Value], tool: &str, found: &mut Findings) {
    let place_of = |name: &str| format!("parameter {name} of {tool}");
    for (place, parameter) in named(list, place_of, PARAMETERS, found) {
        required_text(parameter, "description", &place, PARAMETERS, found);
        unknown_fields(parameter, &FIELDS, &place, PARAMETERS, found);
        let kind = type_name(parameter.get("type"), "`type`", &place, found);
        requiredness(parameter, kind, &place, found);
        if let Some(kind) = kind {
            let element = element_type(parameter, kind, &place, found);
            values(parameter, kind, element, &place, found);
        }
    }
}

fn requiredness(parameter: &Object, kind: Option<&str>, place: &str, found: &mut Findings) {
    match field(parameter, "required") {
        Some(Value::Array(_)) if kind == Some("object") => {
            found.add(PARAMETERS.note(
                format!("Anna does not read the nested `required` list of {place}"),
                "check those keys in the tool",
            ))
        }
        None if field(parameter, "default").is_some() => found.add(PARAMETERS.note(
            format!("{place} has a default, but is required because `required` is left out"),
            r#"add "required": false"#,
        )),
        _ => optional(parameter, &["required"], FLAG, place, PARAMETERS, found),
    }
}

fn type_name<'a>(value: Option<&'a Value>, what: &str, place: &str, found: &mut Findings) -> Option<&'a str> {
    let name = value.and_then(Value::as_str).unwrap_or_default();
    if TYPE_NAMES.contains(&name) {
        return Some(name);
    }
    let meant = match name {
        "str" | "text" => Some("string"),
        "int" | "int32" | "int64" | "long" => Some("integer"),
        "float" | "float32" | "float64" | "double" => Some("number"),
        "bool" => Some("boolean"),
        "list" => Some("array"),
        "dict" | "map" => Some("object"),
        _ => slip_for(name, &TYPE_NAMES),
    };
    let fix = match meant {
        Some(meant) => format!("use \"{meant}\""),
        None => format!("use one of {}", TYPE_NAMES.join(", ")),
    };
    found.add(TYPES.fail(format!("{what} of {place} is {}", quote_field(value)), fix));
    None
}

/// The type of an array's elements, where it is declared and valid.
fn element_type<'a>(parameter: &'a Object, kind: &str, place: &str, found: &mut Findings) -> Option<&'a str> {
    let (items, items_type) = (field(parameter, "items"), field(parameter, "items_type"));
    if kind != "array" {
        if items.or(items_type).is_some() {
            let evidence = format!("{place} has an element type but is not an array");
            found.add(TYPES.note(evidence, "remove it"));
        }
        return None;
    }
    match (items, items_type) {
        (None, None) => {
            found.add(
                TYPES.note(
                    format!("{place} has no element type, so Anna assumes strings"),
                    r#"add "items": {"type": …}"#,
                ),
            );
            None
        }
        (None, Some(name)) => type_name(Some(name), "`items_type`", place, found),
        (Some(items), second) => {
            let both = format!("{place} has both `items` and `items_type`");
            match second {
                Some(name) if *name == items["type"] => found.add(TYPES.note(both, "keep one")),
                Some(_) => found.add(TYPES.fail(format!("{both}, and they differ"), "keep one")),
                None => {}
            }
            if let Some(items) = items.as_object() {
                unknown_fields(items, &["type"], &format!("the elements of {place}"), TYPES, found);
            }
            type_name(items.get("type"), "`items.type`", place, found)
        }
    }
}

fn values(parameter: &Object, kind: &str, element: Option<&str>, place: &str, found: &mut Findings) {
    let fits = |value: &Value| match (value.as_array(), element) {
        (Some(values), Some(element)) => values.iter().all(|value| has_type(value, element)),
        _ => has_type(value, kind),
    };
    let default = field(parameter, "default");
    if let Some(default) = default.filter(|default| !fits(default)) {
        let evidence = format!("`default` of {place} is {}", quote(default));
        found.add(VALUES.fail(evidence, format!("give a value of the declared type ({kind})")));
    }
    let Some(allowed) = field(parameter, "enum") else {
        return;
    };
    // Authors also use `enum` on an array to list what its elements may be.
    let is_element = |value| kind == "array" && has_type(value, element.unwrap_or("string"));
    match allowed.as_array() {
        Some(list) if !list.is_empty() && list.iter().all(|value| fits(value) || is_element(value)) => {
            let listed = |default: &&Value| list.iter().any(|value| same(value, default));
            if let Some(default) = default.filter(|default| kind != "array" && !listed(default)) {
                let evidence = format!("`default` of {place} is {}, outside its `enum`", quote(default));
                found.add(VALUES.fail(evidence, "add it to the list, or choose a listed value"));
            }
        }
        _ => found.add(VALUES.fail(
            format!("`enum` of {place} is {}", quote(allowed)),
            format!("list one or more values of the declared type ({kind})"),
        )),
    }
}

fn same(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && a.as_f64() == b.as_f64())
}

fn has_type(value: &Value, kind: &str) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => kind == "boolean",
        Value::Number(number) => {
            kind == "number" || (kind == "integer" && number.as_f64().is_some_and(|n| n.fract() == 0.0))
        }
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}
