//! One invoke and all that it asked for, as a case with no credential in it.

mod disguise;
mod exchange;

use std::time::Instant;

use anyhow::{Result, ensure};

use self::disguise::Disguise;
pub(super) use self::exchange::MAX_RECORDED_BODY_BYTES;
use super::invoke::Invoke;
use super::mocks::compared;
use super::pattern::{self, exact_json};
use crate::http::Exchange;
use crate::protocol::{Json, Object, methods};

const MAX_RECORDED_BYTES: usize = 32 << 20;
/// Beside `success` and `data`, results often have these, which say nothing of the tool's work.
const INCIDENTAL_KEYS: [&str; 4] = ["success", "data", "tool", "duration_ms"];

#[derive(Default)]
pub struct Recording {
    steps: Vec<(Instant, Step)>,
    bytes: usize,
}

enum Step {
    Call { method: String, params: Object, reply: Object },
    Http(Box<Exchange>),
}

impl Recording {
    pub(super) fn add_call(&mut self, method: &str, params: &Object, reply: &Object) {
        let (params, reply) = (compared(params), reply.clone());
        let bytes = Json::from(params.clone()).to_bytes().len() + Json::from(reply.clone()).to_bytes().len();
        self.add(Instant::now(), bytes, Step::Call { method: method.into(), params, reply });
    }

    pub(super) fn add_exchange(&mut self, mut exchange: Exchange) {
        exchange::forget_long_request_body(&mut exchange);
        let bytes = exchange.request.url.as_str().len() + exchange.response_body.start.len();
        self.add(exchange.began, bytes, Step::Http(exchange.into()));
    }

    fn add(&mut self, began: Instant, bytes: usize, step: Step) {
        self.bytes += bytes + size_of::<Exchange>();
        if self.bytes <= MAX_RECORDED_BYTES {
            self.steps.push((began, step));
        }
    }

    /// `response` has the invoke's `result` or `error`. `settings` are written as they are, beside its credentials.
    pub fn into_case(mut self, invoke: &Invoke, mut settings: Object, response: &Object) -> Result<Json> {
        let limit = MAX_RECORDED_BYTES >> 20;
        ensure!(
            self.bytes <= MAX_RECORDED_BYTES,
            "its requests and answers come to over {limit} MiB; record a smaller call"
        );
        self.steps.sort_by_key(|(began, _)| *began);
        let (mut disguise, mut credentials) = Disguise::of(invoke);
        settings.retain(|name, value| {
            credentials.set(name, disguise.json(value));
            true
        });
        for (_, step) in &self.steps {
            match step {
                Step::Call { method, reply, .. } if method == methods::GET_TOKEN => disguise.add_token(reply),
                Step::Call { .. } => {}
                Step::Http(exchange) => disguise.add_login(&exchange.request.headers),
            }
        }
        let step = |(_, step): &(_, Step)| match step {
            Step::Call { method, params, reply } => Ok(call_step(method, params, reply, &disguise)),
            Step::Http(exchange) => exchange::step(exchange, &disguise),
        };
        let steps = self.steps.iter().map(step).collect::<Result<Vec<_>>>()?;
        let (key, expected) = outcome(response);
        let mut case = Object::default()
            .with("tool", disguise.json(&invoke.tool.as_str().into()))
            .with("arguments", disguise.json(&invoke.arguments.clone().into()))
            .with("credentials", credentials)
            .with("steps", Json::list(steps));
        case.retain(|_, value| !matches!(&*value.to_bytes(), b"{}" | b"[]"));
        Ok(case.with(key, exact_json(&disguise.json(&expected))).into())
    }
}

/// A response as a case states it: the `data` of a plain success, or else the whole `result`, or the `error`.
pub fn outcome(response: &Object) -> (&'static str, Json) {
    let Some(result) = response.get("result") else {
        return ("error", response.get("error").cloned().unwrap_or(Json::NULL));
    };
    let mut others = result.to_object().unwrap_or_default();
    others.retain(|key, _| !INCIDENTAL_KEYS.contains(&key));
    match data_of(response).filter(|_| others.is_empty()) {
        Some(data) => ("data", data),
        None => ("result", result.clone()),
    }
}

/// `None` unless the invoke succeeded.
pub fn data_of(response: &Object) -> Option<Json> {
    response.get("result")?.to_object().filter(|result| result.decode("success") == Some(true))?.remove("data")
}

fn call_step(method: &str, params: &Object, reply: &Object, disguise: &Disguise) -> Json {
    let mut params = disguise.json(&params.clone().into()).to_object().unwrap_or_default();
    params.retain(|key, value| {
        // A run's id is made up each time, and no mask sees into base64.
        let is_open = key == "run_id" || key.ends_with("_b64") || key.ends_with("Base64");
        *value = if is_open { pattern::ANY.into() } else { exact_json(value) };
        true
    });
    let key = if reply.get("error").is_some() { "error" } else { "result" };
    let step = Object::default().with("call", disguise.json(&method.into())).with("params", params);
    step.with(key, disguise.json(reply.get(key).unwrap_or(&Json::NULL))).into()
}
