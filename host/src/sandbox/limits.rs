//! The caps on an instance's memory, threads and open handles.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use wasmtime::ResourceLimiter;

use super::engine::THREAD_STACK_BYTES;

/// Besides the main one. `memory` usually allows fewer.
const MAX_THREADS: u32 = 1024;
const MAX_HANDLES: u64 = 512;
const MIN_HANDLES: u64 = 64;
/// One instance gets at most one in this many of the process's descriptors.
const HANDLE_SHARE: u64 = 16;
/// Each memory reserves gigabytes of address space, whatever its size.
const MAX_MEMORIES: usize = 16;
/// Wasmtime's own default for what one call may hand to the host.
const MAX_TRANSFER_BYTES: u64 = 128 << 20;

/// How many files, streams and other handles one instance may have open.
pub static HANDLES: LazyLock<usize> =
    LazyLock::new(|| (descriptor_limit() / HANDLE_SHARE).clamp(MIN_HANDLES, MAX_HANDLES) as usize);

/// Counts all memories, tables and threads' stacks together and remembers a refusal, neither of
/// which Wasmtime's own `StoreLimits` does.
pub struct MemoryLimit {
    total: u64,
    left: u64,
    stack_bytes: u64,
    was_refused: Arc<AtomicBool>,
}

impl MemoryLimit {
    pub fn new(bytes: u64, was_refused: Arc<AtomicBool>) -> Self {
        Self { total: bytes, left: bytes, stack_bytes: 0, was_refused }
    }

    /// The most that one call may make the host copy or generate. No honest one needs more than the guest can hold.
    pub fn transfer_bytes(&self) -> usize {
        self.total.min(MAX_TRANSFER_BYTES) as usize
    }

    /// Says whether the guest may have this many threads. Each counts with all that its stack could take.
    pub fn reserve_stacks(&mut self, threads: u32) -> bool {
        let bytes = u64::from(threads) * THREAD_STACK_BYTES as u64;
        let left = (self.left + self.stack_bytes).checked_sub(bytes);
        self.was_refused.fetch_or(left.is_none(), Relaxed);
        let granted = left.filter(|_| threads <= MAX_THREADS);
        granted.inspect(|&left| (self.left, self.stack_bytes) = (left, bytes)).is_some()
    }

    /// A refusal is told to the guest, which may recover; if it dies, this was why.
    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit_bytes: usize) -> bool {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return false;
        }
        let bytes = (desired.saturating_sub(current) as u64).saturating_mul(unit_bytes as u64);
        let left = self.left.checked_sub(bytes);
        self.left = left.unwrap_or(self.left);
        self.was_refused.fetch_or(left.is_none(), Relaxed);
        left.is_some()
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(self.grow(current, desired, maximum, 1))
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(self.grow(current, desired, maximum, size_of::<usize>()))
    }

    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> wasmtime::Result<()> {
        self.was_refused.store(true, Relaxed);
        Ok(())
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}

/// Raises the soft limit first: at the usual 1,024 or 256, a pool would not fit.
#[cfg(unix)]
fn descriptor_limit() -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// The most that macOS accepts.
    const PORTABLE: u64 = 10_240;
    const WANTED: u64 = 65_536;

    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    let attempts = [WANTED, PORTABLE].map(|wanted| wanted.min(maximum.unwrap_or(u64::MAX)));
    let raise =
        |&limit: &u64| limit > current && setrlimit(Resource::Nofile, Rlimit { current: Some(limit), maximum }).is_ok();
    attempts.into_iter().find(raise).unwrap_or(current)
}

#[cfg(not(unix))]
fn descriptor_limit() -> u64 {
    u64::MAX
}
