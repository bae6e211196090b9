//! What the agent answers from: the mocks of one invoke. It notes what they leave unanswered, and can record all
//! that happens. Reverse calls reach it on the client's thread, and HTTP requests on the guest's.

use std::mem;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::Response;
use serde_json::json;
use url::Position;

use super::mocks::{self, Answer, Mocks, NearMiss, SAMPLE_HOST};
use super::pattern;
use super::recording::{MAX_RECORDED_BODY_BYTES, Recording};
use crate::http::{Exchange, HttpError, Interceptor, Sent};
use crate::protocol::{Json, Object};
use crate::{lock, log};

/// How much of an unanswered request is shown.
const SHOWN_BYTES: usize = 400;
/// A tool may ask again and again.
const MAX_GAPS: usize = 16;

pub struct Script {
    setting: Setting,
    state: Mutex<State>,
}

#[derive(Clone, Copy)]
pub enum Setting {
    /// An origin that no mock names is on the network. Each gap is told as it shows.
    Call { tell: fn(&Gap) },
    /// There is no network.
    Test,
}

#[derive(Default)]
struct State {
    mocks: Mocks,
    gaps: Vec<Gap>,
    recording: Option<Recording>,
    /// Where local storage serves its links.
    links: Option<SocketAddr>,
}

/// A request that no mock answered. Its texts are masked and printable.
pub struct Gap {
    /// Such as `no mock answers GET https://example.com/`.
    pub complaint: String,
    /// One that would have.
    pub mock: Option<String>,
    pub near: Option<NearMiss>,
}

impl Script {
    pub fn new(setting: Setting) -> Arc<Self> {
        Arc::new(Self { setting, state: Mutex::default() })
    }

    pub fn begin(&self, mocks: Mocks, recording: Option<Recording>) {
        *lock(&self.state) = State { mocks, recording, ..State::default() };
    }

    /// The mocks, with the marks of their use, and what they lacked.
    pub fn end(&self) -> (Mocks, Vec<Gap>) {
        let state = &mut *lock(&self.state);
        (mem::take(&mut state.mocks), mem::take(&mut state.gaps))
    }

    pub fn take_recording(&self) -> Option<Recording> {
        lock(&self.state).recording.take()
    }

    pub(super) fn answer_call(&self, method: &str, params: &Object) -> Option<Answer> {
        lock(&self.state).mocks.answer_call(method, params)
    }

    pub(super) fn mentions(&self, method: &str) -> bool {
        lock(&self.state).mocks.mention(method)
    }

    pub(super) fn note_notification(&self, method: &str, params: &Object) {
        lock(&self.state).mocks.note_notification(method, params);
    }

    pub(super) fn note_reply(&self, method: &str, params: &Object, reply: &Object) {
        if let Some(recording) = &mut lock(&self.state).recording {
            recording.add_call(method, params, reply);
        }
    }

    pub(super) fn note_links(&self, address: Option<SocketAddr>) {
        lock(&self.state).links = address;
    }

    pub(super) fn note_unanswered(&self, method: &str, params: &Object) {
        let state = &mut *lock(&self.state);
        let cause = if state.mocks.mention(method) { "no mock's `match` or `params` fits" } else { "no mock answers" };
        let shown = log::mask_start(Json::from(mocks::compared(params)).to_bytes(), SHOWN_BYTES);
        let mock = match self.setting {
            Setting::Call { .. } => mocks::fixture_line(method, params),
            Setting::Test => mocks::step_line(method, params),
        };
        let near = state.mocks.near_call(method, params);
        self.add_gap(state, Gap { complaint: format!("{cause} {method} {shown}"), mock, near });
    }

    fn add_gap(&self, state: &mut State, Gap { complaint, mock, near }: Gap) {
        let mock = mock.map(|line| log::printable(log::mask_start(line, usize::MAX)));
        if state.gaps.len() < MAX_GAPS && !state.gaps.iter().any(|gap| gap.mock == mock) {
            let gap = state.gaps.push_mut(Gap { complaint: log::clean(&complaint), mock, near });
            if let Setting::Call { tell } = self.setting {
                tell(gap);
            }
        }
    }

    fn is_offline(&self) -> bool {
        matches!(self.setting, Setting::Test)
    }
}

impl Interceptor for Script {
    fn claims(&self, Sent { url, .. }: &Sent) -> bool {
        let state = lock(&self.state);
        let is_a_link = state.links.is_some_and(|address| url.authority() == address.to_string());
        !is_a_link && (self.is_offline() || url.host_str() == Some(SAMPLE_HOST) || state.mocks.mention_origin(url))
    }

    fn answer(&self, request: &Sent, body: &[u8]) -> Result<Response<Bytes>, HttpError> {
        let state = &mut *lock(&self.state);
        if let Some(answer) = state.mocks.answer_request(request, body) {
            return answer;
        }
        if request.url.host_str() == Some(SAMPLE_HOST) {
            return Ok(mocks::sample_file());
        }
        let (method, url) = (request.method.as_str(), &request.url[..Position::AfterQuery]);
        let wanted = match log::mask_start(url, usize::MAX) {
            masked if masked == url => json!(url),
            masked => {
                json!({ pattern::CONTAINS: Vec::from_iter(masked.split(log::MASK).filter(|part| !part.is_empty())) })
            }
        };
        let mock = json!({ "http": { "method": method, "url": wanted }, "response": { "status": 200, "json": {} } });
        let complaint = format!("no mock answers {method} {}", log::mask_start(url, SHOWN_BYTES));
        let near = state.mocks.near_request(request, body);
        self.add_gap(state, Gap { complaint, mock: Some(mock.to_string()), near });
        Err(HttpError::Exchange(format!(
            "no mock answers this {method} to {}",
            request.url.origin().ascii_serialization()
        )))
    }

    fn claims_name(&self, name: &str) -> bool {
        self.is_offline() || name == SAMPLE_HOST || lock(&self.state).mocks.mention_name(name)
    }

    fn observed_bytes(&self) -> Option<usize> {
        lock(&self.state).recording.as_ref().map(|_| MAX_RECORDED_BODY_BYTES)
    }

    fn observe(&self, exchange: Exchange) {
        if let Some(recording) = &mut lock(&self.state).recording {
            recording.add_exchange(exchange);
        }
    }
}
