//! An invoke that awaits its answer, and the bounded queue that it waits in.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::deadline::{Deadline, Limit};
use super::link::Link;
use crate::protocol::{Frame, Json, MAX_MEMBERS, Object, RpcError, code};

/// The requests that one module may hold, waiting or running.
pub const MAX_HELD_BYTES: usize = 64 << 20;
/// What a call costs besides its line, so that the bound holds for tiny calls too.
const CALL_OVERHEAD_BYTES: usize = 2048;

#[must_use = "a call must be answered"]
pub struct Call {
    pub id: Json,
    /// Has no id of its own, and `params` is an object.
    pub request: Frame,
    /// Empty if the request names none, which is for the guest to refuse.
    pub tool: String,
    pub invoke_id: Option<String>,
    pub size: usize,
    pub deadline: Deadline,
    pub arrived: Instant,
    /// Set once the call is routed.
    pub module: Option<usize>,
    pub has_sought_manifests: bool,
    room: Option<OwnedSemaphorePermit>,
}

pub struct Queue {
    calls: VecDeque<Call>,
    room: Arc<Semaphore>,
}

impl Call {
    pub fn new(id: Json, mut request: Frame, size: usize) -> Result<Self, RpcError> {
        let invalid = |what| {
            let message = format!("`{what}` of an invoke must be an object, of at most {MAX_MEMBERS} members");
            RpcError::new(code::INVALID_PARAMS, message)
        };
        let params = request.body.open_or_add("params").ok_or_else(|| invalid("params"))?;
        let (outer_id, outer_deadline) = (params.decode("invoke_id"), params.decode("deadline_ms"));
        let tool = params.decode("tool").unwrap_or_default();
        let context = params.open_or_add("context").ok_or_else(|| invalid("params.context"))?;
        let invoke_id = context.decode("invoke_id").or(outer_id);
        let deadline = Deadline::new(context.decode("deadline_ms").or(outer_deadline));
        Ok(Self {
            id,
            request,
            tool,
            invoke_id,
            size,
            deadline,
            arrived: Instant::now(),
            module: None,
            has_sought_manifests: false,
            room: None,
        })
    }

    pub fn params(&mut self) -> Option<&mut Object> {
        self.request.body.open("params")
    }
}

impl Default for Queue {
    fn default() -> Self {
        Self { calls: VecDeque::new(), room: Semaphore::new(MAX_HELD_BYTES).into() }
    }
}

impl Queue {
    /// Gives the call back if there is no room. Its room is freed when it is answered.
    pub fn push(&mut self, mut call: Call, link: &mut Link) -> Option<Call> {
        // It may come from a queue, even this one, and must not be counted twice.
        call.room = None;
        call.room = self.room.clone().try_acquire_many_owned((call.size + CALL_OVERHEAD_BYTES) as u32).ok();
        if call.room.is_none() {
            return Some(call);
        }
        link.wake_at(call.deadline.at());
        self.calls.push_back(call);
        None
    }

    /// For calls that an instance was given and never read.
    pub fn put_back(&mut self, calls: Vec<Call>) {
        calls.into_iter().rev().for_each(|call| self.calls.push_front(call));
    }

    pub fn pop(&mut self) -> Option<Call> {
        self.calls.pop_front()
    }

    pub fn front(&self) -> Option<&Call> {
        self.calls.front()
    }

    pub fn len(&self) -> usize {
        self.calls.len()
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.calls.iter_mut()
    }

    pub fn take_all(&mut self) -> VecDeque<Call> {
        std::mem::take(&mut self.calls)
    }

    pub fn take_expired(&mut self, now: Instant) -> Vec<(Call, Limit)> {
        let mut expired = Vec::new();
        for call in self.take_all() {
            match call.deadline.passed(now) {
                Some(limit) => expired.push((call, limit)),
                None => self.calls.push_back(call),
            }
        }
        expired
    }

    pub fn earliest_expiry(&self) -> Option<Instant> {
        self.calls.iter().filter_map(|call| call.deadline.at()).min()
    }
}
