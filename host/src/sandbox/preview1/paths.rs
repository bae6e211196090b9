//! The calls on a path that the host checks. One whose folder or path makes no sense is left for the stock call to refuse.

use wasmtime::Caller;
use wasmtime_wasi::WasiView;
use wasmtime_wasi::filesystem::{Descriptor, Dir};
use wasmtime_wasi::p1::types::{Errno, Lookupflags, Oflags, Rights};
use wasmtime_wasi::p1::wasi_snapshot_preview1 as stock;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{OpenFlags, PathFlags};
use wiggle::GuestMemory::Unshared;

use super::descriptors::Descriptors;
use super::memory::{SUCCESS, load_i32, text};
use super::state::{State, enter, errno};
use crate::grants::PathUse;
use crate::sandbox::disk::Growth;
use crate::sandbox::files::{Files, Move, use_of_open};

type Place<'a> = Option<(&'a Dir, &'a str)>;

pub async fn path_open(
    mut caller: Caller<'_, State>,
    (fd, lookup, path, length, how, rights, inherited, flags, result): (i32, i32, i32, i32, i32, i64, i64, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
    let writes = Rights::from_bits_truncate(rights.cast_unsigned()).contains(Rights::FD_WRITE);
    let used = use_of_open(Oflags::from_bits_truncate(how as u16).into(), writes);
    let checked =
        match (place(descriptors, memory, fd, path, length), Lookupflags::try_from(lookup), Oflags::try_from(how)) {
            (Some((base, path)), Ok(lookup), Ok(how)) => {
                files.before_open(base, path, PathFlags::from(lookup), (OpenFlags::from(how), used)).await
            }
            _ => Ok(Growth::default()),
        };
    let _growth = match checked {
        Ok(growth) => growth,
        Err(error) => return errno(error),
    };
    let errno =
        stock::path_open(wasi, &mut Unshared(memory), fd, lookup, path, length, how, rights, inherited, flags, result)
            .await?;
    if errno == SUCCESS {
        // The stock call does not say where it put the file, but no other in its table is new.
        let mut all = wasi.ctx().table.iter_mut().filter_map(|entry| entry.downcast_ref::<Descriptor>());
        let opened = all.find(|descriptor| !files.knows(descriptor));
        let (Some(opened), Some(base), Some(new_fd)) = (opened, descriptors.folder(fd), load_i32(memory, result))
        else {
            wasmtime::bail!("the host lost track of an open file; please report it");
        };
        files.add(base, opened);
        descriptors.insert(new_fd, opened.clone(), flags);
    } else if errno == Errno::Perm as i32 {
        place(descriptors, memory, fd, path, length)
            .inspect(|(base, path)| files.note_forbidden_open(base, path, used));
    }
    Ok(errno)
}

/// Defines a call that the stock one serves once its path is admitted.
macro_rules! admitted {
    ($name:ident($fd:ident, $path:ident, $length:ident): $used:ident, $($argument:ident: $kind:ty),+) => {
        pub async fn $name(mut caller: Caller<'_, State>, ($($argument),+): ($($kind),+)) -> wasmtime::Result<i32> {
            let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
            let place = place(descriptors, memory, $fd, $path, $length);
            match place.map_or(Ok(()), |(base, path)| files.admit(base, path, PathUse::$used)) {
                Ok(()) => stock::$name(wasi, &mut Unshared(memory), $($argument),+).await,
                Err(error) => errno(error),
            }
        }
    };
}

admitted!(path_filestat_get(fd, path, length): Look, fd: i32, lookup: i32, path: i32, length: i32, result: i32);
admitted!(path_readlink(fd, path, length): Look, fd: i32, path: i32, length: i32, buffer: i32, room: i32, result: i32);
admitted!(path_unlink_file(fd, path, length): Change, fd: i32, path: i32, length: i32);
admitted!(path_remove_directory(fd, path, length): Change, fd: i32, path: i32, length: i32);
admitted!(
    path_filestat_set_times(fd, path, length): Change,
    fd: i32, lookup: i32, path: i32, length: i32, accessed: i64, modified: i64, which: i32
);

pub async fn path_create_directory(
    mut caller: Caller<'_, State>,
    (fd, path, length): (i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
    match before_create(files, place(descriptors, memory, fd, path, length)).await {
        Ok(_growth) => stock::path_create_directory(wasi, &mut Unshared(memory), fd, path, length).await,
        Err(error) => errno(error),
    }
}

pub async fn path_symlink(
    mut caller: Caller<'_, State>,
    (target, target_length, fd, path, length): (i32, i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
    match before_create(files, place(descriptors, memory, fd, path, length)).await {
        Ok(_growth) => stock::path_symlink(wasi, &mut Unshared(memory), target, target_length, fd, path, length).await,
        Err(error) => errno(error),
    }
}

pub async fn path_link(
    mut caller: Caller<'_, State>,
    (fd, lookup, path, length, new_fd, new_path, new_length): (i32, i32, i32, i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
    let (from, to) =
        (place(descriptors, memory, fd, path, length), place(descriptors, memory, new_fd, new_path, new_length));
    match before_move(files, Move::Link, from, to).await {
        Ok(_growth) => {
            stock::path_link(wasi, &mut Unshared(memory), fd, lookup, path, length, new_fd, new_path, new_length).await
        }
        Err(error) => errno(error),
    }
}

pub async fn path_rename(
    mut caller: Caller<'_, State>,
    (fd, path, length, new_fd, new_path, new_length): (i32, i32, i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, State { wasi, files, descriptors, .. }) = enter(&mut caller)?;
    let (from, to) =
        (place(descriptors, memory, fd, path, length), place(descriptors, memory, new_fd, new_path, new_length));
    match before_move(files, Move::Rename, from, to).await {
        Ok(_growth) => {
            stock::path_rename(wasi, &mut Unshared(memory), fd, path, length, new_fd, new_path, new_length).await
        }
        Err(error) => errno(error),
    }
}

fn place<'a>(descriptors: &'a Descriptors, memory: &'a [u8], fd: i32, path: i32, length: i32) -> Place<'a> {
    descriptors.folder(fd).zip(text(memory, path, length))
}

async fn before_create<'a>(files: &'a Files, place: Place<'_>) -> FsResult<Growth<'a>> {
    let Some((base, path)) = place else { return Ok(Growth::default()) };
    files.before_create(base, path).await
}

async fn before_move<'a>(files: &'a Files, kind: Move, from: Place<'_>, to: Place<'_>) -> FsResult<Growth<'a>> {
    let Some((from, to)) = from.zip(to) else { return Ok(Growth::default()) };
    files.before_move(kind, from, to).await
}
