//! Core modules: stock WASI preview 1, with the standard streams served directly.
//!
//! The stock calls copy stdout in 4 KiB pieces, and refuse to make stdin
//! non-blocking, without which a Go program's goroutines stop at every read.

use std::future::poll_fn;
use std::ops::Range;
use std::sync::Arc;

use bytes::Buf;
use wasmtime::{Caller, InstancePre, Linker, Memory, Module, Store};
use wasmtime_wasi::p1::WasiP1Ctx;
use wasmtime_wasi::p1::types::{Errno, Fdflags};
use wasmtime_wasi::p1::wasi_snapshot_preview1::{self as stock, WasiSnapshotPreview1};
use wasmtime_wasi::{I32Exit, WasiView};
use wiggle::GuestMemory;

use super::compile_error::CompileError;
use super::driver::{self, Guest, Pace};
use super::limits::{HANDLES, MemoryLimit};
use super::parts::Parts;
use super::pipes::{Pipes, WRITE_CHUNK_BYTES};

const WASI: &str = "wasi_snapshot_preview1";
const STDIN: i32 = 0;
const STDERR: i32 = 2;
const SUCCESS: i32 = Errno::Success as i32;
/// POSIX's `IOV_MAX`.
const MAX_BUFFERS: usize = 1024;
const IOVEC_BYTES: usize = 8;
const FDSTAT_FLAGS_OFFSET: usize = 2;

pub type Linked = InstancePre<State>;

pub struct State {
    wasi: WasiP1Ctx,
    limit: MemoryLimit,
    pipes: Arc<Pipes>,
    pace: Arc<Pace>,
    memory: Option<Memory>,
    /// Cleared for a descriptor that the guest closes or replaces; the stock calls then serve it.
    is_standard: [bool; 3],
    is_stdin_nonblocking: bool,
}

pub fn link(module: &Module) -> Result<Linked, CompileError> {
    let linked = linker(module).and_then(|linker| linker.instantiate_pre(module)).map_err(CompileError::Link)?;
    module.get_export("_start").map(|_| linked).ok_or(CompileError::NoEntryPoint("`_start`"))
}

pub fn start(linked: Linked, mut parts: Parts) -> Guest {
    let mut wasi = parts.wasi.build_p1();
    wasi.ctx().table.set_max_capacity(*HANDLES);
    let Parts { limit, pipes, pace, .. } = parts;
    let state = State {
        wasi,
        limit,
        pipes,
        pace: pace.clone(),
        memory: None,
        is_standard: [true; 3],
        is_stdin_nonblocking: false,
    };
    let mut store = Store::new(linked.module().engine(), state);
    store.limiter(|state| &mut state.limit);
    pace.govern(&mut store);
    Box::pin(async move {
        let instance = linked.instantiate_async(&mut store).await?;
        instance.get_typed_func::<(), ()>(&mut store, "_start")?.call_async(&mut store, ()).await
    })
}

fn linker(module: &Module) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(module.engine());
    wasmtime_wasi::p1::add_to_linker_async(&mut linker, |state: &mut State| &mut state.wasi)?;
    linker
        .allow_shadowing(true)
        .func_wrap_async(WASI, "fd_read", |caller, arguments| Box::new(fd_read(caller, arguments)))?
        .func_wrap_async(WASI, "fd_write", |caller, arguments| Box::new(fd_write(caller, arguments)))?
        .func_wrap_async(WASI, "fd_fdstat_get", |caller, arguments| Box::new(fd_fdstat_get(caller, arguments)))?
        .func_wrap_async(WASI, "fd_close", |caller, arguments| Box::new(fd_close(caller, arguments)))?
        .func_wrap_async(WASI, "fd_renumber", |caller, arguments| Box::new(fd_renumber(caller, arguments)))?
        .func_wrap(WASI, "fd_fdstat_set_flags", fd_fdstat_set_flags)?
        // The stock call turns a status above 125, such as C's `exit(-1)`, into a trap.
        .func_wrap(WASI, "proc_exit", |status: i32| -> wasmtime::Result<()> { Err(I32Exit(status).into()) })?;
    Ok(linker)
}

