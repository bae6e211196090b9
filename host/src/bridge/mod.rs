//! The session with Anna, over any pair of streams.
//!
//! One task runs it all, and each piece of state has one owner. A call is a value that the
//! [`scheduler`] holds until its answer consumes it, which is how each request gets exactly one.

mod alarm;
mod anna;
mod call;
mod catalog;
mod conduct;
mod download;
mod event;
mod explain;
mod gate;
mod guest;
mod health;
mod ids;
mod introduction;
mod launcher;
mod loader;
mod module;
mod outbox;
mod pool;
mod pump;
mod purpose;
mod record;
mod response;
mod router;
mod scheduler;
mod serve;
mod session;
mod update;
mod version;
mod versions;
mod watch;
mod worker;

pub use purpose::Purpose;
pub use serve::Server;
