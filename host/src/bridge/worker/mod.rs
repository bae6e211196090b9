//! One instance as the session sees it: its handshake, the calls it holds, and its end.

mod output;
mod owner;
mod reverse;
mod timeouts;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reverse::Pending;
pub use reverse::ReverseId;

use tokio::sync::Semaphore;

use super::call::Call;
use super::explain;
use super::link::{Event, Link};
use super::version::{Description, Version};
use crate::config::Mode;
use crate::http::Permit;
use crate::log;
use crate::protocol::{Failure, Frame, Json, Object, RpcError, code};
use crate::sandbox::{End, Instance, Setup};

/// How long a new instance has for its handshake, unless the config's `timeout` is longer.
const START_LIMIT: Duration = Duration::from_secs(10);
/// How long a guest has to save its state and exit once its stdin is closed.
const EXIT_GRACE: Duration = Duration::from_millis(500);
/// Further calls wait in the queue, where they are counted and can expire without being run.
const MAX_UNREAD_FOR_CALLS: usize = 16 << 20;
/// The replies to `sandbox/http` that one instance may have under way or uncollected.
const MAX_HTTP_REPLIES: usize = 16;
const INITIALIZE_ID: u32 = 1;
const DESCRIBE_ID: u32 = 2;
/// Ids stay small enough for any guest's integer type.
const MAX_ID: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkerId {
    pub module: usize,
    pub number: u64,
}

pub struct Worker {
    pub id: WorkerId,
    pub version: Arc<Version>,
    /// Only tries out a new version, with a scratch `/home`, and never gets a call.
    pub is_trial: bool,
    pub started: Instant,
    setup: Arc<Setup>,
    instance: Instance,
    phase: Phase,
    /// By the id that the guest knows each under.
    calls: BTreeMap<u32, Running>,
    /// Calls that were answered at their deadline, and that the guest may still be working on.
    overdue: Vec<Overdue>,
    /// Reverse calls that were made while several calls were held, and named none of them.
    unnamed: Vec<Pending>,
    reverse_calls_made: u64,
    next_id: u32,
    /// Where in stdin the first call began.
    first_call: Option<u64>,
    printed_strays: bool,
    http_replies: Arc<Semaphore>,
}

enum Phase {
    /// Awaiting the answer to the request with this id.
    Starting(u32),
    Serving,
    /// Its stdin is closed, and it is stopped at this time.
    Closing(Instant),
    /// The host has stopped it: for this reason, or with none as a matter of course.
    Stopped(Option<Failure>),
}

struct Running {
    call: Call,
    /// The call's `invoke_id`, or one made up when Anna sent none.
    invoke_id: String,
    stdin_offset: u64,
    began: Instant,
    permit: Arc<Permit>,
    pending: Vec<Pending>,
}

struct Overdue {
    id: u32,
    invoke_id: String,
    since: Instant,
}

/// What a worker's module must act on.
#[derive(Default)]
pub struct News {
    /// The guest's response to `describe`.
    pub described: Option<Object>,
    pub ended: Option<End>,
}

/// What is left of a worker.
pub struct Remains {
    /// Calls of which the guest read no byte, so that they can safely run elsewhere.
    pub unread: Vec<Call>,
    /// Set if it went without ever reading a call, and not because the host was done with it.
    pub failed_start: Option<Failure>,
}

impl Worker {
    pub fn start(
        id: WorkerId,
        version: Arc<Version>,
        setup: &Arc<Setup>,
        home: Option<&Path>,
        is_trial: bool,
        link: &mut Link,
    ) -> Result<Self, Failure> {
        let events = link.events.clone();
        let instance = Instance::start(&version.program, setup, home, move || drop(events.send(Event::Output(id))));
        let instance = instance.map_err(|error| explain::unavailable(&setup.config.name, format!("{error:#}")))?;
        let mut worker = Self {
            id,
            version,
            is_trial,
            started: Instant::now(),
            setup: setup.clone(),
            instance,
            phase: Phase::Serving,
            calls: BTreeMap::new(),
            overdue: Vec::new(),
            unnamed: Vec::new(),
            reverse_calls_made: 0,
            next_id: DESCRIBE_ID + 1,
            first_call: None,
            printed_strays: false,
            http_replies: Semaphore::new(MAX_HTTP_REPLIES).into(),
        };
        worker.ask(INITIALIZE_ID, "initialize", link.initialize_params.clone());
        link.wake_at(worker.started + worker.start_limit());
        Ok(worker)
    }

    pub fn runs(&self, version: &Arc<Version>) -> bool {
        Arc::ptr_eq(&self.version, version)
    }

    pub fn is_starting(&self) -> bool {
        matches!(self.phase, Phase::Starting(_))
    }

    pub fn is_serving(&self) -> bool {
        matches!(self.phase, Phase::Serving)
    }

    pub fn live_calls(&self) -> usize {
        self.calls.len()
    }

    pub fn is_idle(&self) -> bool {
        self.calls.is_empty() && self.overdue.is_empty()
    }

    pub fn accepts_a_call(&self) -> bool {
        let has_room = match self.setup.config.mode {
            Mode::Shared => self.instance.unread_bytes() < MAX_UNREAD_FOR_CALLS,
            Mode::Serial | Mode::Pool => self.is_idle(),
            Mode::Fresh => self.first_call.is_none(),
        };
        has_room && self.is_serving() && !self.is_trial
    }

