//! Locks that end with their instance. WASI has none, so three of its file functions get a second meaning.

mod database;
mod file;

pub use database::{DatabaseLocks, Place};
pub use file::{LOCK_OFFSET, lock as lock_file};
