//! Locks that end with their instance. WASI has none, so three of its file functions get a second meaning.

mod database;
mod file;

use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::WasiView;
use wasmtime_wasi::filesystem::{Descriptor, WasiFilesystemView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{Advice, ErrorCode, HostDescriptor};

pub use database::DatabaseLocks;

/// As wasmtime-wasi names it. Under another version, this would hide the rest of the interface.
const FILESYSTEM: &str = "wasi:filesystem/types@0.2.12";

/// Replaces those functions in a linker that has WASI.
pub fn add_to_linker<T: WasiView>(
    linker: &mut Linker<T>,
    locks: fn(&mut T) -> &mut DatabaseLocks,
) -> wasmtime::Result<()> {
    let mut types = linker.allow_shadowing(true).instance(FILESYSTEM)?;
    types.func_wrap_async(
        "[method]descriptor.advise",
        |mut store, (descriptor, offset, length, advice): (Resource<Descriptor>, u64, u64, Advice)| {
            Box::new(async move {
                let mut files = store.data_mut().filesystem();
                reply(match offset {
                    file::LOCK_OFFSET => file::lock(files.table.get(&descriptor)?, length),
                    _ => files.advise(descriptor, offset, length, advice).await,
                })
            })
        },
    )?;
    types.func_wrap_async(
        "[method]descriptor.create-directory-at",
        move |mut store, (base, path): (Resource<Descriptor>, String)| {
            Box::new(async move {
                let state = store.data_mut();
                if let Some(place) = database::Place::of(state.ctx().table, &base, &path)
                    && let Some(outcome) = locks(state).take(place).await
                {
                    return reply(outcome);
                }
                reply(state.filesystem().create_directory_at(base, path).await)
            })
        },
    )?;
    types.func_wrap_async(
        "[method]descriptor.remove-directory-at",
        move |mut store, (base, path): (Resource<Descriptor>, String)| {
            Box::new(async move {
                let state = store.data_mut();
                if let Some(place) = database::Place::of(state.ctx().table, &base, &path)
                    && let Some(outcome) = locks(state).release(place).await
                {
                    return reply(outcome);
                }
                reply(state.filesystem().remove_directory_at(base, path).await)
            })
        },
    )?;
    linker.allow_shadowing(false);
    Ok(())
}

fn reply(outcome: FsResult<()>) -> wasmtime::Result<(Result<(), ErrorCode>,)> {
    match outcome {
        Ok(()) => Ok((Ok(()),)),
        Err(error) => Ok((Err(error.downcast()?),)),
    }
}
