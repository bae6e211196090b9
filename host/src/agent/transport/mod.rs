//! The ways to reach a plugin.

mod hosted;
mod interface;
mod process;
mod runtime;
mod sandboxed;

pub use hosted::Hosted;
pub use interface::{Ending, Event, Transport};
pub use process::Process;
pub use sandboxed::Sandboxed;
