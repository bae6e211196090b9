//! Mock files: canned answers to reverse calls, in the shape of Anna's fixtures.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::matching;
use crate::protocol::{Json, Object, RpcError};

const KEYS: [&str; 6] = ["ns", "method", "match", "result", "error", "events"];

/// Names that an App uses for a service, and the reverse method that gives an Executa the same.
const ALIASES: [(&str, &str); 2] = [("llm/complete", "sampling/createMessage"), ("llm/embed", "embeddings/create")];

#[derive(Default)]
pub(super) struct Mocks(Vec<Mock>);

struct Mock {
    method: String,
    conditions: Map<String, Value>,
    answer: Answer,
}

pub(super) enum Answer {
    Result(Json),
    Error(Json),
    /// The frames of an agent run.
    Events(Vec<Object>),
}

impl Mocks {
    pub(super) fn read(files: &[PathBuf]) -> Result<Self> {
        let mut mocks = Vec::new();
        for file in files {
            let text = super::read_text(file)?;
            mocks.extend(parse(&text).with_context(|| format!("bad mock file {}", file.display()))?);
        }
        Ok(Self(mocks))
    }

    /// The answer of the first line that matches.
    pub(super) fn answer(&self, method: &str, params: &Object) -> Option<&Answer> {
        let mock = self.for_method(method).find(|mock| matching::all_hold(&mock.conditions, params));
        mock.map(|mock| &mock.answer)
    }

    pub(super) fn mention(&self, method: &str) -> bool {
        self.for_method(method).next().is_some()
    }

    fn for_method(&self, method: &str) -> impl Iterator<Item = &Mock> {
        self.0.iter().filter(move |mock| mock.method == method || ALIASES.contains(&(&mock.method, method)))
    }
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
            Some(Ok(value)) => Mock::parse(value.get()),
            Some(Err(error)) => Err(super::explain(error, &("\n".repeat(lines_before()) + rest))),
        };
        mocks.push(mock.with_context(|| format!("the mock on line {}", lines_before() + 1))?);
    }
}

impl Mock {
    fn parse(text: &str) -> Result<Self> {
        let line = Json::parse(text)?.to_object().context("each line must be one JSON object")?;
        let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(text)?;
        // A misspelt `match` would otherwise answer every call.
        if let Some(key) = keys.keys().find(|key| !KEYS.contains(&key.as_str()) && !key.starts_with('_')) {
            bail!("unknown key `{key}`; a mock has `ns`, `method`, an optional `match`, and `result` or `error`");
        }
        let name = |key| line.decode::<String>(key).with_context(|| format!("`{key}` must be there, as a string"));
        let given = |key| line.get(key).filter(|value| !value.is_null());
        let conditions = given("match").map_or(Some(Map::new()), Json::decode);
        let answer = match (given("result"), given("error"), given("events")) {
            (None, Some(error), None) => Answer::Error(checked_error(error)?),
            (None, None, Some(events)) => Answer::Events(payloads(events)?),
            (_, None, None) => Answer::Result(line.get("result").context("add a `result` or an `error`")?.clone()),
            _ => bail!("keep only one of `result`, `error` and `events`"),
        };
        Ok(Self {
            method: format!("{}/{}", name("ns")?, name("method")?),
            conditions: conditions.context("`match` must be an object")?,
            answer,
        })
    }
}

fn checked_error(error: &Json) -> Result<Json> {
    ensure!(
        RpcError::is_well_formed(error),
        r#"`error` needs an integer `code` and a `message`, as in {{"code":-32003,"message":"the provider is down"}}"#
    );
    Ok(error.clone())
}

fn payloads(events: &Json) -> Result<Vec<Object>> {
    let payload = |event: &Json| event.to_object()?.get("payload")?.to_object();
    let payloads = events.to_list().and_then(|events| events.iter().map(payload).collect());
    payloads.context(r#"`events` must look like [{"payload":{"event":"complete"}}]"#)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(file: &str, method: &str, params: &str) -> Option<String> {
        let params = Json::parse(params).unwrap().to_object().unwrap();
        match Mocks(parse(file).unwrap()).answer(method, &params)? {
            Answer::Result(json) | Answer::Error(json) => Some(json.to_string()),
            Answer::Events(events) => Some(format!("{} events", events.len())),
        }
    }

    #[test]
    fn the_first_line_that_matches_wins() {
        let file = r#"
            # The first is spread over two lines.
            {"ns":"web","method":"search","match":{"query":"a"},
             "result":1.0}
            {"ns":"web","method":"search","result":2,"error":null,"_note":"any other query"}
            {"ns":"web","method":"search","result":3}
            {"ns":"llm","method":"complete","result":null}
            {"ns":"agent","method":"session.run","events":[{"payload":{"event":"complete"}}]}"#;
        assert_eq!(answer(file, "web/search", r#"{"query":"a"}"#).unwrap(), "1.0");
        assert_eq!(answer(file, "web/search", r#"{"query":"b"}"#).unwrap(), "2");
        assert_eq!(answer(file, "sampling/createMessage", "{}").unwrap(), "null");
        assert_eq!(answer(file, "agent/session.run", "{}").unwrap(), "1 events");
        assert_eq!(answer(file, "web/fetch", "{}"), None);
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
