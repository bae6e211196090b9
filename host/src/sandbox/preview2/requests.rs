//! Bounds what the host holds for a `wasi:http` request. With the cap on handles, that bounds it for the instance.

use http_body_util::BodyExt;
use wasmtime::component::{LinkerInstance, Resource};
use wasmtime_wasi_http::p2::bindings::http::types::{HostOutgoingRequest, Method, OutgoingRequest};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpView};

use super::state::State;

const MAX_METHOD_BYTES: usize = 256;
const MAX_AUTHORITY_BYTES: usize = 4 << 10;
/// No longer URL can be sent.
const MAX_PATH_BYTES: usize = 64 << 10;
/// Of one set of headers or trailers. Wasmtime counts about 70 bytes more for each field, and traps beyond this.
const MAX_FIELDS_BYTES: usize = 128 << 10;

type Request = Resource<OutgoingRequest>;

pub fn context() -> WasiHttpCtx {
    let mut context = WasiHttpCtx::new();
    context.set_field_size_limit(MAX_FIELDS_BYTES);
    context
}

/// What is too long is refused as a malformed value is. A scheme needs no check: the parser takes only short ones.
pub fn add_to(types: &mut LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    types.func_wrap("[method]outgoing-request.set-method", |mut store, (request, method): (Request, Method)| {
        let fits = !matches!(&method, Method::Other(name) if name.len() > MAX_METHOD_BYTES);
        Ok((if fits { store.data_mut().http().set_method(request, method)? } else { Err(()) },))
    })?;
    types.func_wrap(
        "[method]outgoing-request.set-authority",
        |mut store, (request, text): (Request, Option<String>)| {
            let fits = text.as_ref().is_none_or(|text| text.len() <= MAX_AUTHORITY_BYTES);
            Ok((if fits { store.data_mut().http().set_authority(request, text)? } else { Err(()) },))
        },
    )?;
    types.func_wrap(
        "[method]outgoing-request.set-path-with-query",
        |mut store, (request, text): (Request, Option<String>)| {
            let fits = text.as_ref().is_none_or(|text| text.len() <= MAX_PATH_BYTES);
            Ok((if fits { store.data_mut().http().set_path_with_query(request, text)? } else { Err(()) },))
        },
    )?;
    types.func_wrap("[method]outgoing-request.body", |mut store, (request,): (Request,)| {
        let state = store.data_mut();
        state.door.offer_large_buffer();
        let body = state.http().body(Resource::<OutgoingRequest>::new_borrow(request.rep()));
        let (buffer, body) = (state.door.take_offered_buffer(), body?);
        if body.is_ok() {
            // The buffer is in use for as long as its reading end lives.
            let reading_end = &mut state.table.get_mut(&request)?.body;
            let keep_buffer = move |frame| {
                let _buffer = &buffer;
                frame
            };
            *reading_end = reading_end.take().map(|end| end.map_frame(keep_buffer).boxed_unsync());
        }
        Ok((body,))
    })
}
