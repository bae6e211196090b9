//! What every transport does.

use async_trait::async_trait;

use crate::protocol::{Line, Wire};

/// The stdio of something that speaks the protocol. Dropping it ends that plugin.
#[async_trait(?Send)]
pub trait Transport {
    /// Never waits. A plugin that has stopped reading shows in `next`.
    fn send(&mut self, line: Wire);
    fn close_stdin(&mut self);
    /// Loses nothing if it is dropped early. It is not called again after `Ended`.
    async fn next(&mut self) -> Event;
    /// Called before each invoke.
    fn allow_invokes(&mut self) {}
    /// Anna's SIGTERM, for a plugin that is otherwise left to finish its calls when it is dropped.
    fn terminate(&mut self) {}
}

pub enum Event {
    Line(Line),
    Ended(Ending),
}

pub struct Ending {
    pub is_clean: bool,
    /// Completes "it …", such as "exited with status 3".
    pub how: String,
}

impl Ending {
    pub(super) fn new(is_clean: bool, how: String, stderr: &str) -> Self {
        let how = match stderr.trim() {
            "" => how,
            stderr => format!("{how} (stderr: {stderr})"),
        };
        Self { is_clean, how }
    }
}
