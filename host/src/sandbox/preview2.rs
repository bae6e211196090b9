//! Components: WASI 0.2, with `wasi:http` going through the host's connector.

use std::sync::Arc;

use http_body_util::BodyExt;
use wasmtime::Store;
use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime_wasi::p2::bindings::CommandPre;
use wasmtime_wasi::{I32Exit, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView};

use super::compile_error::CompileError;
use super::driver::Guest;
use super::limits::{HANDLES, MemoryLimit};
use super::locks::{self, DatabaseLocks};
use super::parts::Parts;
use super::{imports, names, threads};
use crate::http::{Access, HttpError, Timeouts};

pub type Linked = CommandPre<State>;

pub struct State {
    wasi: WasiCtx,
    table: ResourceTable,
    limit: MemoryLimit,
    http: WasiHttpCtx,
    door: HttpDoor,
    locks: DatabaseLocks,
}

struct HttpDoor(Arc<Access>);

pub fn link(component: &Component, has_threads: bool) -> Result<Linked, CompileError> {
    let engine = component.engine();
    let mut linker = Linker::new(engine);
    let linked = wasmtime_wasi::p2::add_to_linker_async(&mut linker)
        .and_then(|()| wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker))
        .and_then(|()| locks::add_to_linker(&mut linker, |state: &mut State| &mut state.locks))
        .and_then(|()| names::add_to_linker(&mut linker, |state: &State| state.door.0.clone()))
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

pub fn start(linked: Linked, mut parts: Parts) -> Guest {
    let mut table = ResourceTable::new();
    table.set_max_capacity(*HANDLES);
    let wasi = parts.wasi.build();
    let state = State {
        wasi,
        table,
        limit: parts.limit,
        http: WasiHttpCtx::new(),
        door: HttpDoor(parts.http),
        locks: DatabaseLocks::default(),
    };
    let mut store = Store::new(linked.engine(), state);
    store.limiter(|state| &mut state.limit);
    parts.pace.govern(&mut store);
    Box::pin(async move {
        let command = linked.instantiate_async(&mut store).await?;
        command.wasi_cli_run().call_run(&mut store).await?.map_err(|()| I32Exit(1).into())
    })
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

type Completion = Box<dyn Future<Output = Result<(), Error>> + Send>;

impl WasiHttpHooks for HttpDoor {
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Completion,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Completion), Error>> + Send> {
        let (access, permits) = (self.0.clone(), self.0.permits());
        let timeouts = options.map_or_else(Timeouts::default, |options| Timeouts {
            connect: options.connect_timeout,
            first_byte: options.first_byte_timeout,
            between_bytes: options.between_bytes_timeout,
        });
        let url = request.uri().to_string();
        let request = request.map(|body| body.map_err(|error| HttpError::Exchange(error.to_string())).boxed_unsync());
        Box::new(async move {
            let response = access.send(permits, &url, request, timeouts).await.map_err(to_wasi)?;
            // The connector drives the connection itself.
            let completion: Completion = Box::new(async { Ok(()) });
            Ok((response.map(|body| body.map_err(to_wasi).boxed_unsync()), completion))
        })
    }
}

fn to_wasi(error: HttpError) -> Error {
    match error {
        HttpError::Refused(_) => Error::HttpRequestDenied,
        HttpError::Dns(..) => Error::DnsError { rcode: None, info_code: None },
        HttpError::Connect(..) => Error::ConnectionRefused,
        HttpError::Tls(_, cause) if is_about_a_certificate(&cause) => Error::TlsCertificateError,
        HttpError::Tls(..) => Error::TlsProtocolError,
        HttpError::TooLarge(limit) => Error::HttpResponseBodySize(Some(limit as u64)),
        HttpError::TimedOut => Error::HttpResponseTimeout,
        HttpError::InvokeEnded => Error::ConnectionTerminated,
        HttpError::Exchange(_) => Error::InternalError(Some(error.to_string())),
    }
}

fn is_about_a_certificate(error: &std::io::Error) -> bool {
    matches!(error.get_ref().and_then(|cause| cause.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
}
