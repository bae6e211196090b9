//! How workers, their calls and their reverse calls are told apart.

use std::fmt;

use crate::protocol::Json;

/// The number of the worker that tries out a new version. Those that serve count from 1.
pub const TRIAL: u64 = 0;

/// A call's place among those that one worker was given, counted from 1.
pub type Turn = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkerId {
    /// The module's place in the config.
    pub module: usize,
    pub number: u64,
}

/// The id of a reverse call towards Anna. It spells out the way back, so no table is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReverseId {
    pub worker: WorkerId,
    /// `None`, spelled 0, if it named no invoke.
    pub call: Option<Turn>,
    pub number: u64,
}

impl ReverseId {
    pub fn parse(id: &Json) -> Option<Self> {
        let text: String = id.decode()?;
        let mut numbers = text.strip_prefix("wasm-")?.splitn(4, '-').map(str::parse::<u64>);
        let mut next = || numbers.next()?.ok();
        let worker = WorkerId { module: next()?.try_into().ok()?, number: next()? };
        let call = next()?;
        Some(Self { worker, call: (call != 0).then_some(call), number: next()? })
    }
}

impl fmt::Display for ReverseId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = self.call.unwrap_or(0);
        write!(formatter, "wasm-{}-{}-{call}-{}", self.worker.module, self.worker.number, self.number)
    }
}
