//! What either flavour builds its store from.

use std::sync::Arc;

use wasmtime_wasi::WasiCtxBuilder;

use super::driver::Pace;
use super::files::Files;
use super::limits::MemoryLimit;
use super::pipes::Pipes;
use crate::http::Access;
use crate::log::InstanceLog;

pub struct Parts {
    pub wasi: WasiCtxBuilder,
    pub limit: MemoryLimit,
    pub pipes: Arc<Pipes>,
    pub pace: Arc<Pace>,
    pub files: Arc<Files>,
    pub http: Arc<Access>,
    pub log: Arc<InstanceLog>,
}
