//! All that passes between Anna and one guest, besides answers: what an invoke may show the guest,
//! which reverse calls may leave, and the way back for their replies.

mod invokes;
mod pending;
mod runs;
mod target;

use std::sync::Arc;
use std::time::Instant;

use bytes::Buf;
use invokes::{Invokes, Name, Owner, Unowned};
use pending::{Pending, PendingCalls};
pub use runs::Runs;
pub use target::Replier;
use target::{Service, Target};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use super::anna::Anna;
use super::call::Call;
use super::event::{Event, Events};
use super::guest::Guest;
use super::ids::{ReverseId, Turn, WorkerId};
use super::version::Version;
use crate::grants::{self, Refusal};
use crate::http::{self, HttpError};
use crate::log::{self, InstanceLog};
use crate::protocol::{FILE_TRANSPORT, Fault, Frame, Json, MAX_LINE_BYTES, Object, RpcError, code};

/// The host keeps these while a call is pending.
const MAX_ID_BYTES: usize = 1024;
/// The replies to `sandbox/http` that one instance may have under way or uncollected.
const MAX_HTTP_REPLIES: usize = 16;
/// While Anna is this far behind, progress is dropped so as not to delay answers.
const MAX_BACKLOG_FOR_PROGRESS: usize = 1 << 20;
/// As Anna does, live frames end for a guest that is this far behind. The run's response repeats them.
const MAX_UNREAD_FOR_FRAMES: usize = 1 << 20;

pub struct Gate {
    worker: WorkerId,
    version: Arc<Version>,
    log: Arc<InstanceLog>,
    invokes: Invokes,
    pending: PendingCalls,
    runs: Runs,
    events: Events,
    http_replies: Arc<Semaphore>,
}

/// Invokes.
impl Gate {
    pub fn new(worker: WorkerId, version: Arc<Version>, log: Arc<InstanceLog>, runs: Runs, events: Events) -> Self {
        let (invokes, pending) = (Invokes::default(), PendingCalls::new(worker));
        let http_replies = Semaphore::new(MAX_HTTP_REPLIES).into();
        Self { worker, version, log, invokes, pending, runs, events, http_replies }
    }

    /// Sends the guest what it may see of a call. The call keeps the original, in case it must go to another.
    pub fn begin(&mut self, turn: Turn, call: &Call, guest: &mut Guest) {
        let made_up = || Name::MadeUp(format!("local-{}-{}-{turn}", self.worker.module, self.worker.number));
        let name = call.invoke_id.clone().map_or_else(made_up, Name::Annas);
        let mut request = call.request.clone();
        // Only what has been through the filter is put back.
        let mut params = request.body.open("params").map(std::mem::take).unwrap_or_default();
        let disclosure = self.version.grants().filter_invoke(&mut params, call.chosen.as_deref());
        disclosure.values.iter().for_each(|(name, value)| log::hide_credential(name, value));
        let named = Json::from(name.as_str());
        params.open("context").into_iter().for_each(|context| context.set("invoke_id", named.clone()));
        request.body.set("params", params.with("invoke_id", named));
        let permit = guest.instance().http.begin_invoke(name.as_str(), disclosure.secrets, call.chosen.clone());
        self.invokes.begin(turn, name, permit);
        guest.invoke(turn, &request);
        self.note_withheld(&disclosure.withheld);
    }

    /// Ends all that the guest had under way for an invoke that it has yet to answer.
    pub fn expire(&mut self, turn: Turn, guest: &mut Guest) {
        self.invokes.expire(turn);
        self.abandon_orphans(turn, guest);
    }

    /// Likewise for one whose answer is no longer awaited.
    pub fn forget(&mut self, turn: Turn, guest: &mut Guest) {
        self.invokes.forget(turn);
        self.abandon_orphans(turn, guest);
    }

    /// Whether the invoke may be waiting for Anna's reply.
    pub fn awaits_anna(&self, turn: Turn) -> bool {
        self.pending.of(turn).any(|pending| pending.target.replier() == Replier::Anna)
    }

    pub fn signs_of_life(&self) -> impl Iterator<Item = (Turn, Instant)> {
        self.invokes.signs_of_life()
    }

