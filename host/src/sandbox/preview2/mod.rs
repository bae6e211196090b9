//! Components: WASI 0.2, with the host's own checks on files and requests.

mod door;
mod files;
mod missing;
mod requests;
mod sockets;
mod state;

use wasmtime::Store;
use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime_wasi::I32Exit;
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::bindings::CommandPre;

use self::door::HttpDoor;
use self::state::State;
use super::compile_error::CompileError;
use super::limits::HANDLES;
use super::locks::DatabaseLocks;
use super::parts::Parts;
use super::{imports, names, threads};

/// As Wasmtime names them. Under another version, the host's functions would hide the rest of the interface.
const FILESYSTEM: &str = "wasi:filesystem/types@0.2.12";
const HTTP: &str = "wasi:http/types@0.2.12";

pub type Linked = CommandPre<State>;

pub fn link(component: &Component, has_threads: bool) -> Result<Linked, CompileError> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    let linked = wasmtime_wasi::p2::add_to_linker_async(&mut linker)
        .and_then(|()| wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker))
        .and_then(|()| files::add_to(&mut linker.allow_shadowing(true).instance(FILESYSTEM)?))
        .and_then(|()| requests::add_to(&mut linker.instance(HTTP)?))
        .and_then(|()| sockets::add_to(&mut linker))
        .and_then(|()| names::add_to_linker(&mut linker, |state: &State| state.door.access.clone()))
        .and_then(|()| if has_threads { add_threads(&mut linker) } else { Ok(()) })
        .and_then(|()| linker.instantiate_pre(component));
    let linked = linked.map_err(|error| {
        let world = component.component_type();
        let names =
            world.imports(engine).map(|(name, _)| name).filter(|name| !has_threads || *name != threads::RESERVE);
        imports::check_component(names).map_or_else(CompileError::Imports, |()| CompileError::Link(error))
    })?;
    CommandPre::new(linked).map_err(|_| CompileError::NoEntryPoint("an export of `wasi:cli/run` 0.2"))
}

fn add_threads(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    let mut root = linker.root();
    root.func_wrap(threads::RESERVE, |mut store, (threads,)| Ok((store.data_mut().limit.reserve_stacks(threads),)))
}

pub async fn run(linked: &Linked, parts: Parts) -> wasmtime::Result<()> {
    let Parts { mut wasi, limit, pipes, pace, http, files, log } = parts;
    let transfer_bytes = limit.transfer_bytes();
    let mut state = State {
        wasi: wasi.max_random_size(transfer_bytes as u64).build(),
        table: ResourceTable::new(),
        limit,
        http: requests::context(),
        door: HttpDoor::new(http),
        locks: DatabaseLocks::default(),
        files: files.clone(),
        pipes,
        pace: pace.clone(),
        log,
    };
    files.add_roots(state.filesystem())?;
    state.table.set_max_capacity(*HANDLES);
    let mut store = Store::new(linked.engine(), state);
    store.limiter(|state| &mut state.limit);
    store.set_hostcall_fuel(transfer_bytes);
    pace.govern(&mut store);
    let command = linked.instantiate_async(&mut store).await?;
    command.wasi_cli_run().call_run(&mut store).await?.map_err(|()| I32Exit(1).into())
}
