//! What one invoke adds to its instance's access.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use http::Method;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::config::Origin;
use crate::grants::{Allowance, Chosen, Secret, Ticket};
use crate::lock;

/// An invoke keeps this many of the URLs that Anna returned to it, newest first.
const MAX_TICKETS: usize = 1024;

pub struct Permit {
    invoke_id: String,
    secrets: Vec<Secret>,
    chosen: Option<Arc<Chosen>>,
    tickets: Mutex<Vec<Ticket>>,
    last_traffic: Mutex<Option<Instant>>,
    ended: CancellationToken,
}

impl Permit {
    pub(super) fn new(invoke_id: String, secrets: Vec<Secret>, chosen: Option<Arc<Chosen>>) -> Self {
        Self {
            invoke_id,
            secrets,
            chosen,
            tickets: Mutex::default(),
            last_traffic: Mutex::default(),
            ended: CancellationToken::new(),
        }
    }

    pub fn add_tickets(&self, new: Vec<Ticket>) {
        let mut tickets = lock(&self.tickets);
        tickets.splice(..0, new);
        tickets.truncate(MAX_TICKETS);
    }

    pub fn last_traffic(&self) -> Option<Instant> {
        *lock(&self.last_traffic)
    }

    /// Cuts off the invoke's requests, and voids its secrets and tickets.
    pub fn end(&self) {
        self.ended.cancel();
    }

    pub(super) fn invoke_id(&self) -> &str {
        &self.invoke_id
    }

    pub(super) fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// Those of its settings and its tickets.
    pub(super) fn origins(&self) -> Vec<Origin> {
        self.chosen_origins().cloned().chain(lock(&self.tickets).iter().filter_map(Ticket::origin)).collect()
    }

    pub(super) fn allowance(&self, verb: &Method, url: &Url) -> Allowance {
        if lock(&self.tickets).iter().any(|ticket| ticket.covers(verb.as_str(), url)) {
            Allowance::Ticket
        } else if self.chosen_origins().any(|origin| Origin::of(url).as_ref() == Ok(origin)) {
            Allowance::Setting
        } else {
            Allowance::None
        }
    }

    fn chosen_origins(&self) -> impl Iterator<Item = &Origin> {
        self.chosen.iter().flat_map(|chosen| chosen.origins())
    }

    pub(super) fn note_traffic(&self, now: Instant) {
        *lock(&self.last_traffic) = Some(now);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }

    pub(super) async fn ended(&self) {
        self.ended.cancelled().await;
    }
}
