//! The Wasmtime engines, which differ in their compiler and in whether a guest can have threads.

use std::num::NonZeroUsize;
use std::sync::{LazyLock, OnceLock};

use serde::{Deserialize, Serialize};
use wasmtime::{Config, Engine, Strategy};

use super::target::Target;

/// Cranelift's. It moves with Wasmtime's, and unlike the lock file it tells what was really linked.
pub const COMPILER_VERSION: &str = cranelift_codegen::VERSION;
/// Interpreters recurse deeply, and untouched stack costs no memory.
const GUEST_STACK_BYTES: usize = 16 << 20;
/// For each thread of a guest that may have several, as those count against its memory.
pub const THREAD_STACK_BYTES: usize = 4 << 20;
/// For a trap's source line and for a profile, counted from the innermost.
const MAX_BACKTRACE_FRAMES: usize = 256;
const HOST_STACK_BYTES: usize = 2 << 20;
/// With less address space than this, a few default reservations of 4 GiB would use it up.
const AMPLE_ADDRESS_SPACE_BYTES: u64 = 1 << 40;
const TIGHT_GROWTH_BYTES: u64 = 16 << 20;
const TIGHT_GUARD_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tier {
    /// Winch: compiles several times sooner, to slower code.
    Quick,
    /// Cranelift.
    Optimised,
}

/// All that decides an engine's config, so that the compiler's process can build the same as its host.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Settings {
    tier: Tier,
    threads: bool,
    is_address_space_tight: bool,
    /// `None` for this machine, with all that its CPU has.
    target: Option<Target>,
}

/// Read once, as the limit can be changed from outside while the engines stay.
static IS_ADDRESS_SPACE_TIGHT: LazyLock<bool> =
    LazyLock::new(|| address_space().is_some_and(|bytes| bytes < AMPLE_ADDRESS_SPACE_BYTES));
static ENGINES: [[OnceLock<Result<Engine, String>>; 2]; 2] = [const { [OnceLock::new(), OnceLock::new()] }; 2];

impl Settings {
    pub fn of_host(tier: Tier, threads: bool) -> Self {
        Self { tier, threads, is_address_space_tight: *IS_ADDRESS_SPACE_TIGHT, target: None }
    }

    /// Nothing of this machine has a say in them.
    pub fn of_target(target: Target, threads: bool) -> Self {
        Self { tier: Tier::Optimised, threads, is_address_space_tight: false, target: Some(target) }
    }

    pub fn build(self) -> wasmtime::Result<Engine> {
        Engine::new(&config(self)?)
    }
}

pub fn get(tier: Tier, threads: bool) -> wasmtime::Result<&'static Engine> {
    let engine = ENGINES[tier as usize][usize::from(threads)]
        .get_or_init(|| Settings::of_host(tier, threads).build().map_err(|error| format!("{error:#}")));
    engine.as_ref().map_err(|why| wasmtime::format_err!("{why}"))
}

/// Code for a [`Target`] counts on reservations that such a host cannot make.
pub fn is_address_space_tight() -> bool {
    *IS_ADDRESS_SPACE_TIGHT
}

pub fn increment_epochs() {
    ENGINES.iter().flatten().filter_map(OnceLock::get).flatten().for_each(Engine::increment_epoch);
}

fn config(Settings { tier, threads, is_address_space_tight, target }: Settings) -> wasmtime::Result<Config> {
    let stack_bytes = if threads { THREAD_STACK_BYTES } else { GUEST_STACK_BYTES };
    let mut config = Config::new();
    config
        .strategy(if tier == Tier::Quick { Strategy::Winch } else { Strategy::Cranelift })
        .epoch_interruption(true)
        // Python's interpreter marks its cold code.
        .wasm_branch_hinting(true)
        // It adds a test to each call through a pointer, but Winch needs it.
        .table_lazy_init(tier == Tier::Quick)
        .concurrency_support(threads)
        .wasm_component_model_async(threads)
        .wasm_component_model_threading(threads)
        .max_wasm_stack(stack_bytes)
        .async_stack_size(stack_bytes + HOST_STACK_BYTES)
        .wasm_backtrace_max_frames(NonZeroUsize::new(MAX_BACKTRACE_FRAMES))
        // Except on Windows it serves only native debuggers, and slows down loading.
        .native_unwind_info(target.map_or(cfg!(windows), Target::is_windows));
    if let Some(target) = target {
        config.target(target.triple())?;
        for feature in target.cpu_features() {
            // SAFETY: they only choose instructions, and Wasmtime loads no code whose features its CPU lacks.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    if is_address_space_tight {
        // The compiler then checks bounds in code, in place of guard pages.
        config
            .memory_reservation(0)
            .memory_reservation_for_growth(TIGHT_GROWTH_BYTES)
            .memory_guard_size(TIGHT_GUARD_BYTES);
    }
    Ok(config)
}

/// What `ulimit -v` allows.
fn address_space() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    None
}
