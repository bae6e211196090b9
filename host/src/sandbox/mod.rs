//! All of Wasmtime: compiling and caching a module, and running one instance of it.
//!
//! To its users an instance is lines in, lines out, a way to take one of its
//! files, and a typed reason for its end.

mod cache;
mod disk;
mod driver;
mod end;
mod engine;
mod folders;
mod imports;
mod instance;
mod limits;
mod pipes;
mod preview1;
mod preview2;
mod program;
mod setup;
mod streams;
mod ticker;
mod trim;

pub use end::{Cause, End};
pub use folders::Scratch;
pub use instance::{Instance, TakeError};
pub use pipes::Output;
pub use program::Program;
pub use setup::Setup;
pub use trim::trim_memory;

/// Does what a first instance would, while its module is still loading. Any failure shows again then.
pub fn warm_up(scratch: &Scratch) {
    drop(engine::get(engine::Tier::Optimised));
    drop(ticker::start());
    drop(scratch.prepare());
    std::sync::LazyLock::force(&limits::HANDLES);
}
