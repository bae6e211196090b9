//! A guest's reverse calls and notifications: whether they may pass, and the way back for their replies.

use std::fmt;

use bytes::Buf;

use super::owner::{Owner, ended};
use super::{MAX_ID, Worker, WorkerId};
use crate::bridge::explain;
use crate::bridge::link::{Event, Link};
use crate::grants::{self, Refusal};
use crate::log;
use crate::protocol::{FILE_TRANSPORT, Fault, Frame, Json, MAX_LINE_BYTES, Object, RpcError, code, methods};

/// For one invoke, at once.
const MAX_PENDING: usize = 256;
/// For one instance, at once, of those that name no invoke.
const MAX_UNNAMED: usize = 4096;
/// The host keeps these while a call is pending.
const MAX_ID_BYTES: usize = 1024;
/// A guest that leaves this much of its stdin unread while it asks for more is stopped.
const MAX_UNREAD_BYTES: usize = 96 << 20;
/// While Anna is this far behind, progress is dropped so as not to delay answers.
const MAX_BACKLOG_FOR_PROGRESS: usize = 1 << 20;
/// As Anna does, live frames end for a guest that is this far behind. The run's response repeats them.
const MAX_UNREAD_FOR_FRAMES: usize = 1 << 20;

/// The id of a reverse call towards Anna. It spells out the way back, so no table is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReverseId {
    pub worker: WorkerId,
    /// `None`, spelled 0, if it named no invoke.
    call: Option<u32>,
    number: u64,
}

pub(super) struct Pending {
    owner: Owner,
    number: u64,
    guest_id: Json,
    method: String,
    run_id: Option<String>,
}

impl Worker {
    pub(super) fn on_reverse(&mut self, mut frame: Frame, text: &[u8], link: &mut Link) {
        frame.body.remove(FILE_TRANSPORT);
        let method = frame.method.clone().unwrap_or_default();
        match frame.id.take() {
            Some(id) if id.to_bytes().len() > MAX_ID_BYTES => {
                self.setup.log.stray("a request with an overlong id", text)
            }
            Some(id) => {
                // A slice would keep the whole line alive.
                let id = id.detach();
                if let Err(error) = self.on_request(id.clone(), method, frame, link) {
                    self.reply(Frame::error(id, error));
                }
            }
            None => {
                if let Err(error) = self.on_notification(&method, frame, link) {
                    self.setup.log.once.warn(&format!("a notification was dropped: {}", error.message));
                }
            }
        }
    }

    fn on_request(
        &mut self,
        guest_id: Json,
        method: String,
        mut frame: Frame,
        link: &mut Link,
    ) -> Result<(), RpcError> {
        let params = params_of(&mut frame)?;
        let owner = self.admit(&method, params)?;
        let is_stream = method == methods::SESSION_RUN && params.decode("stream") == Some(true);
        let run_id = params.decode::<String>("run_id").filter(|_| is_stream);
        if run_id.as_ref().is_some_and(|run_id| run_id.len() > MAX_ID_BYTES || link.runs.contains_key(run_id)) {
            return Err(RpcError::new(
                code::INVALID_PARAMS,
                "this `run_id` is overlong or in use; make each one unique",
            ));
        }
        let (limit, kind) = match owner {
            Owner::Invoke(_) => (MAX_PENDING, "of this invoke"),
            Owner::AnyBefore(_) => (MAX_UNNAMED, "that name no invoke"),
        };
        if self.pending_of(owner.call()).ok_or_else(ended)?.len() >= limit {
            let message = format!("{limit} reverse calls {kind} are pending; wait for their replies");
            return Err(RpcError::new(code::INTERNAL_ERROR, message));
        }
        self.reverse_calls_made += 1;
        let id = ReverseId { worker: self.id, call: owner.call(), number: self.reverse_calls_made };
        if method == methods::HTTP {
            let permits = self.calls_of(owner).map(|running| running.permit.clone()).collect();
            let answer = self.instance.http.answer_reverse_call(permits, &params.clone().into())?;
            let (events, replies) = (link.events.clone(), self.http_replies.clone());
            tokio::spawn(async move {
                let room = replies.acquire_owned().await.ok();
                let body = match answer.await {
                    Ok(result) => Object::default().with("result", result),
                    Err(error) => Object::default().with("error", error.to_json()),
                };
                drop(events.send(Event::Reply { id, body, _room: room }));
            });
        } else if link.is_input_closed {
            return Err(anna_has_gone());
        } else {
            let line = frame.encode_as(Some(&id.to_string().as_str().into()));
            if line.remaining() > MAX_LINE_BYTES {
                return Err((&Fault::TooLong).into());
            }
            link.output.append(line);
        }
        link.runs.extend(run_id.clone().map(|run_id| (run_id, id)));
        self.pending_of(id.call).ok_or_else(ended)?.push(Pending {
            owner,
            number: id.number,
            guest_id,
            method,
            run_id,
        });
        Ok(())
    }

    fn on_notification(&mut self, method: &str, mut frame: Frame, link: &mut Link) -> Result<(), RpcError> {
        if method == methods::HTTP {
            return Err(RpcError::new(code::INVALID_REQUEST, "sandbox/http needs an `id`"));
        }
        self.admit(method, params_of(&mut frame)?)?;
        let line = frame.encode();
        if link.output.remaining() < MAX_BACKLOG_FOR_PROGRESS && line.remaining() <= MAX_LINE_BYTES {
            link.output.append(line);
        }
        Ok(())
    }

