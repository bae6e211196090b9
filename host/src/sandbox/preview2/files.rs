//! Puts the host's checks, streams and listings into `wasi:filesystem`.

use wasmtime::component::{LinkerInstance, Resource, ResourceType};
use wasmtime_wasi::filesystem::{Descriptor, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Advice, DescriptorFlags, DirectoryEntry, ErrorCode, HostDescriptor, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::missing;
use super::state::State;
use crate::grants::PathUse;
use crate::sandbox::files::{FileReader, FileWriter, Listing, Move, use_of_open};
use crate::sandbox::locks;

type Handle = Resource<Descriptor>;

/// Defines a method whose body gives an `FsResult`.
macro_rules! method {
    ($types:ident, $name:literal, |$state:ident, $($argument:ident: $kind:ty),+| $body:block) => {
        $types.func_wrap_async(concat!("[method]", $name), |mut store, ($($argument,)+): ($($kind,)+)| {
            Box::new(async move {
                let $state: &mut State = store.data_mut();
                reply(async move { $body }.await)
            })
        })?
    };
}

pub fn add_to(types: &mut LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    add_entries(types)?;
    add_admitted(types)?;
    add_contents(types)?;
    add_listings(types)?;
    types.resource_async("descriptor", ResourceType::host::<Descriptor>(), |mut store, index| {
        Box::new(async move {
            let state = store.data_mut();
            state.table.delete(Handle::new_own(index))?;
            state.files.close_unused().await;
            Ok(())
        })
    })
}

fn add_entries(types: &mut LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    method!(types, "descriptor.open-at", |state,
                                          base: Handle,
                                          lookup: PathFlags,
                                          path: String,
                                          how: OpenFlags,
                                          flags: DescriptorFlags| {
        let (files, folder) = (state.files.clone(), state.folder(&base)?);
        let used = use_of_open(how, flags.contains(DescriptorFlags::WRITE));
        let _growth = files.before_open(&folder, &path, lookup, (how, used)).await?;
        let opened = state.filesystem().open_at(base, lookup, path.clone(), how, flags).await.inspect_err(|error| {
            if error.downcast_ref() == Some(&ErrorCode::NotPermitted) {
                files.note_forbidden_open(&folder, &path, used);
            }
        })?;
        files.add(&folder, state.table.get(&opened)?);
        Ok(opened)
    });
    method!(types, "descriptor.create-directory-at", |state, base: Handle, path: String| {
        if let Some(place) = locks::Place::of(&state.table, &base, &path)
            && let Some(outcome) = state.locks.take(place).await
        {
            return outcome;
        }
        let (files, folder) = (state.files.clone(), state.folder(&base)?);
        let _growth = files.before_create(&folder, &path).await?;
        state.filesystem().create_directory_at(base, path).await
    });
    method!(types, "descriptor.remove-directory-at", |state, base: Handle, path: String| {
        if let Some(place) = locks::Place::of(&state.table, &base, &path)
            && let Some(outcome) = state.locks.release(place).await
        {
            return outcome;
        }
        state.admit(&base, &path, PathUse::Change)?;
        state.filesystem().remove_directory_at(base, path).await
    });
    method!(types, "descriptor.symlink-at", |state, base: Handle, target: String, path: String| {
        let (files, folder) = (state.files.clone(), state.folder(&base)?);
        let _growth = files.before_create(&folder, &path).await?;
        state.filesystem().symlink_at(base, target, path).await
    });
    method!(types, "descriptor.link-at", |state,
                                          base: Handle,
                                          lookup: PathFlags,
                                          path: String,
                                          new_base: Handle,
                                          new_path: String| {
        let (files, from, to) = (state.files.clone(), state.folder(&base)?, state.folder(&new_base)?);
        let _growth = files.before_move(Move::Link, (&from, &path), (&to, &new_path)).await?;
        state.filesystem().link_at(base, lookup, path, new_base, new_path).await
    });
    method!(types, "descriptor.rename-at", |state, base: Handle, path: String, new_base: Handle, new_path: String| {
        let (files, from, to) = (state.files.clone(), state.folder(&base)?, state.folder(&new_base)?);
        let _growth = files.before_move(Move::Rename, (&from, &path), (&to, &new_path)).await?;
        state.filesystem().rename_at(base, path, new_base, new_path).await
    });
    Ok(())
}

/// The calls that the stock ones serve once their path is admitted.
fn add_admitted(types: &mut LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    method!(types, "descriptor.stat-at", |state, base: Handle, lookup: PathFlags, path: String| {
        state.admit(&base, &path, PathUse::Look)?;
        missing::check(&state.folder(&base)?, &path)?;
        state.filesystem().stat_at(base, lookup, path).await
    });
    method!(types, "descriptor.metadata-hash-at", |state, base: Handle, lookup: PathFlags, path: String| {
        state.admit(&base, &path, PathUse::Look)?;
        missing::check(&state.folder(&base)?, &path)?;
        state.filesystem().metadata_hash_at(base, lookup, path).await
    });
    method!(types, "descriptor.readlink-at", |state, base: Handle, path: String| {
        state.admit(&base, &path, PathUse::Look)?;
        state.filesystem().readlink_at(base, path).await
    });
    method!(types, "descriptor.unlink-file-at", |state, base: Handle, path: String| {
        state.admit(&base, &path, PathUse::Change)?;
        state.filesystem().unlink_file_at(base, path).await
    });
    method!(types, "descriptor.set-times-at", |state,
                                               base: Handle,
                                               lookup: PathFlags,
                                               path: String,
                                               accessed: NewTimestamp,
                                               modified: NewTimestamp| {
        state.admit(&base, &path, PathUse::Change)?;
        state.filesystem().set_times_at(base, lookup, path, accessed, modified).await
    });
    Ok(())
}

fn add_contents(types: &mut LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    method!(types, "descriptor.write", |state, handle: Handle, bytes: Vec<u8>, offset: u64| {
        let (files, file) = (state.files.clone(), state.file(&handle)?);
        let _growth = files.before_write(&file, Some(offset), bytes.len()).await.map_err(FsError::trap)?;
        state.filesystem().write(handle, bytes, offset).await
    });
    method!(types, "descriptor.set-size", |state, handle: Handle, length: u64| {
        let (files, file) = (state.files.clone(), state.file(&handle)?);
        let _growth = files.before_resize(&file, length).await?;
        state.filesystem().set_size(handle, length).await
    });
    method!(types, "descriptor.advise", |state, handle: Handle, offset: u64, length: u64, advice: Advice| {
        if offset != locks::LOCK_OFFSET {
            return state.filesystem().advise(handle, offset, length, advice).await;
        }
        let descriptor = state.table.get(&handle)?.clone();
        state.files.jobs.run(move || locks::lock_file(&descriptor, length)).await
    });
    method!(types, "descriptor.read-via-stream", |state, handle: Handle, offset: u64| {
        let stock = state.filesystem().read_via_stream(handle, offset)?;
        let reader: DynInputStream = Box::new(FileReader::new(state.table.delete(stock)?, state.files.clone()));
        Ok(state.table.push(reader)?)
    });
    method!(types, "descriptor.write-via-stream", |state, handle: Handle, offset: u64| {
        open_writer(state, handle, Some(offset))
    });
    method!(types, "descriptor.append-via-stream", |state, handle: Handle| { open_writer(state, handle, None) });
    Ok(())
}

fn add_listings(types: &mut LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    method!(types, "descriptor.read-directory", |state, handle: Handle| {
        let folder = state.folder(&handle)?;
        let listing = Listing::new(&folder, &state.files.jobs).await?;
        Ok(state.table.push(listing)?)
    });
    method!(types, "directory-entry-stream.read-directory-entry", |state, listing: Resource<Listing>| {
        let listing = state.table.get_mut(&listing)?;
        let entry = listing.next(&state.files.jobs).await?;
        Ok(entry.map(|entry| DirectoryEntry { type_: entry.kind, name: entry.name }))
    });
    types.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, index| {
        store.data_mut().table.delete(Resource::<Listing>::new_own(index))?;
        Ok(())
    })
}

fn open_writer(state: &mut State, handle: Handle, offset: Option<u64>) -> FsResult<Resource<DynOutputStream>> {
    let file = state.file(&handle)?;
    let stock = match offset {
        Some(offset) => state.filesystem().write_via_stream(handle, offset)?,
        None => state.filesystem().append_via_stream(handle)?,
    };
    let State { table, files, pipes, pace, .. } = state;
    let writer = FileWriter::new(table.delete(stock)?, (file, offset), files.clone(), pipes.clone(), pace.clone());
    Ok(table.push::<DynOutputStream>(Box::new(writer))?)
}

fn reply<T>(outcome: FsResult<T>) -> wasmtime::Result<(Result<T, ErrorCode>,)> {
    match outcome {
        Ok(value) => Ok((Ok(value),)),
        Err(error) => Ok((Err(error.downcast()?),)),
    }
}
