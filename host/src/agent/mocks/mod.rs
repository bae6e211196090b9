//! Canned answers to reverse calls and HTTP requests.

mod call;
pub mod keys;
mod matching;
mod samples;
mod schema;
mod web;

use anyhow::{Context, Result};
use bytes::Bytes;
use http::Response;
use serde_json::Value;
use url::Url;

use self::call::CallMock;
pub(super) use self::call::{Answer, compared};
pub(super) use self::samples::{SAMPLE_HOST, fixture_line, sample_file, step_line};
pub(super) use self::web::NEVER;
use self::web::WebMock;
use crate::http::{HttpError, Sent};
use crate::protocol::{Json, Object};

#[derive(Default)]
pub struct Mocks {
    all: Vec<Mock>,
    /// One that has answered gives way to a later one that fits too.
    takes_turns: bool,
}

pub struct Mock {
    kind: Kind,
    /// Where it stands in its file.
    pub line: usize,
    is_used: bool,
}

enum Kind {
    Call(CallMock),
    Web(Box<WebMock>),
}

/// A mock that was meant for a request, and does not fit it.
pub struct NearMiss {
    pub line: usize,
    pub expected: Value,
    pub actual: Value,
}

impl Mocks {
    /// The first that fits answers, as often as it is asked.
    pub fn of_files(all: Vec<Mock>) -> Self {
        Self { all, takes_turns: false }
    }

    /// Those that fit one request answer it in their order, and the last goes on answering.
    pub fn of_case(all: Vec<Mock>) -> Self {
        Self { all, takes_turns: true }
    }

    pub fn unused(&self) -> impl Iterator<Item = &Mock> {
        self.all.iter().filter(|mock| !mock.is_used)
    }

    pub(super) fn answer_call(&mut self, method: &str, params: &Object) -> Option<Answer> {
        self.take(|mock| mock.call().is_some_and(|it| it.answer.is_some() && it.fits(method, params)))?
            .call()?
            .answer
            .clone()
    }

    pub(super) fn note_notification(&mut self, method: &str, params: &Object) {
        self.take(|mock| mock.call().is_some_and(|it| it.answer.is_none() && it.fits(method, params)));
    }

    pub(super) fn answer_request(&mut self, sent: &Sent, body: &[u8]) -> Option<Result<Response<Bytes>, HttpError>> {
        Some(self.take(|mock| mock.web().is_some_and(|it| it.mismatch(sent, body).is_none()))?.web()?.answer())
    }

    pub(super) fn mention(&self, method: &str) -> bool {
        self.all.iter().filter_map(Mock::call).any(|mock| mock.is_for(method))
    }

    pub(super) fn mention_origin(&self, url: &Url) -> bool {
        self.all.iter().filter_map(Mock::web).any(|mock| mock.is_for_origin(url))
    }

    pub(super) fn mention_name(&self, name: &str) -> bool {
        self.all.iter().filter_map(Mock::web).any(|mock| mock.is_for_name(name))
    }

    pub(super) fn near_call(&self, method: &str, params: &Object) -> Option<NearMiss> {
        self.near(|mock| mock.call().filter(|it| it.is_for(method))?.mismatch(params))
    }

    pub(super) fn near_request(&self, sent: &Sent, body: &[u8]) -> Option<NearMiss> {
        self.near(|mock| mock.web().filter(|it| it.is_for_origin(&sent.url))?.mismatch(sent, body))
    }

    fn near(&self, mismatch: impl Fn(&Mock) -> Option<(Value, Value)>) -> Option<NearMiss> {
        self.unused()
            .find_map(|mock| mismatch(mock).map(|(expected, actual)| NearMiss { line: mock.line, expected, actual }))
    }

    fn take(&mut self, fits: impl Fn(&Mock) -> bool) -> Option<&Mock> {
        let has_turn = |mock: &Mock| !(self.takes_turns && mock.is_used);
        let at = self
            .all
            .iter()
            .position(|mock| has_turn(mock) && fits(mock))
            .or_else(|| self.all.iter().rposition(&fits))?;
        self.all[at].is_used = true;
        Some(&self.all[at])
    }
}

impl Mock {
    pub fn parse(text: &str, line: usize) -> Result<Self> {
        let mock = Json::parse(text)?;
        let members = mock.to_object().context("a mock must be one JSON object")?;
        let kind = match ["call", "notify", "http", "response"].map(|key| members.get(key).is_some()) {
            [true, ..] => Kind::Call(CallMock::of_call(&mock)?),
            [_, true, ..] => Kind::Call(CallMock::of_notification(&mock)?),
            [_, _, true, _] | [.., true] => Kind::Web(WebMock::parse(&mock)?.into()),
            _ => {
                let is_fixture = members.get("ns").or(members.get("method")).is_some();
                anyhow::ensure!(is_fixture, "a mock needs `call`, `http` or `notify`, or else `ns` and `method`");
                Kind::Call(CallMock::of_fixture(&mock)?)
            }
        };
        Ok(Self { kind, line, is_used: false })
    }

    /// Such as `storage/get`, or `GET https://example.com/`.
    pub fn title(&self) -> String {
        match &self.kind {
            Kind::Call(mock) => mock.method().to_owned(),
            Kind::Web(mock) => mock.title(),
        }
    }

    fn call(&self) -> Option<&CallMock> {
        if let Kind::Call(mock) = &self.kind { Some(mock) } else { None }
    }

    fn web(&self) -> Option<&WebMock> {
        if let Kind::Web(mock) = &self.kind { Some(mock) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(file: &str, method: &str, params: &str) -> Option<String> {
        let params = Json::parse(params).unwrap().to_object().unwrap();
        let mut mocks = Mocks::of_files(file.trim().lines().map(|line| Mock::parse(line, 1).unwrap()).collect());
        match mocks.answer_call(method, &params)? {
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
