//! The standard streams, served directly.
//!
//! The stock calls copy stdout in 4 KiB pieces, and refuse to make stdin
//! non-blocking, without which a Go program's goroutines stop at every read.

use std::future::poll_fn;

use bytes::Buf;
use wasmtime::Caller;
use wasmtime_wasi::p1::types::{Errno, Fdflags};
use wasmtime_wasi::p1::wasi_snapshot_preview1 as stock;
use wiggle::GuestMemory;

use super::memory::{SUCCESS, address, buffers, store_count};
use super::state::{State, enter};
use super::{files, requests};
use crate::sandbox::driver;
use crate::sandbox::pipes::WRITE_CHUNK_BYTES;

const STDIN: i32 = 0;
const STDERR: i32 = 2;
const FDSTAT_FLAGS_OFFSET: usize = 2;

pub async fn fd_read(
    mut caller: Caller<'_, State>,
    (fd, list, count, result): (i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if fd != STDIN || !state.descriptors.is_standard(fd) {
        if let Some(stream) = state.requests.get(fd) {
            return Ok(requests::read(stream, memory, list, count, result).await);
        }
        let mut memory = GuestMemory::Unshared(memory);
        return Box::pin(stock::fd_read(&mut state.wasi, &mut memory, fd, list, count, result)).await;
    }
    let Some(buffers) = buffers(memory, list, count) else {
        return Ok(Errno::Fault as i32);
    };
    let wants_bytes = buffers.iter().any(|buffer| !buffer.is_empty());
    if wants_bytes && !state.descriptors.is_stdin_nonblocking {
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

pub async fn fd_write(
    mut caller: Caller<'_, State>,
    (fd, list, count, result): (i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if fd == STDIN || !state.descriptors.is_standard(fd) {
        if let Some(stream) = state.requests.get(fd) {
            return Ok(requests::write(stream, memory, list, count, result).await);
        }
        return Box::pin(files::write(memory, state, (fd, list, count, None, result))).await;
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

pub async fn fd_fdstat_get(mut caller: Caller<'_, State>, (fd, result): (i32, i32)) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if state.requests.has(fd) {
        return Ok(requests::describe(memory, result));
    }
    let errno = stock::fd_fdstat_get(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd, result).await?;
    if errno == SUCCESS
        && fd == STDIN
        && state.descriptors.is_standard(fd)
        && state.descriptors.is_stdin_nonblocking
        && let Some(flags) = memory.get_mut(address(result) + FDSTAT_FLAGS_OFFSET)
    {
        *flags |= Fdflags::NONBLOCK.bits() as u8;
    }
    Ok(errno)
}

pub fn fd_fdstat_set_flags(mut caller: Caller<'_, State>, fd: i32, flags: i32) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if state.requests.has(fd) {
        return Ok(SUCCESS);
    }
    if fd != STDIN || !state.descriptors.is_standard(fd) {
        let errno = stock::fd_fdstat_set_flags(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd, flags)?;
        if errno == SUCCESS {
            state.descriptors.set_flags(fd, flags);
        }
        return Ok(errno);
    }
    state.descriptors.is_stdin_nonblocking = flags & i32::from(Fdflags::NONBLOCK.bits()) != 0;
    Ok(SUCCESS)
}
