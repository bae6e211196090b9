//! The two Wasmtime engines, which differ only in their compiler.

use std::sync::OnceLock;

use wasmtime::{Config, Engine, Strategy};

/// Interpreters recurse deeply, and untouched stack costs no memory.
const GUEST_STACK_BYTES: usize = 4 << 20;
const HOST_STACK_BYTES: usize = 2 << 20;
/// With less address space than this, a few default reservations of 4 GiB would use it up.
const AMPLE_ADDRESS_SPACE_BYTES: u64 = 1 << 40;
const TIGHT_GROWTH_BYTES: u64 = 16 << 20;
const TIGHT_GUARD_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Winch: compiles several times sooner, to slower code.
    Quick,
    /// Cranelift.
    Optimised,
}

static ENGINES: [OnceLock<Result<Engine, String>>; 2] = [OnceLock::new(), OnceLock::new()];

pub fn get(tier: Tier) -> wasmtime::Result<&'static Engine> {
    let engine =
        ENGINES[tier as usize].get_or_init(|| Engine::new(&config(tier)).map_err(|error| format!("{error:#}")));
    engine.as_ref().map_err(|why| wasmtime::format_err!("{why}"))
}

pub fn increment_epochs() {
    ENGINES.iter().filter_map(OnceLock::get).flatten().for_each(Engine::increment_epoch);
}

fn config(tier: Tier) -> Config {
    let mut config = Config::new();
    config
        .strategy(if tier == Tier::Quick { Strategy::Winch } else { Strategy::Cranelift })
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK_BYTES)
        .async_stack_size(GUEST_STACK_BYTES + HOST_STACK_BYTES)
        // Both serve only native debuggers, and both slow down loading.
        .generate_address_map(false)
        .native_unwind_info(cfg!(windows));
    if address_space().is_some_and(|bytes| bytes < AMPLE_ADDRESS_SPACE_BYTES) {
        // The compiler then checks bounds in code, in place of guard pages.
        config
            .memory_reservation(0)
            .memory_reservation_for_growth(TIGHT_GROWTH_BYTES)
            .memory_guard_size(TIGHT_GUARD_BYTES);
    }
    config
}

/// What `ulimit -v` allows.
fn address_space() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    None
}