    /// Whether it has nothing left to do, or a new instance would do it better.
    pub fn is_spent(&self) -> bool {
        self.is_idle()
            && match self.setup.config.mode {
                Mode::Fresh => self.first_call.is_some(),
                Mode::Pool => self.first_call.is_some() && self.instance.is_superseded_in(&self.version.program),
                Mode::Serial | Mode::Shared => false,
            }
    }

    pub fn has_read_a_call(&self) -> bool {
        self.first_call.is_some_and(|offset| self.instance.has_read_past(offset))
    }

    pub fn oldest_call(&self) -> Option<Instant> {
        self.calls.values().next().map(|running| running.began)
    }

    pub fn run(&mut self, call: Call) {
        let id = self.take_id();
        let invoke_id =
            call.invoke_id.clone().unwrap_or_else(|| format!("local-{}-{}-{id}", self.id.module, self.id.number));
        // The call keeps the original, in case it must go to another instance.
        let mut request = call.request.clone();
        let mut secrets = Vec::new();
        if let (Some(params), Some(description)) = (request.body.open("params"), self.version.description.get()) {
            let disclosure = description.grants.filter_invoke(params);
            disclosure.values.iter().for_each(|value| log::hide(value));
            self.note_withheld(description, &disclosure.withheld);
            secrets = disclosure.secrets;
            let named = Json::from(invoke_id.as_str());
            params.open("context").into_iter().for_each(|context| context.set("invoke_id", named.clone()));
            params.set("invoke_id", named);
        }
        if self.is_idle() {
            self.printed_strays = false;
            self.instance.begin_work();
        }
        let permit = self.instance.http.begin_invoke(secrets);
        let stdin_offset = self.instance.send(request.encode_as(Some(&id.into())));
        self.first_call.get_or_insert(stdin_offset);
        let began = Instant::now();
        self.calls.insert(id, Running { call, invoke_id, stdin_offset, began, permit, pending: Vec::new() });
    }

    /// Lets the guest exit by itself.
    pub fn close(&mut self, link: &mut Link) {
        if self.is_starting() || self.is_serving() {
            let until = Instant::now() + EXIT_GRACE;
            self.phase = Phase::Closing(until);
            self.instance.close_stdin();
            link.wake_at(until);
        }
    }

    pub fn stop(&mut self, reason: Option<Failure>) {
        if !matches!(self.phase, Phase::Stopped(_)) {
            self.phase = Phase::Stopped(reason);
            self.instance.stop();
        }
    }

    pub fn fail_calls(&mut self, failure: &Failure, link: &mut Link) {
        while let Some(call) = self.calls.keys().next().copied().and_then(|id| self.release(id, link)) {
            link.fail(call, failure.clone());
        }
    }

    /// Answers the calls that died with the instance. `is_awaited` says that others are queued.
    pub fn into_remains(mut self, end: &End, is_awaited: bool, link: &mut Link) -> Remains {
        let config = self.setup.config.clone();
        let (was_dismissed, verdict) = match &self.phase {
            Phase::Stopped(reason) => (reason.is_none(), reason.clone()),
            phase => (matches!(phase, Phase::Closing(_)), None),
        };
        let failure = |size| verdict.clone().unwrap_or_else(|| explain::end(&config, end, size));
        let was_needed = is_awaited || self.is_starting() || self.first_call.is_some() || verdict.is_some();
        let failed_start = (was_needed && !was_dismissed && !self.has_read_a_call()).then(|| failure(None));
        if self.calls.is_empty() && !was_dismissed && failed_start.is_none() && !end.is_clean_exit() {
            link.note_error(self.id.module, &failure(None).message);
        }
        let mut unread = Vec::new();
        while let Some((&id, running)) = self.calls.first_key_value() {
            let was_read = self.instance.has_read_past(running.stdin_offset);
            match self.release(id, link) {
                Some(call) if was_read => {
                    let failure = failure(Some(call.size));
                    link.fail(call, failure);
                }
                call => unread.extend(call),
            }
        }
        Remains { unread, failed_start }
    }

    /// Takes a call from the guest, and ends all that the guest had under way for it.
    fn release(&mut self, id: u32, link: &mut Link) -> Option<Call> {
        let running = self.calls.remove(&id)?;
        running.permit.end();
        for pending in running.pending.into_iter().chain(self.take_outlived()) {
            self.abandon(
                pending,
                &RpcError::new(code::INTERNAL_ERROR, "the invoke has ended, or run out of time"),
                link,
            );
        }
        Some(running.call)
    }

    fn ask(&mut self, id: u32, method: &str, params: Json) {
        self.phase = Phase::Starting(id);
        self.instance.send(Frame::request(method, params).encode_as(Some(&id.into())));
    }

    fn take_id(&mut self) -> u32 {
        loop {
            let id = self.next_id;
            self.next_id = if id < MAX_ID { id + 1 } else { DESCRIBE_ID + 1 };
            if !self.calls.contains_key(&id) {
                return id;
            }
        }
    }

    fn start_limit(&self) -> Duration {
        self.setup.config.timeout.unwrap_or_default().max(START_LIMIT)
    }

    fn note_withheld(&self, description: &Description, withheld: &[String]) {
        // Anna sends every module's credentials with every invoke; only a module's own are missed.
        let is_wanted =
            |name: &&String| description.manifest.as_ref().map_or(true, |manifest| manifest.credentials.contains(name));
        for name in withheld.iter().filter(is_wanted) {
            self.setup.log.once.warn(&description.grants.credential_refusal(name).0);
        }
    }
}
