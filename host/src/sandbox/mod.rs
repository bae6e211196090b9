//! All of Wasmtime: compiling and caching a module, and running one instance of it.
//!
//! To its users an instance is lines in, lines out, a way to take one of its
//! files, and a typed reason for its end.

mod cache;
mod disk;
mod driver;
mod engine;
mod folders;
mod imports;
mod instance;
mod limits;
mod pipes;
mod preview1;
mod preview2;
mod program;
mod streams;
mod ticker;

pub use folders::Scratch;
pub use instance::{Cause, End, Instance, Setup, TakeError};
pub use pipes::Output;
pub use program::Program;
