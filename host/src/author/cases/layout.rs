//! JSON as a person would lay it out in a case: what is short stays on one line.

use crate::protocol::Json;

const MAX_LINE_BYTES: usize = 100;
/// Below this depth a value stays on one line, however long.
const MAX_DEPTH: usize = 12;

pub fn laid_out(json: &Json) -> String {
    at_depth(&json.without_spacing(), 0)
}

fn at_depth(json: &Json, depth: usize) -> String {
    let (ends, items) = match (json.to_object(), json.to_list()) {
        _ if depth > MAX_DEPTH => return json.to_string(),
        (Some(mut object), _) => {
            let mut members = Vec::new();
            object.retain(|key, value| {
                members.push(format!("{}: {}", Json::from(key), at_depth(value, depth + 1)));
                true
            });
            (['{', '}'], members)
        }
        (_, Some(list)) => (['[', ']'], list.iter().map(|item| at_depth(item, depth + 1)).collect()),
        _ => return json.to_string(),
    };
    let ([open, close], line) = (ends, items.join(", "));
    if line.len() <= MAX_LINE_BYTES && !line.contains('\n') {
        return format!("{open}{line}{close}");
    }
    format!("{open}\n  {}\n{close}", items.join(",\n").replace('\n', "\n  "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_long_takes_several_lines() {
        let long = "x".repeat(MAX_LINE_BYTES);
        let json = Json::parse(&format!(r#"{{"a":{{"b":[1.50,{{}}]}},"c":["{long}","\n"]}}"#)).unwrap();
        let expected =
            format!("{{\n  \"a\": {{\"b\": [1.50, {{}}]}},\n  \"c\": [\n    \"{long}\",\n    \"\\n\"\n  ]\n}}");
        assert_eq!(laid_out(&json), expected);
    }
}
