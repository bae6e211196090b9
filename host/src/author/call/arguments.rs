//! The command line's `KEY=VALUE` pairs, typed by the tool's manifest.

use anyhow::{Context, Result, bail};

use crate::protocol::{Json, Object};

/// Adds `pairs` to `arguments`, replacing members of the same name. `tool` is the
/// tool's entry in the manifest; without one, every value is a string.
pub(super) fn add_pairs(arguments: &mut Object, pairs: &[(String, String)], tool: Option<&Object>) -> Result<()> {
    for (key, _) in pairs {
        let texts: Vec<&str> = pairs.iter().filter(|(other, _)| other == key).map(|(_, text)| text.as_str()).collect();
        let parameter = tool.map(|tool| parameter(tool, key)).transpose()?.unwrap_or_default();
        let value = match (parameter.decode::<String>("type").as_deref(), texts.as_slice()) {
            (Some("array"), texts) => list(texts, item_type(&parameter).as_deref()),
            (kind, [text]) => typed(text, kind),
            _ => bail!("`{key}` is given {} times, but only an array takes several values", texts.len()),
        };
        arguments.set(key, value.with_context(|| format!("bad value for `{key}`"))?);
    }
    Ok(())
}

fn parameter(tool: &Object, key: &str) -> Result<Object> {
    let name = |parameter: &Object| parameter.decode::<String>("name");
    let parameters: Vec<_> = tool.objects("parameters").collect();
    if let Some(parameter) = parameters.iter().find(|parameter| name(parameter).as_deref() == Some(key)) {
        return Ok(parameter.clone());
    }
    let names: Vec<_> = parameters.iter().filter_map(name).collect();
    bail!(
        "the tool has no parameter `{key}`; it takes {}. To send an undeclared argument, use --args",
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    )
}

fn item_type(parameter: &Object) -> Option<String> {
    let items = parameter.get("items").and_then(Json::to_object);
    items.and_then(|items| items.decode("type")).or_else(|| parameter.decode("items_type"))
}

/// One text that opens with a bracket is the whole array; otherwise each text is one item.
fn list(texts: &[&str], item_type: Option<&str>) -> Result<Json> {
    if let [text] = texts
        && text.trim_start().starts_with('[')
    {
        return typed(text, Some("array"));
    }
    let items: Result<Vec<_>> = texts.iter().map(|text| typed(text, item_type)).collect();
    Ok(Json::list(items?))
}

fn typed(text: &str, kind: Option<&str>) -> Result<Json> {
    let spelling = text.trim();
    let is_number = spelling.starts_with(|first: char| first == '-' || first.is_ascii_digit());
    let (fits, wanted) = match kind {
        Some("integer") => (is_number && spelling.parse().is_ok_and(|n: f64| n.trunc() == n), "an integer, such as 3"),
        Some("number") => (is_number, "a number, such as 2.5"),
        Some("boolean") => (matches!(spelling, "true" | "false"), "true or false"),
        Some("array") => (spelling.starts_with('['), r#"a JSON array, such as '["a","b"]'"#),
        Some("object") => (spelling.starts_with('{'), r#"a JSON object, such as '{"a":1}'"#),
        _ => return Ok(text.into()),
    };
    match Json::parse(spelling) {
        Ok(value) if fits => Ok(value),
        Err(error) if fits && !is_number => bail!("`{text}` is not {wanted} ({error})"),
        _ => bail!("`{text}` is not {wanted}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Manifest;

    const MANIFEST: &str = r#"{"tools":[{"name":"t","parameters":[
        {"name":"s","type":"string"}, {"name":"i","type":"integer"}, {"name":"n","type":"number"},
        {"name":"b","type":"boolean"}, {"name":"o","type":"object"}, {"name":"words","type":"array"},
        {"name":"counts","type":"array","items":{"type":"integer"}},
        {"name":"flags","type":"array","items_type":"boolean"}]}]}"#;

    fn arguments(pairs: &[&str]) -> Result<String, String> {
        let manifest = Manifest::parse(MANIFEST.as_bytes()).unwrap();
        let pairs = pairs.iter().map(|pair| pair.split_once('=').unwrap());
        let pairs: Vec<_> = pairs.map(|(key, text)| (key.to_owned(), text.to_owned())).collect();
        let mut arguments = Object::default();
        add_pairs(&mut arguments, &pairs, Some(&manifest.tools[0].entry)).map_err(|error| format!("{error:#}"))?;
        Ok(Json::from(arguments).to_string())
    }

    #[test]
    fn values_take_the_declared_type_and_keep_their_spelling() {
        for (pairs, expected) in [
            (&["s=007", "i=123456789012345678901"][..], r#"{"s":"007","i":123456789012345678901}"#),
            (&["s= a=\"b\" ", "n=-1.50e3", "b=false"], r#"{"s":" a=\"b\" ","n":-1.50e3,"b":false}"#),
            (&["s=", "o={\"z\":1,\n\"a\":2}"], r#"{"s":"","o":{"z":1, "a":2}}"#),
            (
                &["words=1", "counts=1", "words=a,b", "flags=true"],
                r#"{"words":["1","a,b"],"counts":[1],"flags":[true]}"#,
            ),
            (&["words=[]", "counts=[1, 2]"], r#"{"words":[],"counts":[1, 2]}"#),
        ] {
            assert_eq!(arguments(pairs).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused_with_what_would() {
        for (pairs, expected) in [
            (&["i=2.5"][..], "`i`: `2.5` is not an integer"),
            (&["i=1,000"], "not an integer"),
            (&["i="], "not an integer"),
            (&["n=1,5"], "not a number"),
            (&["n=NaN"], "not a number"),
            (&["n=\"1\""], "not a number"),
            (&["b=yes"], "true or false"),
            (&["o=[]"], "not a JSON object"),
            (&["words=[a,b]"], "not a JSON array"),
            (&["counts=1", "counts=x"], "`x` is not an integer"),
            (&["s=a", "s=b"], "given 2 times"),
            (&["word=a"], "it takes s, i, n, b, o, words, counts, flags"),
        ] {
            let error = arguments(pairs).unwrap_err();
            assert!(error.contains(expected), "{pairs:?}: {error}");
        }
    }
}
