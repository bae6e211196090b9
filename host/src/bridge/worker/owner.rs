//! Which of an instance's invokes a reverse message belongs to.

use std::time::Instant;

use super::{Running, Worker};
use crate::protocol::{Object, RpcError, code};

/// Where a message may name its invoke. Anna reads the first; its examples write the others.
const NAMING_PLACES: [(&str, &str); 3] =
    [("context", "invoke_id"), ("metadata", "executa_invoke_id"), ("metadata", "invoke_id")];

#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// The call that the guest knows under this id.
    Invoke(u32),
    /// Any call that was held when the message came, which are those that began before this place in stdin.
    AnyBefore(u64),
}

impl Owner {
    pub fn call(self) -> Option<u32> {
        match self {
            Self::Invoke(id) => Some(id),
            Self::AnyBefore(_) => None,
        }
    }

    /// Whether any of its calls is left, given where in stdin the oldest live call began.
    pub fn has_outlived(self, oldest_offset: Option<u64>) -> bool {
        matches!(self, Self::AnyBefore(end) if oldest_offset.is_none_or(|oldest| oldest >= end))
    }
}

impl Worker {
    /// Finds the owner, and makes `params` name that invoke to Anna, or none.
    pub(super) fn attribute(&mut self, params: &mut Object) -> Result<Owner, RpcError> {
        let owner = self.owner(params)?;
        let invoke_id = match owner {
            // Anna would not know an id that the host made up.
            Owner::Invoke(id) => self.calls.get(&id).ok_or_else(ended)?.call.invoke_id.as_deref(),
            Owner::AnyBefore(_) => None,
        };
        // One that cannot be opened could name an invoke of another instance.
        if invoke_id.is_some() || params.get("context").is_some_and(|context| !context.is_null()) {
            let context = params.open_or_add("context");
            let context =
                context.ok_or_else(|| RpcError::new(code::INVALID_PARAMS, "`params.context` must be an object"))?;
            match invoke_id {
                Some(invoke_id) => context.set("invoke_id", invoke_id),
                None => drop(context.remove("invoke_id")),
            }
        }
        self.note_life(owner);
        Ok(owner)
    }

    /// Those of the owner's calls that are still live.
    pub(super) fn calls_of(&mut self, owner: Owner) -> impl Iterator<Item = &mut Running> {
        let (ids, end) = match owner {
            Owner::Invoke(id) => (id..=id, u64::MAX),
            Owner::AnyBefore(end) => (0..=u32::MAX, end),
        };
        self.calls.range_mut(ids).map(|(_, running)| running).filter(move |running| running.stdin_offset < end)
    }

    pub(super) fn note_life(&mut self, owner: Owner) {
        let now = Instant::now();
        self.calls_of(owner).for_each(|running| running.call.deadline.renew(now));
    }

    fn owner(&self, params: &Object) -> Result<Owner, RpcError> {
        let live = self.calls.iter().map(|(id, running)| (*id, &running.invoke_id));
        let mut held = live.chain(self.overdue.iter().map(|overdue| (overdue.id, &overdue.invoke_id)));
        if self.calls.len() + self.overdue.len() == 1 {
            return held.next().map(|(id, _)| Owner::Invoke(id)).ok_or_else(ended);
        }
        let named =
            |(outer, inner)| params.get(outer)?.to_object()?.decode::<String>(inner).filter(|id| !id.is_empty());
        let Some(claim) = NAMING_PLACES.into_iter().find_map(named) else {
            let newest = self.calls.values().map(|running| running.stdin_offset).max();
            return newest.map(|offset| Owner::AnyBefore(offset + 1)).ok_or_else(ended);
        };
        held.find(|(_, invoke_id)| **invoke_id == claim).map(|(id, _)| Owner::Invoke(id)).ok_or_else(|| {
            let message = format!(
                "module \"{}\" named an invoke that it does not hold; \
                 make `params.context.invoke_id` that of a running invoke, or leave it out",
                self.name(),
            );
            self.setup.log.once.warn(&message);
            RpcError::new(code::INVALID_PARAMS, message).named("UNKNOWN_INVOKE_CONTEXT")
        })
    }
}

pub(super) fn ended() -> RpcError {
    RpcError::new(code::INTERNAL_ERROR, "the invoke has run out of time")
}
