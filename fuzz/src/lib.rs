//! The host's parsers, compiled from their own source. That keeps them out of the
//! host's public API, and Wasmtime out of the fuzzers' build.

#![allow(dead_code, private_interfaces, clippy::len_without_is_empty, clippy::result_unit_err)]

#[path = "../../host/src/artifact/mod.rs"]
pub mod artifact;
#[path = "../../host/src/config/mod.rs"]
pub mod config;
#[path = "../../host/src/protocol/mod.rs"]
pub mod protocol;

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap()
}