    fn abandon_orphans(&mut self, turn: Turn, guest: &mut Guest) {
        for orphan in self.pending.take_orphans(turn, |owner| self.invokes.permits(owner).next().is_some()) {
            let error = RpcError::new(code::INTERNAL_ERROR, "the invoke has ended, or run out of time");
            guest.abandon(orphan.guest_id, error);
        }
    }

    fn note_withheld(&self, withheld: &[String]) {
        // Anna sends every module's credentials with every invoke; only a module's own are missed.
        let is_wanted = |name: &&String| self.version.manifest().is_none_or(|it| it.credentials.contains(name));
        for name in withheld.iter().filter(is_wanted) {
            self.log.refuse(&self.version.grants().credential_refusal(name).0);
        }
    }

    fn module(&self) -> &str {
        &self.version.grants().config.name
    }
}

/// Reverse messages on their way out.
impl Gate {
    pub fn on_reverse(&mut self, mut frame: Frame, text: &[u8], guest: &mut Guest, anna: &mut Anna, now: Instant) {
        frame.body.remove(FILE_TRANSPORT);
        match frame.id.take() {
            Some(id) if id.to_bytes().len() > MAX_ID_BYTES => {
                self.log.module.stray("a request with an overlong id", text)
            }
            Some(id) => {
                // A slice would keep the whole line alive.
                let id = id.detach();
                if let Err(error) = self.on_request(id.clone(), frame, guest, anna, now) {
                    guest.reply(&Frame::error(id, error));
                }
            }
            None => {
                if let Err(error) = self.on_notification(frame, guest, anna, now) {
                    self.log.module.once.warn(&format!("a notification was dropped: {}", error.message));
                }
            }
        }
    }

    fn on_request(
        &mut self,
        guest_id: Json,
        mut frame: Frame,
        guest: &Guest,
        anna: &mut Anna,
        now: Instant,
    ) -> Result<(), RpcError> {
        let (method, target, params) = classify(&mut frame)?;
        let owner = self.admit(method, target, params, now)?;
        let (method, id) = (method.to_owned(), self.pending.next_id(owner)?);
        let is_stream = target == Target::Anna(Service::AgentRun) && params.decode("stream") == Some(true);
        let run = is_stream.then(|| params.decode::<String>("run_id")).flatten().map(|run_id| {
            let claim = (run_id.len() <= MAX_ID_BYTES).then(|| self.runs.claim(run_id, id)).flatten();
            let why = "this `run_id` is overlong or in use; make each one unique";
            claim.ok_or_else(|| RpcError::new(code::INVALID_PARAMS, why))
        });
        let _run = run.transpose()?;
        let _task = match target {
            Target::Host => Some(self.fetch(id, owner, std::mem::take(params), guest)?),
            Target::Cancel => {
                return Err(RpcError::new(code::INVALID_REQUEST, format!("{method} takes no `id` of its own")));
            }
            Target::Anna(_) => forward(id, &frame, anna).map(|()| None)?,
        };
        self.pending.insert(id, Pending { owner, target, method, guest_id, _run, _task });
        Ok(())
    }

    fn on_notification(
        &mut self,
        mut frame: Frame,
        guest: &mut Guest,
        anna: &mut Anna,
        now: Instant,
    ) -> Result<(), RpcError> {
        let (method, target, params) = classify(&mut frame)?;
        match target {
            Target::Host => return Err(RpcError::new(code::INVALID_REQUEST, "sandbox/http needs an `id`")),
            Target::Cancel => return self.cancel(params, guest),
            Target::Anna(_) => {}
        }
        self.admit(method, target, params, now)?;
        let line = frame.encode();
        if anna.unread_bytes() < MAX_BACKLOG_FOR_PROGRESS && line.remaining() <= MAX_LINE_BYTES {
            anna.send_line(line);
        }
        Ok(())
    }

    /// Checks the grant for a reverse message, finds its invoke, and stamps it.
    fn admit(&mut self, method: &str, target: Target, params: &mut Object, now: Instant) -> Result<Owner, RpcError> {
        let verdict = if self.invokes.is_empty() {
            Err(Refusal(format!("module \"{}\" may make reverse calls only during an invoke", self.module())))
        } else if target.needs_a_capability() {
            self.version.grants().admit_reverse(method, params)
        } else {
            Ok(())
        };
        verdict.inspect_err(|refusal| self.log.refuse(&refusal.0)).map_err(|refusal| refusal.not_granted(method))?;
        let owner = self.invokes.attribute(params).map_err(|unowned| {
            let error = unowned.to_error(self.module());
            if matches!(unowned, Unowned::Unknown) {
                self.log.refuse(&error.message);
            }
            error
        })?;
        self.invokes.note_life(owner, now);
        Ok(owner)
    }

