//! The calls on an open file or folder that the host checks or serves.

use wasmtime::Caller;
use wasmtime_wasi::p1::types::Errno;
use wasmtime_wasi::p1::wasi_snapshot_preview1::{self as stock, WasiSnapshotPreview1};
use wiggle::GuestMemory;

use super::memory::{MAX_BUFFERS, SUCCESS, address, buffers, store_count};
use super::state::{State, enter, errno};

/// `fd_write` and, with an offset, `fd_pwrite`.
pub async fn write(
    memory: &mut [u8],
    state: &mut State,
    (fd, list, count, offset, result): (i32, i32, i32, Option<i64>, i32),
) -> wasmtime::Result<i32> {
    let State { wasi, files, descriptors, .. } = state;
    // The stock calls write the first buffer that is not empty, and must not find one that was not looked at here.
    let count = address(count).min(MAX_BUFFERS) as i32;
    let Some(buffers) = buffers(memory, list, count) else { return Ok(Errno::Fault as i32) };
    let bytes = buffers.iter().map(|buffer| buffer.len()).find(|length| *length > 0).unwrap_or(0);
    let memory = &mut GuestMemory::Unshared(memory);
    let _growth = match descriptors.file(fd) {
        Some((file, true)) => Some(files.before_write(file, None, bytes).await?),
        Some((file, false)) => {
            let offset = offset.map(i64::cast_unsigned).or_else(|| wasi.fd_tell(memory, fd.into()).ok());
            Some(files.before_write(file, offset, bytes).await?)
        }
        None => None,
    };
    match offset {
        Some(offset) => stock::fd_pwrite(wasi, memory, fd, list, count, offset, result).await,
        None => stock::fd_write(wasi, memory, fd, list, count, result).await,
    }
}

pub async fn fd_pwrite(
    mut caller: Caller<'_, State>,
    (fd, list, count, offset, result): (i32, i32, i32, i64, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    write(memory, state, (fd, list, count, Some(offset), result)).await
}

pub async fn fd_filestat_set_size(mut caller: Caller<'_, State>, (fd, length): (i32, i64)) -> wasmtime::Result<i32> {
    let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
    let Some((file, _)) = descriptors.file(fd) else { return Ok(Errno::Badf as i32) };
    match files.before_resize(file, length.cast_unsigned()).await {
        Ok(_growth) => stock::fd_filestat_set_size(wasi, &mut GuestMemory::Unshared(memory), fd, length).await,
        Err(error) => errno(error),
    }
}

pub async fn fd_readdir(
    mut caller: Caller<'_, State>,
    (fd, buffer, length, cookie, result): (i32, i32, i32, i64, i32),
) -> wasmtime::Result<i32> {
    let (memory, State { files, descriptors, .. }) = enter(&mut caller)?;
    let Some((folder, cursor)) = descriptors.cursor(fd) else { return Ok(Errno::Badf as i32) };
    let Some(buffer) = memory.get_mut(address(buffer)..).and_then(|rest| rest.get_mut(..address(length))) else {
        return Ok(Errno::Fault as i32);
    };
    let used = cursor.fill(folder, cookie.cast_unsigned(), buffer, &files.jobs).await;
    used.map_or_else(errno, |used| Ok(store_count(memory, result, used)))
}

pub async fn fd_close(mut caller: Caller<'_, State>, (fd,): (i32,)) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    if state.requests.close(fd) {
        return Ok(SUCCESS);
    }
    state.descriptors.close(fd);
    let closing = async {
        let errno = stock::fd_close(&mut state.wasi, &mut GuestMemory::Unshared(memory), fd).await?;
        state.files.close_unused().await;
        Ok(errno)
    };
    Box::pin(closing).await
}

pub async fn fd_renumber(mut caller: Caller<'_, State>, (from, to): (i32, i32)) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    let errno = stock::fd_renumber(&mut state.wasi, &mut GuestMemory::Unshared(memory), from, to).await?;
    if errno == SUCCESS {
        state.descriptors.renumber(from, to);
        state.files.close_unused().await;
    }
    Ok(errno)
}
