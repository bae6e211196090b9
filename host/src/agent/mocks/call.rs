//! The mock of a reverse call: a line of Anna's fixtures, or a step of a case.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::{keys, matching};
use crate::agent::pattern;
use crate::protocol::{Json, Object, RpcError};

const FIXTURE_KEYS: [&str; 6] = ["ns", "method", "match", "result", "error", "events"];
const STEP_KEYS: [&str; 5] = ["call", "params", "result", "error", "events"];
/// Names that an App uses for a service, and the reverse method that gives an Executa the same.
const ALIASES: [(&str, &str); 2] = [("llm/complete", "sampling/createMessage"), ("llm/embed", "embeddings/create")];
/// What an SDK adds to every call, and what differs from run to run.
const UNCOMPARED: [&str; 3] = ["context", "invoke_id", "_clientTimeoutS"];

pub struct CallMock {
    method: String,
    conditions: Map<String, Value>,
    params: Option<Value>,
    /// `None` for a notification.
    pub answer: Option<Answer>,
}

#[derive(Clone)]
pub enum Answer {
    Result(Json),
    Error(Json),
    /// The frames of an agent run.
    Events(Vec<Object>),
}

impl CallMock {
    pub(super) fn of_fixture(line: &Json) -> Result<Self> {
        let line = keys::object_with(line, "a mock", &FIXTURE_KEYS)?;
        let conditions = line.get("match").filter(|value| !value.is_null()).map_or(Some(Map::new()), Json::decode);
        let method = format!("{}/{}", keys::text(&line, "ns")?, keys::text(&line, "method")?);
        let conditions = conditions.context("`match` must be an object")?;
        Ok(Self { method, conditions, params: None, answer: Some(answer(&line)?) })
    }

    pub(super) fn of_call(step: &Json) -> Result<Self> {
        let step = keys::object_with(step, "a reverse call's mock", &STEP_KEYS)?;
        Ok(Self { answer: Some(answer(&step)?), ..Self::of_step(&step, "call")? })
    }

    pub(super) fn of_notification(step: &Json) -> Result<Self> {
        Self::of_step(&keys::object_with(step, "a notification", &["notify", "params"])?, "notify")
    }

    fn of_step(step: &Object, key: &str) -> Result<Self> {
        let (method, params) = (keys::text(step, key)?, step.get("params").map(keys::expected).transpose()?);
        ensure!(method.contains('/'), r#"`{key}` must be a whole method, such as "storage/get""#);
        Ok(Self { method, conditions: Map::new(), params, answer: None })
    }

    pub(super) fn is_for(&self, method: &str) -> bool {
        self.method == method || ALIASES.contains(&(&self.method, method))
    }

    pub(super) fn fits(&self, method: &str, params: &Object) -> bool {
        self.is_for(method) && matching::all_hold(&self.conditions, params) && self.mismatch(params).is_none()
    }

    /// Its `params`, and what they would have to be.
    pub(super) fn mismatch(&self, params: &Object) -> Option<(Value, Value)> {
        let (expected, actual) = (self.params.as_ref()?, pattern::value_of(&compared(params).into()));
        (!pattern::fits(expected, &actual)).then(|| (expected.clone(), pattern::mended(expected, &actual)))
    }

    pub(super) fn method(&self) -> &str {
        &self.method
    }
}

/// The parameters that a step states.
pub fn compared(params: &Object) -> Object {
    let mut params = params.clone();
    params.retain(|key, _| !UNCOMPARED.contains(&key) && !key.ends_with("_token"));
    params
}

fn answer(mock: &Object) -> Result<Answer> {
    let given = |key| mock.get(key).filter(|value| !value.is_null());
    Ok(match (given("result"), given("error"), given("events")) {
        (None, Some(error), None) => Answer::Error(checked_error(error)?),
        (None, None, Some(events)) => Answer::Events(payloads(events)?),
        (_, None, None) => Answer::Result(mock.get("result").context("add a `result` or an `error`")?.clone()),
        _ => bail!("keep only one of `result`, `error` and `events`"),
    })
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
