//! JSON files that people edit: `executa.json`, `app.json` and the manifests.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;
use serde_json::value::RawValue;

pub struct JsonFile {
    pub value: Value,
    /// The encoding that a byte order mark at the start announced.
    pub marked_as: Option<&'static Encoding>,
    text: String,
}

impl JsonFile {
    pub fn read(path: &Path) -> Result<Self> {
        fs::read(path)
            .map_err(Into::into)
            .and_then(|bytes| Self::parse(&bytes))
            .with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, encoding, damaged) = UTF_8.decode(bytes);
        if let Some(at) = text.find(|c| c == '\0' || (damaged && c == char::REPLACEMENT_CHARACTER)) {
            let line = text[..at].matches('\n').count() + 1;
            bail!("line {line}: this is not {} text; save the file as UTF-8", encoding.name());
        }
        Ok(Self {
            value: serde_json::from_str(&text).map_err(|error| explain(&error, &text))?,
            marked_as: Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
            text: text.into_owned(),
        })
    }

    /// The file's text with one top-level member set, and all others as they were typed.
    pub fn text_with(&self, key: &str, value: &Value) -> Result<String> {
        let text = self.text.as_str();
        let members: HashMap<String, &RawValue> = serde_json::from_str(text)?;
        let newline = if text.contains("\r\n") { "\r\n  " } else { "\n  " };
        let rendered = format!("{value:#}").replace('\n', newline);
        if let Some(old) = members.get(key) {
            // A borrowed `RawValue` is a slice of the text that it was parsed from.
            let start = old.get().as_ptr().addr() - text.as_ptr().addr();
            let end = start + old.get().len();
            return Ok([&text[..start], &rendered, &text[end..]].concat());
        }
        let body = text.trim_end().strip_suffix('}').context("not a JSON object")?.trim_end();
        let comma = if members.is_empty() { "" } else { "," };
        let (key, rest) = (Value::from(key), &text[body.len()..]);
        Ok(format!("{body}{comma}{newline}{key}: {rendered}{rest}"))
    }
}

/// The parser says what it expected; people need to hear what they typed.
fn explain(error: &serde_json::Error, text: &str) -> anyhow::Error {
    if text.trim().is_empty() {
        return anyhow!("line 1: the file is empty");
    }
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let (before, rest) = (text[..at].trim_end(), &text[at..]);
    let cause = match rest.chars().next() {
        _ if error.is_eof() => "the file ends before a closing quote, `}` or `]`",
        Some('}' | ']') if before.ends_with(',') => {
            let line = before.matches('\n').count() + 1;
            return anyhow!("line {line}: JSON allows no trailing comma; remove it");
        }
        Some('/' | '#') => "JSON allows no comments; remove this one",
        Some('\'' | '‘' | '’' | '“' | '”') => "JSON needs straight double quotes",
        Some('`') => "remove the Markdown fence",
        _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => "JSON has no NaN or Infinity; write null",
        Some('\u{a0}') => "this is a no-break space; type a plain one",
        _ => return anyhow!("{error}"),
    };
    anyhow!("line {}: {cause}", error.line())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_files_as_editors_save_them() {
        let text = "\u{feff}{\r\n\t\"name\": \"Zoë 😀\"\r\n}";
        for bytes in [
            text.as_bytes().to_vec(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            assert_eq!(JsonFile::parse(&bytes).unwrap().value, json!({"name": "Zoë 😀"}));
        }
    }

    #[test]
    fn names_the_line_and_the_cause() {
        let cases: [(&[u8], &str); 11] = [
            (b"{\n\"a\": 1,\n\n}", "line 2: JSON allows no trailing comma"),
            (b"{\"a\": [\r\n1,\r\n]}", "line 2: JSON allows no trailing comma"),
            (b"{\n// why\n\"a\": 1}", "line 2: JSON allows no comments"),
            (b"{\n\n\"a\": 1 /* why */}", "line 3: JSON allows no comments"),
            ("{\n\"é\": “b”}".as_bytes(), "line 2: JSON needs straight double quotes"),
            (b"{\n\"a\": \"Zo\xeb\"}", "line 2: this is not UTF-8 text"),
            (b"{\0}\0", "line 1: this is not UTF-8 text"),
            (b"{\n\"a\": [1", "line 2: the file ends before"),
            (b"```json\n{}\n```", "line 1: remove the Markdown fence"),
            (b"[\n-Infinity]", "line 2: JSON has no NaN"),
            (b"", "line 1: the file is empty"),
        ];
        for (bytes, expected) in cases {
            let error = JsonFile::parse(bytes).err().unwrap().to_string();
            assert!(error.starts_with(expected), "{error:?} is not {expected:?}");
        }
    }

    #[test]
    fn setting_a_member_leaves_the_others_as_typed() {
        let set = |text: &str| JsonFile::parse(text.as_bytes()).unwrap().text_with("k", &json!([1])).unwrap();
        assert_eq!(set(r#"{"a":1.10,"k":0, "b":1e2}"#), "{\"a\":1.10,\"k\":[\n    1\n  ], \"b\":1e2}");
        assert_eq!(set("{\r\n  \"a\": {}\r\n}\r\n"), "{\r\n  \"a\": {},\r\n  \"k\": [\r\n    1\r\n  ]\r\n}\r\n");
        assert_eq!(set("{}"), "{\n  \"k\": [\n    1\n  ]}");
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(2048))]

        #[test]
        fn no_text_panics(text in "[{}\\[\\]\",:/\\\\ \r\n1é“]{0,12}") {
            if let Ok(file) = JsonFile::parse(text.as_bytes()) {
                let _ = file.text_with("k", &json!(1));
            }
        }
    }
}
