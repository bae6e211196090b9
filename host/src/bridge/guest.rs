//! The conversation with one instance: its handshake, the requests that it owes an answer, and what its lines mean.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::ids::Turn;
use super::{explain, response};
use crate::protocol::{Failure, Fault, Frame, Json, Line, MAX_LINE_BYTES, Malformed, Object, RpcError, code};
use crate::sandbox::{End, Instance, Output, Setup};

const INITIALIZE_ID: u32 = 1;
const DESCRIBE_ID: u32 = 2;
/// Ids stay small enough for any guest's integer type.
const MAX_ID: u32 = 1 << 30;
/// A guest that leaves this much of its stdin unread while it asks for more is stopped.
const MAX_UNREAD_BYTES: usize = 96 << 20;

pub struct Guest {
    instance: Instance,
    setup: Arc<Setup>,
    phase: Phase,
    /// The calls that it has yet to answer, by the id that it knows each under.
    awaited: BTreeMap<u32, Turn>,
    next_id: u32,
    /// Where in stdin each call begins that it is not known to have read.
    unread: VecDeque<u64>,
    read: Turn,
    printed_strays: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handshake {
    Initialize,
    InitializeAndDescribe,
}

enum Phase {
    Initializing(Handshake),
    Describing,
    Serving,
    /// The host has stopped it: for this fault, or with none as a matter of course.
    Stopped(Option<Failure>),
}

pub enum Heard {
    /// The handshake is over. With the response to `describe`, if that was asked.
    Ready(Option<Object>),
    /// A reverse call or a notification, and its line.
    Reverse(Frame, Bytes),
    Answer(Turn, Result<Object, Failure>),
    Ended(End),
}

/// The host's side.
impl Guest {
    pub fn greet(instance: Instance, setup: Arc<Setup>, params: Json, handshake: Handshake) -> Self {
        instance.send(Frame::request("initialize", params).encode_as(Some(&INITIALIZE_ID.into())));
        Self {
            instance,
            setup,
            phase: Phase::Initializing(handshake),
            awaited: BTreeMap::new(),
            next_id: DESCRIBE_ID + 1,
            unread: VecDeque::new(),
            read: 0,
            printed_strays: false,
        }
    }

    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Serving) && self.awaited.is_empty()
    }

    /// The fault that it was stopped for.
    pub fn verdict(&self) -> Option<&Failure> {
        if let Phase::Stopped(verdict) = &self.phase { verdict.as_ref() } else { None }
    }

    /// Whether it has printed lines that are not frames since it was last idle.
    pub fn printed_strays(&self) -> bool {
        self.printed_strays
    }

    pub fn has_lost_a_folder(&self) -> bool {
        let warn = |folder: &&Path| {
            let (folder, name) = (folder.display(), self.name());
            self.setup.log.once.warn(&format!("{folder} was removed, so module \"{name}\" gets a new instance"));
        };
        self.instance.folders().lost().inspect(warn).is_some()
    }

    /// The last call of which it has read a byte, or 0.
    pub fn last_read(&mut self) -> Turn {
        while self.unread.pop_front_if(|offset| self.instance.has_read_past(*offset)).is_some() {
            self.read += 1;
        }
        self.read
    }

    /// Turns must come in order.
    pub fn invoke(&mut self, turn: Turn, request: &Frame) {
        if self.awaited.is_empty() {
            self.printed_strays = false;
            self.instance.begin_work();
        }
        let id = self.take_id();
        self.awaited.insert(id, turn);
        self.unread.push_back(self.instance.send(request.encode_as(Some(&id.into()))));
    }

    pub fn forget(&mut self, turn: Turn) {
        self.awaited.extract_if(.., |_, awaited| *awaited == turn).next();
    }

    pub fn reply(&mut self, frame: &Frame) {
        if self.instance.unread_bytes() > MAX_UNREAD_BYTES {
            return self.stop_for("it keeps making reverse calls without reading the replies");
        }
        self.instance.send(frame.encode());
    }

    /// Fails a reverse call that the guest may have stopped waiting for.
    pub fn abandon(&mut self, id: Json, error: RpcError) {
        // Some guests answer a late reply with an error frame, which must not pass for the next call's.
        if let Some(id) = id.as_small_integer().filter(|id| *id < MAX_ID) {
            self.next_id = self.next_id.max(id + 1);
        }
        self.reply(&Frame::error(id, error));
    }

    pub fn stop(&mut self, verdict: Option<Failure>) {
        if !matches!(self.phase, Phase::Stopped(_)) {
            self.phase = Phase::Stopped(verdict);
            self.instance.stop();
        }
    }

    fn stop_for(&mut self, fault: &str) {
        self.stop(Some(explain::protocol(self.name(), fault)));
    }

    fn take_id(&mut self) -> u32 {
        loop {
            let id = self.next_id;
            self.next_id = if id < MAX_ID { id + 1 } else { DESCRIBE_ID + 1 };
            if !self.awaited.contains_key(&id) {
                return id;
            }
        }
    }

    fn name(&self) -> &str {
        &self.setup.config.name
    }
}