    /// The gate. Checks the grant for a reverse message, finds its invoke, and stamps it.
    fn admit(&mut self, method: &str, params: &mut Object) -> Result<Owner, RpcError> {
        let outside = || Refusal(format!("module \"{}\" may make reverse calls only during an invoke", self.name()));
        let needs_grant = method != methods::PROGRESS && method != methods::HTTP;
        let verdict = match self.version.description.get().filter(|_| !self.is_idle()) {
            None => Err(outside()),
            Some(description) if needs_grant => description.grants.admit_reverse(method, params),
            Some(_) => Ok(()),
        };
        if let Err(refusal) = verdict {
            self.setup.log.once.warn(&refusal.0);
            return Err(refusal.not_granted(method));
        }
        self.attribute(params)
    }

    /// The reverse calls under way for one call, or those that named none.
    fn pending_of(&mut self, call: Option<u32>) -> Option<&mut Vec<Pending>> {
        match call {
            Some(id) => self.calls.get_mut(&id).map(|running| &mut running.pending),
            None => Some(&mut self.unnamed),
        }
    }

    /// Takes the unnamed calls whose invokes have all ended.
    pub(super) fn take_outlived(&mut self) -> Vec<Pending> {
        if self.unnamed.is_empty() {
            return Vec::new();
        }
        let oldest = self.calls.values().map(|running| running.stdin_offset).min();
        self.unnamed.extract_if(.., |pending| pending.owner.has_outlived(oldest)).collect()
    }

    /// `is_annas` keeps Anna from answering a call that was never sent to it.
    pub fn on_reply(&mut self, id: ReverseId, body: Object, is_annas: bool, link: &mut Link) {
        let Some(waiting) = self.pending_of(id.call) else {
            return;
        };
        let is_it = |pending: &Pending| pending.number == id.number && (pending.method != methods::HTTP) == is_annas;
        let Some(pending) = waiting.iter().position(is_it).map(|index| waiting.swap_remove(index)) else {
            return;
        };
        self.note_life(pending.owner);
        if let Some(result) = body.get("result") {
            // Any of them may be the caller, and may outlast the others.
            let tickets = grants::tickets(&pending.method, result);
            self.calls_of(pending.owner).for_each(|running| running.permit.add_tickets(tickets.clone()));
            if pending.method == methods::GET_TOKEN {
                result
                    .to_object()
                    .and_then(|result| result.decode::<String>("access_token"))
                    .inspect(|token| log::hide(token));
            }
        }
        pending.run_id.and_then(|run_id| link.runs.remove(&run_id));
        self.reply(Frame::response(pending.guest_id, body));
    }

    pub fn on_session_frame(&mut self, id: ReverseId, frame: &Frame) {
        let run = self.pending_of(id.call).and_then(|all| all.iter().find(|pending| pending.number == id.number));
        if let Some(owner) = run.map(|run| run.owner) {
            self.note_life(owner);
            if self.instance.unread_bytes() < MAX_UNREAD_FOR_FRAMES {
                self.instance.send(frame.encode());
            }
        }
    }

    /// Fails the reverse calls that only Anna could have answered.
    pub fn on_input_closed(&mut self, link: &mut Link) {
        let is_annas = |pending: &mut Pending| pending.method != methods::HTTP;
        let lists = self.calls.values_mut().map(|running| &mut running.pending).chain([&mut self.unnamed]);
        let lost: Vec<_> = lists.flat_map(|list| list.extract_if(.., is_annas)).collect();
        for pending in lost {
            self.abandon(pending, &anna_has_gone(), link);
        }
    }

    pub(super) fn abandon(&mut self, pending: Pending, error: &RpcError, link: &mut Link) {
        pending.run_id.and_then(|run_id| link.runs.remove(&run_id));
        // Some guests answer a late reply with an error frame, which must not pass for the next call's.
        if let Some(id) = pending.guest_id.as_small_integer().filter(|id| *id < MAX_ID) {
            self.next_id = self.next_id.max(id + 1);
        }
        self.reply(Frame::error(pending.guest_id, error.clone()));
    }

    pub(super) fn reply(&mut self, frame: Frame) {
        if self.instance.unread_bytes() > MAX_UNREAD_BYTES {
            return self.stop(Some(explain::protocol(
                self.name(),
                "it keeps making reverse calls without reading the replies",
            )));
        }
        self.instance.send(frame.encode());
    }
}

fn params_of(frame: &mut Frame) -> Result<&mut Object, RpcError> {
    frame.body.open_or_add("params").ok_or_else(|| RpcError::new(code::INVALID_PARAMS, "`params` must be an object"))
}

fn anna_has_gone() -> RpcError {
    RpcError::new(code::INTERNAL_ERROR, "Anna has closed the host's stdin, so no reply can come")
}

impl ReverseId {
    pub fn parse(id: &Json) -> Option<Self> {
        let text: String = id.decode()?;
        let mut numbers = text.strip_prefix("wasm-")?.splitn(4, '-').map(str::parse::<u64>);
        let mut next = || numbers.next()?.ok();
        let worker = WorkerId { module: next()?.try_into().ok()?, number: next()? };
        let call: u32 = next()?.try_into().ok()?;
        Some(Self { worker, call: (call != 0).then_some(call), number: next()? })
    }
}

impl fmt::Display for ReverseId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = self.call.unwrap_or(0);
        write!(formatter, "wasm-{}-{}-{call}-{}", self.worker.module, self.worker.number, self.number)
    }
}
