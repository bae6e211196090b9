//! Core modules: stock WASI preview 1, with the standard streams served directly and the host's own checks on files.

mod cursor;
mod descriptors;
mod files;
mod memory;
mod paths;
mod poll;
mod requests;
mod state;
mod stdio;

use wasmtime::{Caller, InstancePre, Linker, Module, Store};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::{I32Exit, WasiView};

use self::descriptors::Descriptors;
use self::requests::Requests;
use self::state::{State, enter};
use super::compile_error::CompileError;
use super::imports::HTTP;
use super::limits::HANDLES;
use super::parts::Parts;

const WASI: &str = "wasi_snapshot_preview1";

pub type Linked = InstancePre<State>;

/// Replaces each stock function with the one of its name. Every call allocates and copies that function's future,
/// so one with a quick way for streams and requests boxes its slow way.
macro_rules! replace {
    ($linker:ident, $module:ident: $($name:ident),+) => {$(
        $linker.func_wrap_async(WASI, stringify!($name), |caller, arguments| Box::new($module::$name(caller, arguments)))?;
    )+};
}

pub fn link(module: &Module) -> Result<Linked, CompileError> {
    let linked = linker(module).and_then(|linker| linker.instantiate_pre(module)).map_err(CompileError::Link)?;
    module.get_export("_start").map(|_| linked).ok_or(CompileError::NoEntryPoint("`_start`"))
}

pub async fn run(linked: &Linked, parts: Parts) -> wasmtime::Result<()> {
    let Parts { mut wasi, limit, pipes, pace, files, http, .. } = parts;
    let transfer_bytes = limit.transfer_bytes();
    let mut wasi = wasi.max_random_size(transfer_bytes as u64).build_p1();
    let descriptors = Descriptors::new(files.add_roots(wasi.filesystem())?);
    wasi.ctx().table.set_max_capacity(*HANDLES);
    let state = State {
        wasi,
        limit,
        pipes,
        pace: pace.clone(),
        files,
        descriptors,
        requests: Requests::new(http),
        memory: None,
    };
    let mut store = Store::new(linked.module().engine(), state);
    store.limiter(|state| &mut state.limit);
    store.set_hostcall_fuel(transfer_bytes);
    pace.govern(&mut store);
    let instance = linked.instantiate_async(&mut store).await?;
    instance.get_typed_func::<(), ()>(&mut store, "_start")?.call_async(&mut store, ()).await
}

fn linker(module: &Module) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(module.engine());
    wasmtime_wasi::p1::add_to_linker_async(&mut linker, |state: &mut State| &mut state.wasi)?;
    linker.allow_shadowing(true);
    replace!(linker, stdio: fd_read, fd_write, fd_fdstat_get);
    replace!(linker, files: fd_pwrite, fd_filestat_set_size, fd_readdir, fd_close, fd_renumber);
    replace!(linker, paths: path_open, path_create_directory, path_symlink, path_link, path_rename);
    replace!(linker, paths: path_filestat_get, path_filestat_set_times, path_readlink);
    replace!(linker, paths: path_unlink_file, path_remove_directory);
    replace!(linker, poll: poll_oneoff);
    linker
        .func_wrap(WASI, "fd_fdstat_set_flags", stdio::fd_fdstat_set_flags)?
        // The stock call turns a status above 125, such as C's `exit(-1)`, into a trap.
        .func_wrap(WASI, "proc_exit", |status: i32| -> wasmtime::Result<()> { Err(I32Exit(status).into()) })?;
    linker
        .func_wrap(
            HTTP,
            "send",
            |mut caller: Caller<'_, State>, head: i32, length: i32, has_body: i32, result: i32| {
                enter(&mut caller).map(|(memory, state)| state.requests.send(memory, (head, length, has_body, result)))
            },
        )?
        .func_wrap(HTTP, "finish", |mut caller: Caller<'_, State>, fd: i32| caller.data_mut().requests.finish(fd))?
        .func_wrap(
            HTTP,
            "error",
            |mut caller: Caller<'_, State>, fd: i32, buffer: i32, capacity: i32, result: i32| {
                enter(&mut caller).map(|(memory, state)| state.requests.error(memory, (fd, buffer, capacity, result)))
            },
        )?;
    Ok(linker)
}
