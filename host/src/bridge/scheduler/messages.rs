//! What the scheduler is told of a worker, and what it has done in return. A `worker` is a number within its module.

use std::time::Instant;

use super::queue::Job;
use crate::bridge::explain::Limit;
use crate::bridge::ids::Turn;
use crate::grants::ChosenFolders;
use crate::protocol::Failure;

/// How a worker stands.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// The last call of which it has read a byte, or 0.
    pub read: Turn,
    pub unread_bytes: usize,
    pub condition: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Fit,
    /// A new instance would serve better.
    Stale,
    /// It broke the protocol, and its end will follow.
    Stopped,
}

#[must_use]
pub enum Action<Call, Version> {
    /// Start a worker, and report when it is ready or has ended.
    Start {
        worker: u64,
        version: Version,
        folders: ChosenFolders,
    },
    /// Send it the call that the scheduler holds under this turn.
    Run {
        worker: u64,
        turn: Turn,
    },
    /// Fail a call that no worker has.
    Fail {
        call: Call,
        failure: Failure,
    },
    /// Fail a call that ran out of time. Its worker may still answer, and so keep its state.
    Expire {
        worker: u64,
        turn: Turn,
        call: Call,
        limit: Limit,
        was_read: bool,
        timing: Timing,
    },
    /// Await that late answer no longer.
    Forget {
        worker: u64,
        turn: Turn,
    },
    /// Close its stdin, so that it can exit by itself.
    Close {
        worker: u64,
    },
    Stop {
        worker: u64,
        reason: StopReason,
    },
    /// Tell the author that a long call is blocking the others.
    SuggestPool,
}

/// When a call came, and when its worker was given it.
#[derive(Clone, Copy)]
pub struct Timing {
    pub arrived: Instant,
    pub began: Instant,
}

/// The time that a worker has overrun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    StartLimit,
    Grace,
    ExitGrace,
}

/// What is left of a worker that has ended.
#[must_use]
pub struct Remains<Call> {
    /// The calls that it had read. They never run again.
    pub lost: Vec<Job<Call>>,
    pub farewell: Farewell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Farewell {
    /// The host was done with it.
    Dismissed,
    /// It was needed, and never read a call.
    FailedStart,
    Unexpected,
}
