//! The files that `--mock` names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::value::RawValue;

use crate::agent::{Mock, Mocks};
use crate::author::json_text::{explain, read_text};

pub(super) fn read(files: &[PathBuf]) -> Result<Mocks> {
    let mut mocks = Vec::new();
    for file in files {
        mocks.extend(parse(&read_text(file)?).with_context(|| format!("bad mock file {}", file.display()))?);
    }
    Ok(Mocks::of_files(mocks))
}

/// Reads a stream of values, not of lines, so that a long mock may be spread over several.
fn parse(text: &str) -> Result<Vec<Mock>> {
    let is_comment = |line: &str| ["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark));
    let text = text.lines().map(|line| if is_comment(line) { "" } else { line }).collect::<Vec<_>>().join("\n");
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>();
    let mut mocks = Vec::new();
    loop {
        let rest = text[values.byte_offset()..].trim_ascii_start();
        let lines_before = || text[..text.len() - rest.len()].matches('\n').count();
        let mock = match values.next() {
            None => return Ok(mocks),
            Some(Ok(value)) => Mock::parse(value.get(), lines_before() + 1),
            Some(Err(error)) => Err(explain(error, &("\n".repeat(lines_before()) + rest))),
        };
        mocks.push(mock.with_context(|| format!("the mock on line {}", lines_before() + 1))?);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mock_may_be_spread_over_lines_between_comments() {
        let file = r#"
            # The first has two lines.
            {"ns":"web","method":"search",
             "result":1}
            // The second has one.
            {"ns":"web","method":"fetch","result":2}"#;
        assert_eq!(parse(file).unwrap().len(), 2);
    }

    #[test]
    fn a_bad_line_is_named_with_its_fault() {
        for (line, expected) in [
            (r#"{"ns":"a","method":"b","macth":{},"result":1}"#, "unknown key `macth`"),
            (r#"{"ns":"a","method":"b","match":"x","result":1}"#, "`match` must be an object"),
            (r#"{"method":"a/b","result":1}"#, "`ns` must be there"),
            (r#"{"ns":"a","method":"b"}"#, "add a `result`"),
            (r#"{"ns":"a","method":"b","result":1,"error":{}}"#, "only one of"),
            (r#"{"ns":"a","method":"b","error":"no"}"#, "`error` needs"),
            (r#"{"ns":"a","method":"b","events":[1]}"#, "`events` must look like"),
            (r#"[{"ns":"a","method":"b","result":1}]"#, "one JSON object"),
            (r#"{"ns":"a",}"#, "line 3: JSON allows no trailing comma"),
            ("{\"ns\":\"a\"\n{}", "expected `,` or `}` at line 4"),
        ] {
            let error = format!("{:#}", parse(&format!("// é\r\n\r\n{line}\r\n")).err().unwrap());
            assert!(error.contains("line 3") && error.contains(expected), "{line}: {error}");
        }
    }
}
