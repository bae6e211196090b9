//! What the host keeps for one core module.

use std::sync::Arc;

use wasmtime::{Caller, Memory};
use wasmtime_wasi::p1::WasiP1Ctx;
use wasmtime_wasi::p1::types::{self, Errno};
use wasmtime_wasi::p1::wasi_snapshot_preview1::WasiSnapshotPreview1;
use wasmtime_wasi::p2::FsError;

use super::descriptors::Descriptors;
use super::requests::Requests;
use crate::sandbox::driver::Pace;
use crate::sandbox::files::Files;
use crate::sandbox::limits::MemoryLimit;
use crate::sandbox::pipes::Pipes;

pub struct State {
    pub(super) wasi: WasiP1Ctx,
    pub(super) limit: MemoryLimit,
    pub(super) pipes: Arc<Pipes>,
    pub(super) pace: Arc<Pace>,
    pub(super) files: Arc<Files>,
    pub(super) descriptors: Descriptors,
    pub(super) requests: Requests,
    pub(super) memory: Option<Memory>,
}

/// Does what the stock glue does before each call.
pub fn enter<'a>(caller: &'a mut Caller<'_, State>) -> wasmtime::Result<(&'a mut [u8], &'a mut State)> {
    let memory = caller.data().memory.or_else(|| caller.get_export("memory")?.into_memory());
    let memory = memory.ok_or_else(|| wasmtime::format_err!("it exports no `memory`, which WASI requires"))?;
    let fuel = wasmtime::AsContextMut::as_context_mut(caller).hostcall_fuel();
    let (bytes, state) = memory.data_and_store_mut(caller);
    state.memory = Some(memory);
    state.wasi.set_hostcall_fuel(fuel);
    Ok((bytes, state))
}

/// What the guest is told, unless the error is a trap.
pub fn errno(error: FsError) -> wasmtime::Result<i32> {
    types::Error::from(error).downcast().map(|errno: Errno| errno as i32)
}