    /// A request that has been answered meanwhile is not found, which is not an error.
    fn cancel(&mut self, params: &Object, guest: &mut Guest) -> Result<(), RpcError> {
        let missing =
            || RpcError::new(code::INVALID_PARAMS, "sandbox/http.cancel needs the request's `id` in `params`");
        let id = params.get("id").map(Json::to_bytes).ok_or_else(missing)?;
        for request in self.pending.take_all(Replier::Host, |pending| pending.guest_id.to_bytes() == id) {
            guest.reply(&Frame::error(request.guest_id, HttpError::Cancelled));
        }
        Ok(())
    }

    fn fetch(
        &self,
        id: ReverseId,
        owner: Owner,
        params: Object,
        guest: &Guest,
    ) -> Result<AbortOnDropHandle<()>, RpcError> {
        let permits = self.invokes.permits(owner).cloned().collect();
        let answer = http::answer_reverse_call(&guest.instance().http, permits, &params.into())?;
        let (events, replies) = (self.events.clone(), self.http_replies.clone());
        let task = tokio::spawn(async move {
            let room = replies.acquire_owned().await.ok();
            let body = match answer.await {
                Ok(result) => Object::default().with("result", result),
                Err(error) => Object::default().with("error", error.to_json()),
            };
            drop(events.send(Event::Reply { id, body, _room: room }));
        });
        Ok(AbortOnDropHandle::new(task))
    }
}

/// Replies on their way back.
impl Gate {
    /// A late reply finds no call, and is dropped.
    pub fn on_reply(&mut self, id: ReverseId, body: Object, replier: Replier, guest: &mut Guest, now: Instant) {
        let Some(pending) = self.pending.take(id, replier) else {
            return;
        };
        self.invokes.note_life(pending.owner, now);
        if let Some(result) = body.get("result") {
            // Any of them may be the caller, and may outlast the others.
            let tickets = grants::tickets(&pending.method, result);
            self.invokes.permits(pending.owner).for_each(|permit| permit.add_tickets(tickets.clone()));
            if pending.target == Target::Anna(Service::Token)
                && let Some(token) = result.to_object().and_then(|result| result.decode::<String>("access_token"))
            {
                log::hide(&token);
            }
        }
        guest.reply(&Frame::response(pending.guest_id, body));
    }

    /// A frame of the streaming run that the call `id` began.
    pub fn on_run_frame(&mut self, id: ReverseId, frame: &Frame, guest: &Guest, now: Instant) {
        if let Some(run) = self.pending.get(id) {
            self.invokes.note_life(run.owner, now);
            if guest.instance().unread_bytes() < MAX_UNREAD_FOR_FRAMES {
                guest.instance().send(frame.encode());
            }
        }
    }

    pub fn on_input_closed(&mut self, guest: &mut Guest) {
        self.pending
            .take_all(Replier::Anna, |_| true)
            .into_iter()
            .for_each(|lost| guest.abandon(lost.guest_id, anna_has_gone()));
    }
}

/// A message's method, its target and its `params`.
fn classify(frame: &mut Frame) -> Result<(&str, Target, &mut Object), RpcError> {
    let method = frame.method.as_deref().unwrap_or_default();
    let params = frame.body.open_or_add("params");
    let params = params.ok_or_else(|| RpcError::new(code::INVALID_PARAMS, "`params` must be an object"))?;
    Ok((method, Target::of(method), params))
}

fn forward(id: ReverseId, frame: &Frame, anna: &mut Anna) -> Result<(), RpcError> {
    if !anna.can_reply() {
        return Err(anna_has_gone());
    }
    let line = frame.encode_as(Some(&id.to_string().as_str().into()));
    if line.remaining() > MAX_LINE_BYTES {
        return Err((&Fault::TooLong).into());
    }
    anna.send_line(line);
    Ok(())
}

fn anna_has_gone() -> RpcError {
    RpcError::new(code::INTERNAL_ERROR, "Anna has closed the host's stdin, so no reply can come")
}
