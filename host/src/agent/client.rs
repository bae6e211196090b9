//! Sends requests to a plugin, and serves the plugin while it waits for their answers.

use std::io;
use std::time::Duration;

use tokio::runtime::{self, Runtime};

use super::requests::{Arrival, Requests, Ticket};
use super::role::{Message, ReverseCall, Role};
use super::transport::{Ending, Event, Transport};
use super::until::Until;
use crate::protocol::{Fault, Frame, Json, Object, RpcError, code};

/// A plugin announces no change of state, so `health` is asked this often.
const HEALTH_INTERVAL: Duration = Duration::from_millis(100);

/// Any number of requests may be open, and their answers may be awaited in any order. Dropping it ends the plugin.
pub struct Client<R> {
    pub role: R,
    transport: Box<dyn Transport>,
    requests: Requests,
    ending: Option<Ending>,
    /// Only keeps time: each transport runs its plugin itself.
    timers: Runtime,
}

/// Why a wait gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Silence {
    /// The wait's [`Until`] came. The request is still open.
    #[error("the answer did not come in time")]
    GaveUp(Ticket),
    #[error("the session has ended")]
    Ended,
    #[error(transparent)]
    Garbled(#[from] Fault),
}

impl<R: Role> Client<R> {
    pub fn new(transport: impl Transport + 'static, role: R) -> io::Result<Self> {
        let timers = runtime::Builder::new_current_thread().enable_time().build()?;
        Ok(Self { role, transport: Box::new(transport), requests: Requests::default(), ending: None, timers })
    }

    /// Sends a request, and does not wait.
    pub fn send(&mut self, method: &str, params: Option<Json>) -> Ticket {
        self.send_as(self.requests.next_id(method), method, params)
    }

    pub fn send_as(&mut self, id: Json, method: &str, params: Option<Json>) -> Ticket {
        let ticket = self.requests.open(id.clone(), method, params.as_ref());
        if method == "invoke" {
            self.transport.allow_invokes();
        }
        let body = params.map(|params| Object::default().with("params", params)).unwrap_or_default();
        self.transport.send(Frame { id: Some(id), method: Some(method.to_owned()), body }.encode());
        ticket
    }

    /// The response to a request, as an object with its `result` or `error`.
    pub fn wait(&mut self, ticket: Ticket, until: &Until) -> Result<Json, Silence> {
        loop {
            if let Some(answer) = self.requests.take_answer(ticket) {
                return Ok(answer);
            }
            if !self.step(until)? {
                return Err(if self.ending.is_some() { Silence::Ended } else { Silence::GaveUp(ticket) });
            }
        }
    }

    /// Does what Anna does, whose protocol has no message for it: the plugin is told nothing and works on, and its
    /// answer is dropped. The reverse calls that it still makes for the request are refused.
    pub fn cancel(&mut self, ticket: Ticket) {
        self.requests.cancel(ticket);
    }

    /// Asks for `health` until `is_done` accepts a response or `until` comes, and gives the last response. This is how
    /// to see a module start, or follow its swap by the digest. Each response may take up to `patience`.
    pub fn watch_health(
        &mut self,
        patience: Duration,
        until: &Until,
        is_done: impl Fn(&Json) -> bool,
    ) -> Result<Json, Silence> {
        loop {
            let ticket = self.send("health", None);
            let health = self.wait(ticket, &Until::after(patience))?;
            if is_done(&health) || until.has_come() {
                return Ok(health);
            }
            self.listen(&Until::after(HEALTH_INTERVAL))?;
        }
    }

    /// Serves the plugin until it ends or `until` comes.
    pub fn listen(&mut self, until: &Until) -> Result<(), Fault> {
        while self.step(until)? {}
        Ok(())
    }

    pub fn close_stdin(&mut self) {
        self.transport.close_stdin();
    }

    /// How the plugin ended, once a wait has seen that.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Handles the plugin's next event. False if it has ended, or `until` came first.
    fn step(&mut self, until: &Until) -> Result<bool, Fault> {
        // A plugin that floods its stdout would never leave the timer a turn.
        if self.ending.is_some() || until.has_come() {
            return Ok(false);
        }
        let event = self.timers.block_on(async {
            tokio::select! {
                event = self.transport.next() => Some(event),
                () = until.comes() => None,
            }
        });
        match event {
            None => return Ok(false),
            Some(Event::Ended(ending)) => self.ending = Some(ending),
            Some(Event::Line(line)) => self.role.read(line)?.into_iter().for_each(|message| self.on_message(message)),
        }
        Ok(true)
    }

    fn on_message(&mut self, message: Message) {
        match message {
            Message::Response { id, body } => match self.requests.on_response(id.as_ref(), &body) {
                Arrival::Answer(request) => self.role.on_answer(&request.id, &request.method, &body),
                Arrival::Late => {}
                Arrival::Stray => self.role.on_stray(&body),
            },
            Message::ReverseCall(call) => self.serve(call).iter().for_each(|frame| self.transport.send(frame.encode())),
            Message::Notification { method, params } => self.role.on_notification(&method, &params),
        }
    }

    fn serve(&mut self, call: ReverseCall) -> Vec<Frame> {
        if self.requests.is_for_cancelled(&call.params) {
            return vec![Frame::error(call.id, RpcError::new(code::INTERNAL_ERROR, "the invoke was cancelled"))];
        }
        self.role.serve(call)
    }
}

impl<R> Drop for Client<R> {
    fn drop(&mut self) {
        // Nobody is left to take those answers, so they are not waited for.
        if self.requests.has_open() {
            self.transport.terminate();
        }
    }
}
