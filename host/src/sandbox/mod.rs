//! All of Wasmtime: compiling and caching a module, and running one instance of it.
//!
//! To its users an instance is lines in, lines out, a way to take one of its
//! files, and a typed reason for its end.

mod app;
mod blocking;
mod compile_error;
mod disk;
mod driver;
mod end;
mod engine;
mod files;
mod folders;
mod guest_paths;
mod imports;
mod instance;
mod limits;
mod locks;
mod names;
mod parts;
mod pipes;
mod preview1;
mod preview2;
mod program;
mod sampler;
mod setup;
mod stack;
mod streams;
mod symbols;
mod target;
mod threads;
mod ticker;
mod trees;
mod trim;

pub use blocking::MAX_BLOCKING_THREADS;
pub use end::{Cause, End};
pub use folders::Scratch;
pub use instance::{Instance, TakeError};
pub use pipes::Output;
pub use program::{Haste, Precompilable, Program, Shipped, Shortcuts};
pub use sampler::{Sample, Sampler, Timeline};
pub use setup::{Instruments, Setup, Tenant};
pub use symbols::{Place, Symbols};
pub use target::Target;
pub use trim::{share_one_heap, trim_memory};
