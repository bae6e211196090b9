//! Runs Anna Executas as sandboxed WASI modules.
//!
//! The product is the `executa-wasm` command; this library exposes only its entry
//! point. Each module below uses only those declared before it.

// The order is the layering, so rustfmt must not sort it.
mod protocol;

mod config;

mod artifact;

mod grants;

mod log;

mod http;

mod sandbox;

mod bridge;

mod agent;

mod author;

mod cli;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cli::main;

/// Locks through poisoning: a fault in one instance must not spread by way of a lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The same cases on every run, so that a failure always repeats.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(0x5eed), failure_persistence: None, ..Config::default() }
}