async fn fd_read(
    mut caller: Caller<'_, State>,
    (fd, list, count, result): (i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if fd != STDIN || !state.is_standard(fd) {
        return stock::fd_read(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd, list, count, result).await;
    }
    let Some(buffers) = buffers(memory, list, count) else {
        return Ok(Errno::Fault as i32);
    };
    let wants_bytes = buffers.iter().any(|buffer| !buffer.is_empty());
    if wants_bytes && !state.is_stdin_nonblocking {
        poll_fn(|context| state.pipes.poll_readable(context)).await;
    }
    let read = state.pipes.read(|unread| {
        let before = unread.remaining();
        for buffer in buffers {
            let length = buffer.len().min(unread.remaining());
            unread.copy_to_slice(&mut memory[buffer][..length]);
        }
        before - unread.remaining()
    });
    Ok(match read {
        Some(0) if wants_bytes => Errno::Again as i32,
        read => store_count(memory, result, read.unwrap_or(0)),
    })
}

async fn fd_write(
    mut caller: Caller<'_, State>,
    (fd, list, count, result): (i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if fd == STDIN || !state.is_standard(fd) {
        return stock::fd_write(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd, list, count, result).await;
    }
    let Some(buffers) = buffers(memory, list, count) else {
        return Ok(Errno::Fault as i32);
    };
    let (mut written, mut has_answered) = (0, false);
    for chunk in buffers.into_iter().flat_map(|buffer| memory[buffer].chunks(WRITE_CHUNK_BYTES)) {
        if written >= WRITE_CHUNK_BYTES {
            state.pace.checkpoint().await;
        }
        if fd == STDERR {
            state.pipes.write_stderr(chunk);
        } else {
            poll_fn(|context| state.pipes.poll_writable(context)).await;
            has_answered |= state.pipes.write_stdout(chunk);
        }
        written += chunk.len();
    }
    if has_answered {
        driver::give_way().await;
    }
    Ok(store_count(memory, result, written))
}

async fn fd_fdstat_get(mut caller: Caller<'_, State>, (fd, result): (i32, i32)) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    let errno = stock::fd_fdstat_get(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd, result).await?;
    if errno == SUCCESS
        && fd == STDIN
        && state.is_standard(fd)
        && state.is_stdin_nonblocking
        && let Some(flags) = memory.get_mut(address(result) + FDSTAT_FLAGS_OFFSET)
    {
        *flags |= Fdflags::NONBLOCK.bits() as u8;
    }
    Ok(errno)
}

fn fd_fdstat_set_flags(mut caller: Caller<'_, State>, fd: i32, flags: i32) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if fd != STDIN || !state.is_standard(fd) {
        return stock::fd_fdstat_set_flags(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd, flags);
    }
    state.is_stdin_nonblocking = flags & i32::from(Fdflags::NONBLOCK.bits()) != 0;
    Ok(SUCCESS)
}

async fn fd_close(mut caller: Caller<'_, State>, (fd,): (i32,)) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    state.forget(fd);
    stock::fd_close(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd).await
}

async fn fd_renumber(mut caller: Caller<'_, State>, (from, to): (i32, i32)) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    state.forget(from);
    state.forget(to);
    stock::fd_renumber(&mut state.wasi, &mut GuestMemory::Unshared(memory), from, to).await
}

/// Does what the stock glue does before each call.
fn enter<'a>(caller: &'a mut Caller<'_, State>) -> wasmtime::Result<(&'a mut [u8], &'a mut State)> {
    let memory = caller.data().memory.or_else(|| caller.get_export("memory")?.into_memory());
    let memory = memory.ok_or_else(|| wasmtime::format_err!("it exports no `memory`, which WASI requires"))?;
    let fuel = wasmtime::AsContextMut::as_context_mut(caller).hostcall_fuel();
    let (bytes, state) = memory.data_and_store_mut(caller);
    state.memory = Some(memory);
    state.wasi.set_hostcall_fuel(fuel);
    Ok((bytes, state))
}

/// Reads a list of `iovec`s, or gives `None` if any of it lies outside the memory.
fn buffers(memory: &[u8], list: i32, count: i32) -> Option<Vec<Range<usize>>> {
    let entries = memory.get(address(list)..)?.get(..address(count).min(MAX_BUFFERS) * IOVEC_BYTES)?;
    let buffer = |&[start, length]: &[[u8; 4]; 2]| {
        let start = u32::from_le_bytes(start) as usize;
        Some(start..start.checked_add(u32::from_le_bytes(length) as usize)?).filter(|range| range.end <= memory.len())
    };
    entries.as_chunks().0.as_chunks().0.iter().map(buffer).collect()
}

fn store_count(memory: &mut [u8], pointer: i32, count: usize) -> i32 {
    let Some(slot) = memory.get_mut(address(pointer)..).and_then(|rest| rest.first_chunk_mut()) else {
        return Errno::Fault as i32;
    };
    *slot = u32::try_from(count).unwrap_or(u32::MAX).to_le_bytes();
    SUCCESS
}

fn address(pointer: i32) -> usize {
    pointer.cast_unsigned() as usize
}

impl State {
    fn is_standard(&self, fd: i32) -> bool {
        self.is_standard.get(address(fd)) == Some(&true)
    }

    fn forget(&mut self, fd: i32) {
        if let Some(is_standard) = self.is_standard.get_mut(address(fd)) {
            *is_standard = false;
        }
    }
}
