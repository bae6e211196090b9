//! What the host keeps for one component.

use std::sync::Arc;

use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::filesystem::{Descriptor, Dir, File};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use super::door::HttpDoor;
use crate::grants::PathUse;
use crate::log::InstanceLog;
use crate::sandbox::driver::Pace;
use crate::sandbox::files::Files;
use crate::sandbox::limits::MemoryLimit;
use crate::sandbox::locks::DatabaseLocks;
use crate::sandbox::pipes::Pipes;

pub struct State {
    pub(super) wasi: WasiCtx,
    pub(super) table: ResourceTable,
    pub(super) limit: MemoryLimit,
    pub(super) http: WasiHttpCtx,
    pub(super) door: HttpDoor,
    pub(super) locks: DatabaseLocks,
    pub(super) files: Arc<Files>,
    pub(super) pipes: Arc<Pipes>,
    pub(super) pace: Arc<Pace>,
    pub(super) log: Arc<InstanceLog>,
}

impl State {
    pub(super) fn folder(&self, handle: &Resource<Descriptor>) -> FsResult<Dir> {
        match self.table.get(handle)? {
            Descriptor::Dir(folder) => Ok(folder.clone()),
            Descriptor::File(_) => Err(ErrorCode::NotDirectory.into()),
        }
    }

    pub(super) fn admit(&self, base: &Resource<Descriptor>, path: &str, used: PathUse) -> FsResult<()> {
        self.files.admit(&self.folder(base)?, path, used)
    }

    pub(super) fn file(&self, handle: &Resource<Descriptor>) -> FsResult<File> {
        match self.table.get(handle)? {
            Descriptor::File(file) => Ok(file.clone()),
            Descriptor::Dir(_) => Err(ErrorCode::BadDescriptor.into()),
        }
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.door, table: &mut self.table, ctx: &mut self.http }
    }
}
