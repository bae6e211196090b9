//! What other tasks and threads tell the session.

use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::UnboundedSender;

use super::download::Download;
use super::ids::{ReverseId, WorkerId};
use super::loader::Loaded;
use crate::protocol::Object;

/// `module` is a place in the config.
pub enum Event {
    /// A worker's instance has output to collect.
    Output(WorkerId),
    /// The host's own answer to a `sandbox/http` call.
    Reply {
        id: ReverseId,
        body: Object,
        _room: Option<OwnedSemaphorePermit>,
    },
    FileChanged {
        module: usize,
    },
    Downloaded {
        module: usize,
        download: Download,
    },
    UpdateFailed {
        module: usize,
        why: String,
    },
    Loaded {
        module: usize,
        load: u64,
        loaded: Loaded,
    },
}

pub type Events = UnboundedSender<Event>;
