//! What one invoke adds to its instance's access.

use std::sync::Mutex;
use std::time::Instant;

use http::Method;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::grants::{Secret, Ticket};
use crate::lock;

/// An invoke keeps this many of the URLs that Anna returned to it, newest first.
const MAX_TICKETS: usize = 1024;

pub struct Permit {
    invoke_id: String,
    secrets: Vec<Secret>,
    tickets: Mutex<Vec<Ticket>>,
    last_traffic: Mutex<Option<Instant>>,
    ended: CancellationToken,
}

impl Permit {
    pub(super) fn new(invoke_id: String, secrets: Vec<Secret>) -> Self {
        Self {
            invoke_id,
            secrets,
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

    pub(super) fn tickets(&self) -> Vec<Ticket> {
        lock(&self.tickets).clone()
    }

    pub(super) fn has_ticket(&self, verb: &Method, url: &Url) -> bool {
        lock(&self.tickets).iter().any(|ticket| ticket.covers(verb.as_str(), url))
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
