//! The requests that a client holds, and which of them a response belongs to.

use std::collections::BTreeMap;

use crate::protocol::{Json, Object};

/// Stands for one request, from its sending until its answer is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

#[derive(Default)]
pub(super) struct Requests {
    sent: u64,
    /// Those that the plugin has yet to answer.
    open: BTreeMap<Ticket, Request>,
    answers: BTreeMap<Ticket, Json>,
}

pub(super) struct Request {
    pub(super) id: Json,
    pub(super) method: String,
    invoke_id: Option<String>,
    is_cancelled: bool,
}

pub(super) enum Arrival {
    Answer(Request),
    /// The answer to a cancelled request.
    Late,
    Stray,
}

impl Requests {
    /// An id that no earlier request has had.
    pub(super) fn next_id(&self, method: &str) -> Json {
        format!("{method}-{}", self.sent + 1).as_str().into()
    }

    pub(super) fn open(&mut self, id: Json, method: &str, params: Option<&Json>) -> Ticket {
        self.sent += 1;
        let invoke_id = params.and_then(Json::to_object).and_then(|params| invoke_id(&params));
        self.open.insert(Ticket(self.sent), Request { id, method: method.to_owned(), invoke_id, is_cancelled: false });
        Ticket(self.sent)
    }

    pub(super) fn cancel(&mut self, ticket: Ticket) {
        self.answers.remove(&ticket);
        if let Some(request) = self.open.get_mut(&ticket) {
            request.is_cancelled = true;
        }
    }

    pub(super) fn on_response(&mut self, id: Option<&Json>, body: &Json) -> Arrival {
        let id = id.map(Json::to_bytes);
        let named = self.open.iter().find(|(_, request)| id == Some(request.id.to_bytes()));
        // A plugin that garbles an id, or could not read it, can only mean the one request that is open.
        let ticket = named.or(self.open.first_key_value().filter(|_| self.open.len() == 1)).map(|(ticket, _)| *ticket);
        match ticket.and_then(|ticket| self.open.remove_entry(&ticket)) {
            None => Arrival::Stray,
            Some((_, request)) if request.is_cancelled => Arrival::Late,
            Some((ticket, request)) => {
                self.answers.insert(ticket, body.clone());
                Arrival::Answer(request)
            }
        }
    }

    pub(super) fn take_answer(&mut self, ticket: Ticket) -> Option<Json> {
        self.answers.remove(&ticket)
    }

    /// Whether a reverse call with these parameters is made for a cancelled invoke.
    pub(super) fn is_for_cancelled(&self, params: &Object) -> bool {
        let Some(named) = invoke_id(params) else { return false };
        self.open.values().any(|request| request.is_cancelled && request.invoke_id.as_ref() == Some(&named))
    }

    pub(super) fn has_open(&self) -> bool {
        !self.open.is_empty()
    }
}

fn invoke_id(params: &Object) -> Option<String> {
    params.get("context")?.to_object()?.decode("invoke_id")
}
