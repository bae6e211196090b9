//! Canned answers to reverse calls, in the shape of Anna's fixtures.

mod matching;
mod samples;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

pub(super) use self::samples::mock_line;
use crate::protocol::{Json, Object, RpcError};

const KEYS: [&str; 6] = ["ns", "method", "match", "result", "error", "events"];

/// Names that an App uses for a service, and the reverse method that gives an Executa the same.
const ALIASES: [(&str, &str); 2] = [("llm/complete", "sampling/createMessage"), ("llm/embed", "embeddings/create")];

#[derive(Default)]
pub struct Mocks(Vec<Mock>);

pub struct Mock {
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
    /// The answer of the first mock that matches.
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

impl FromIterator<Mock> for Mocks {
    fn from_iter<I: IntoIterator<Item = Mock>>(mocks: I) -> Self {
        Self(Vec::from_iter(mocks))
    }
}

impl Mock {
    pub fn parse(text: &str) -> Result<Self> {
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
        let mocks: Mocks = file.trim().lines().map(|line| Mock::parse(line).unwrap()).collect();
        match mocks.answer(method, &params)? {
            Answer::Result(json) | Answer::Error(json) => Some(json.to_string()),
            Answer::Events(events) => Some(format!("{} events", events.len())),
        }
    }

    #[test]
    fn the_first_line_that_matches_wins() {
        let file = r#"
            {"ns":"web","method":"search","match":{"query":"a"},"result":1.0}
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
}