/// The guest's side.
impl Guest {
    /// `None` for output that concerns nobody else.
    pub fn hear(&mut self, output: Output) -> Option<Heard> {
        match output {
            Output::Ended(end) => Some(Heard::Ended(end)),
            Output::Line(_) if matches!(self.phase, Phase::Stopped(_)) => None,
            Output::Line(Line::Complete(text)) => match Frame::parse(&text) {
                Ok(frame) => self.on_frame(frame, text),
                Err(malformed) => self.on_malformed(&malformed, &text),
            },
            Output::Line(Line::TooLong { head }) => self.on_malformed(&Malformed::too_long(&head), &head),
            Output::Line(Line::Endless) => self.on_flood(),
        }
    }

    fn on_frame(&mut self, frame: Frame, text: Bytes) -> Option<Heard> {
        let (Some(id), None) = (&frame.id, &frame.method) else {
            return Some(Heard::Reverse(frame, text));
        };
        // An error with a null id is how a guest says that it could not read a line.
        let unread = frame.body.get("error").filter(|_| id.is_null()).and_then(Json::to_object);
        if let Some(id) = self.awaited_id(id).or(self.handshake_id().filter(|_| unread.is_some())) {
            return self.on_response(id, response::resolve(frame, &self.instance, self.name()));
        }
        if let Some(error) = unread.filter(|error| error.decode("code") == Some(code::PARSE_ERROR))
            && let Some(&id) = self.awaited.keys().next().filter(|_| self.awaited.len() == 1)
        {
            let why = error.decode::<String>("message").unwrap_or_default();
            let fault = format!("it could not parse the request ({why}); simplify the arguments");
            return self.on_response(id, Err(explain::protocol(self.name(), fault)));
        }
        self.setup.log.stray("a response that nobody awaits", &text);
        None
    }

    fn on_malformed(&mut self, malformed: &Malformed, text: &[u8]) -> Option<Heard> {
        let is_too_long = matches!(malformed.fault, Fault::TooLong);
        match &malformed.id {
            Some(id) if malformed.has_method => self.reply(&Frame::error(id.clone(), &malformed.fault)),
            Some(id) if let Some(id) = self.awaited_id(id) => {
                let failure = match is_too_long {
                    true => explain::too_large(self.name(), None),
                    false => explain::protocol(self.name(), format!("in its answer, {}", malformed.fault)),
                };
                return self.on_response(id, Err(failure));
            }
            _ if is_too_long => return self.on_flood(),
            _ => {
                self.printed_strays = true;
                self.setup.log.stray("stdout", text);
            }
        }
        None
    }

    fn on_flood(&mut self) -> Option<Heard> {
        let limit = MAX_LINE_BYTES >> 20;
        self.stop_for(&format!("it wrote more than {limit} MiB to stdout with no newline; logs belong on stderr"));
        None
    }

    fn on_response(&mut self, id: u32, response: Result<Object, Failure>) -> Option<Heard> {
        let description = match (&self.phase, response) {
            // Any answer to `initialize` will do: most tools do not know the method.
            (Phase::Initializing(Handshake::Initialize), _) => None,
            (Phase::Initializing(Handshake::InitializeAndDescribe), _) => {
                self.phase = Phase::Describing;
                self.instance.send(Frame::request("describe", Object::default()).encode_as(Some(&DESCRIBE_ID.into())));
                return None;
            }
            (Phase::Describing, Ok(response)) => Some(response),
            (Phase::Describing, Err(failure)) => {
                self.stop(Some(failure));
                return None;
            }
            (_, response) => return self.awaited.remove(&id).map(|turn| Heard::Answer(turn, response)),
        };
        self.phase = Phase::Serving;
        Some(Heard::Ready(description))
    }

    fn handshake_id(&self) -> Option<u32> {
        match self.phase {
            Phase::Initializing(_) => Some(INITIALIZE_ID),
            Phase::Describing => Some(DESCRIBE_ID),
            Phase::Serving | Phase::Stopped(_) => None,
        }
    }

    fn awaited_id(&self, id: &Json) -> Option<u32> {
        id.as_small_integer().filter(|id| self.handshake_id() == Some(*id) || self.awaited.contains_key(id))
    }
}
