//! The invokes that an instance holds, and which of them a reverse message belongs to.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use crate::bridge::ids::Turn;
use crate::http::Permit;
use crate::protocol::{Object, RpcError, code};

/// Where a message may name its invoke. Anna reads the first; its examples write the others.
const NAMING_PLACES: [(&str, &str); 3] =
    [("context", "invoke_id"), ("metadata", "executa_invoke_id"), ("metadata", "invoke_id")];

#[derive(Default)]
pub struct Invokes {
    live: BTreeMap<Turn, Invoke>,
    /// Those that have been failed, and that the guest may still be working on.
    overdue: BTreeMap<Turn, Name>,
}

struct Invoke {
    name: Name,
    permit: Arc<Permit>,
    heard: Option<Instant>,
}

/// The `invoke_id` that the guest sees.
pub enum Name {
    Annas(String),
    /// Anna sent none, and would not know this one.
    MadeUp(String),
}

#[derive(Clone, Copy)]
pub enum Owner {
    Invoke(Turn),
    /// Any invoke that was held when the message came, of which this was the newest.
    AnyUpTo(Turn),
}

pub enum Unowned {
    Ended,
    /// It names an invoke that the instance does not hold.
    Unknown,
    BadContext,
}

impl Name {
    pub fn as_str(&self) -> &str {
        let (Self::Annas(name) | Self::MadeUp(name)) = self;
        name
    }
}

impl Owner {
    pub fn call(self) -> Option<Turn> {
        match self {
            Self::Invoke(turn) => Some(turn),
            Self::AnyUpTo(_) => None,
        }
    }

    fn turns(self) -> std::ops::RangeInclusive<Turn> {
        match self {
            Self::Invoke(turn) => turn..=turn,
            Self::AnyUpTo(turn) => 0..=turn,
        }
    }
}

impl Invokes {
    pub fn is_empty(&self) -> bool {
        self.live.is_empty() && self.overdue.is_empty()
    }

    pub fn begin(&mut self, turn: Turn, name: Name, permit: Arc<Permit>) {
        self.live.insert(turn, Invoke { name, permit, heard: None });
    }

    /// Ends the invoke's rights. Until it is forgotten, its messages pass for no other's.
    pub fn expire(&mut self, turn: Turn) {
        if let Some(name) = self.end(turn) {
            self.overdue.insert(turn, name);
        }
    }

    pub fn forget(&mut self, turn: Turn) {
        self.end(turn).or_else(|| self.overdue.remove(&turn));
    }

    /// Those of the owner's invokes that are still live.
    pub fn permits(&self, owner: Owner) -> impl Iterator<Item = &Arc<Permit>> {
        self.live.range(owner.turns()).map(|(_, invoke)| &invoke.permit)
    }

    pub fn note_life(&mut self, owner: Owner, now: Instant) {
        self.live.range_mut(owner.turns()).for_each(|(_, invoke)| invoke.heard = Some(now));
    }

    /// When each invoke last had a reverse message or HTTP traffic.
    pub fn signs_of_life(&self) -> impl Iterator<Item = (Turn, Instant)> {
        self.live.iter().filter_map(|(&turn, invoke)| Some((turn, invoke.heard.max(invoke.permit.last_traffic())?)))
    }

    /// Finds the owner, and makes `params` name that invoke to Anna, or none.
    pub fn attribute(&self, params: &mut Object) -> Result<Owner, Unowned> {
        let owner = self.owner(params)?;
        let name = owner.call().map(|turn| self.live.get(&turn).map(|invoke| &invoke.name).ok_or(Unowned::Ended));
        match name.transpose()? {
            Some(Name::Annas(name)) => context(params)?.set("invoke_id", name.as_str()),
            // One that cannot be opened could name an invoke of another instance.
            _ if params.get("context").is_some_and(|context| !context.is_null()) => {
                context(params)?.remove("invoke_id");
            }
            _ => {}
        }
        Ok(owner)
    }

    fn owner(&self, params: &Object) -> Result<Owner, Unowned> {
        let mut held = self.live.iter().map(|(turn, invoke)| (turn, &invoke.name)).chain(&self.overdue);
        if self.live.len() + self.overdue.len() == 1 {
            return held.next().map(|(&turn, _)| Owner::Invoke(turn)).ok_or(Unowned::Ended);
        }
        let named =
            |(outer, inner)| params.get(outer)?.to_object()?.decode::<String>(inner).filter(|id| !id.is_empty());
        let Some(claim) = NAMING_PLACES.into_iter().find_map(named) else {
            return self.live.keys().next_back().map(|&newest| Owner::AnyUpTo(newest)).ok_or(Unowned::Ended);
        };
        held.find(|(_, name)| name.as_str() == claim).map(|(&turn, _)| Owner::Invoke(turn)).ok_or(Unowned::Unknown)
    }

    fn end(&mut self, turn: Turn) -> Option<Name> {
        let Invoke { name, permit, .. } = self.live.remove(&turn)?;
        permit.end();
        Some(name)
    }
}

impl Drop for Invokes {
    fn drop(&mut self) {
        self.live.values().for_each(|invoke| invoke.permit.end());
    }
}

impl Unowned {
    pub fn to_error(&self, module: &str) -> RpcError {
        match self {
            Self::Ended => RpcError::new(code::INTERNAL_ERROR, "the invoke has run out of time"),
            Self::BadContext => RpcError::new(code::INVALID_PARAMS, "`params.context` must be an object"),
            Self::Unknown => {
                let message = format!(
                    "module \"{module}\" named an invoke that it does not hold; \
                     make `params.context.invoke_id` that of a running invoke, or leave it out"
                );
                RpcError::new(code::INVALID_PARAMS, message).named("UNKNOWN_INVOKE_CONTEXT")
            }
        }
    }
}

fn context(params: &mut Object) -> Result<&mut Object, Unowned> {
    params.open_or_add("context").ok_or(Unowned::BadContext)
}
