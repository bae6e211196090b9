//! What every part of a session shares: the way to Anna, the event queue and the alarm.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bytes::Buf;
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::UnboundedSender;

use super::call::Call;
use super::loader::{Loaded, Source};
use super::worker::{ReverseId, WorkerId};
use super::{Purpose, explain, outbox};
use crate::log;
use crate::protocol::{
    FILE_TRANSPORT, Failure, Frame, Json, MAX_INLINE_BYTES, MAX_RESULT_BYTES, Object, RpcError, Wire,
    default_initialize_params,
};

/// The alarm is never cancelled, which would cost every call a system call. Ringing
/// this soon at the latest, it is spent a moment after the host falls idle.
const MAX_ALARM: Duration = Duration::from_secs(1);

pub enum Event {
    /// A worker's instance has output to collect.
    Output(WorkerId),
    /// The host's own answer to a `sandbox/http` call.
    Reply {
        id: ReverseId,
        body: Object,
        _room: Option<OwnedSemaphorePermit>,
    },
    /// There may be a new version of the module at this index.
    Changed(usize, Source),
    Loaded(usize, Loaded),
    UpdateFailed(usize, String),
}

pub type Events = UnboundedSender<Event>;

/// One module's history, for `health`.
#[derive(Default)]
pub struct Record {
    pub calls: u64,
    pub failures: u64,
    pub starts: u64,
    pub swaps: u64,
    pub last_error: Option<String>,
}

pub struct Link {
    pub purpose: Purpose,
    /// Frames that Anna has yet to read.
    pub output: Wire,
    pub events: Events,
    pub initialize_params: Json,
    pub has_file_transport: bool,
    pub is_input_closed: bool,
    /// When deadlines must next be looked at.
    pub alarm: Option<Instant>,
    /// Set when a module's tools or state changed in a way that the session must act on.
    pub has_news: bool,
    pub records: Vec<Record>,
    /// The streaming agent runs under way, by `run_id`.
    pub runs: HashMap<String, ReverseId>,
    workers_started: u64,
    outbox: PathBuf,
}

impl Link {
    pub fn new(purpose: Purpose, events: Events, modules: usize, outbox: PathBuf) -> Self {
        Self {
            purpose,
            output: Wire::default(),
            events,
            initialize_params: default_initialize_params(),
            has_file_transport: false,
            is_input_closed: false,
            alarm: None,
            has_news: false,
            records: (0..modules).map(|_| Record::default()).collect(),
            runs: HashMap::new(),
            workers_started: 0,
            outbox,
        }
    }

    pub fn send(&mut self, frame: &Frame) {
        self.output.append(frame.encode());
    }

    /// Sends a response by the way that its size calls for, or gives that size if there is none.
    pub fn try_respond(&mut self, id: &Json, body: Object) -> Result<(), usize> {
        let line = Frame::response(id.clone(), body).encode();
        let size = line.remaining() - 1;
        if size > MAX_RESULT_BYTES {
            return Err(size);
        }
        if size < MAX_INLINE_BYTES || !self.has_file_transport {
            self.output.append(line);
            return Ok(());
        }
        let line = line.into_bytes();
        match outbox::write(&self.outbox, &line) {
            Ok(path) => self.send(&Frame::response(id.clone(), Object::default().with(FILE_TRANSPORT, path.as_str()))),
            Err(error) => {
                tracing::warn!("sending a large result inline, as {} is not writable: {error}", self.outbox.display());
                self.output.push_shared(&line);
            }
        }
        Ok(())
    }

    pub fn answer(&mut self, call: Call, module_name: &str, body: Object) {
        if let Err(size) = self.try_respond(&call.id, body) {
            self.fail(call, explain::too_large(module_name, Some(size as u64)));
        }
    }

    pub fn fail(&mut self, call: Call, failure: Failure) {
        if let Some(module) = call.module {
            self.records[module].failures += 1;
            self.note_error(module, &failure.message);
        }
        self.refuse(call.id, failure);
    }

    pub fn refuse(&mut self, id: Json, error: impl Into<RpcError>) {
        let error = error.into();
        self.send(&Frame::error(id, RpcError { message: log::clean(&error.message), ..error }));
    }

    /// Logs a module's trouble, unless it is the same as its last, and keeps it for `health`.
    pub fn note_error(&mut self, module: usize, message: &str) {
        let message = log::clean(message);
        if self.records[module].last_error.as_ref() != Some(&message) {
            if self.purpose == Purpose::Serve {
                tracing::warn!("{message}");
            }
            self.records[module].last_error = Some(message);
        }
    }

    pub fn next_worker_number(&mut self) -> u64 {
        self.workers_started += 1;
        self.workers_started
    }

    pub fn wake_at(&mut self, at: impl Into<Option<Instant>>) {
        if let Some(at) = at.into().filter(|&at| self.alarm.is_none_or(|alarm| at < alarm)) {
            self.alarm = Some(at.min(Instant::now() + MAX_ALARM));
        }
    }
}
