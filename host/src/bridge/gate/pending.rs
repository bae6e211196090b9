//! An instance's reverse calls that await their replies.

use std::collections::BTreeMap;

use tokio_util::task::AbortOnDropHandle;

use super::invokes::Owner;
use super::runs::Claim;
use super::target::{Replier, Target};
use crate::bridge::ids::{ReverseId, Turn, WorkerId};
use crate::protocol::{Json, RpcError, code};

/// For one invoke, at once.
const MAX_NAMED: usize = 256;
/// For one instance, at once, of those that name no invoke.
const MAX_UNNAMED: usize = 4096;

pub struct Pending {
    pub owner: Owner,
    pub target: Target,
    pub method: String,
    pub guest_id: Json,
    pub _run: Option<Claim>,
    /// The host's own work on it.
    pub _task: Option<AbortOnDropHandle<()>>,
}

pub struct PendingCalls {
    worker: WorkerId,
    made: u64,
    /// By their invoke, or `None`, and then by their number.
    by_invoke: BTreeMap<Option<Turn>, BTreeMap<u64, Pending>>,
}

impl PendingCalls {
    pub fn new(worker: WorkerId) -> Self {
        Self { worker, made: 0, by_invoke: BTreeMap::new() }
    }

    /// An id for a new call, if its owner may have another.
    pub fn next_id(&mut self, owner: Owner) -> Result<ReverseId, RpcError> {
        let (limit, kind) = match owner {
            Owner::Invoke(_) => (MAX_NAMED, "of this invoke"),
            Owner::AnyUpTo(_) => (MAX_UNNAMED, "that name no invoke"),
        };
        if self.by_invoke.get(&owner.call()).is_some_and(|calls| calls.len() >= limit) {
            let message = format!("{limit} reverse calls {kind} are pending; wait for their replies");
            return Err(RpcError::new(code::INTERNAL_ERROR, message));
        }
        self.made += 1;
        Ok(ReverseId { worker: self.worker, call: owner.call(), number: self.made })
    }

    pub fn insert(&mut self, id: ReverseId, pending: Pending) {
        self.by_invoke.entry(id.call).or_default().insert(id.number, pending);
    }

    pub fn get(&self, id: ReverseId) -> Option<&Pending> {
        self.by_invoke.get(&id.call)?.get(&id.number)
    }

    /// The invoke's own calls, and those that name none.
    pub fn of(&self, turn: Turn) -> impl Iterator<Item = &Pending> {
        [Some(turn), None].into_iter().filter_map(|owner| self.by_invoke.get(&owner)).flat_map(BTreeMap::values)
    }

    pub fn take(&mut self, id: ReverseId, replier: Replier) -> Option<Pending> {
        self.get(id).filter(|pending| pending.target.replier() == replier)?;
        self.by_invoke.get_mut(&id.call)?.remove(&id.number)
    }

    /// Takes the calls of an invoke that has ended, and the unnamed ones whose invokes all have.
    pub fn take_orphans(&mut self, turn: Turn, is_live: impl Fn(Owner) -> bool) -> Vec<Pending> {
        let mut orphans =
            Vec::from_iter(self.by_invoke.remove(&Some(turn)).into_iter().flat_map(BTreeMap::into_values));
        if let Some(unnamed) = self.by_invoke.get_mut(&None) {
            orphans.extend(unnamed.extract_if(.., |_, pending| !is_live(pending.owner)).map(|(_, pending)| pending));
        }
        orphans
    }

    pub fn take_all(&mut self, replier: Replier, is_it: impl Fn(&Pending) -> bool) -> Vec<Pending> {
        let fits = |_: &u64, pending: &mut Pending| pending.target.replier() == replier && is_it(pending);
        self.by_invoke.values_mut().flat_map(|calls| calls.extract_if(.., fits)).map(|(_, call)| call).collect()
    }
}
