//! The session with Anna, over any pair of streams.
//!
//! One task owns all state: a [`session::Session`] holds modules, a module holds a
//! queue and workers, and a worker holds one instance and its calls. A call is a
//! value that moves between them and is consumed by its answer, which is how each
//! request gets exactly one.

mod call;
mod catalog;
mod deadline;
mod explain;
mod health;
mod link;
mod loader;
mod module;
mod outbox;
mod pump;
mod serve;
mod session;
mod update;
mod version;
mod watch;
mod worker;

pub use serve::Server;

/// What a session is for, which decides how much of the host it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Serving Anna, with modules swapped and updated meanwhile.
    Serve,
    /// A few invokes, with the modules as they are now.
    Call,
    /// `describe` alone, so no sealed module is compiled.
    Describe,
    /// Asking a module's own code: any seal is ignored, and `/home` is a scratch folder.
    Ask,
}
