//! `wasi:sockets/ip-name-lookup`, for the names that a guest may send requests to.

use std::net::IpAddr;
use std::sync::Arc;

use wasmtime::component::{Linker, Resource, ResourceType};
use wasmtime_wasi::WasiView;
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, IpAddress, Network};
use wasmtime_wasi::p2::{Pollable, subscribe};

use crate::http::{Access, HttpError};

/// As wasmtime-wasi names it. Its own implementation refuses every name.
const LOOKUP: &str = "wasi:sockets/ip-name-lookup@0.2.12";

/// Complete when it is made: the guest waits for a lookup, and so has only one at a time.
struct Addresses(std::vec::IntoIter<IpAddr>);

#[wasmtime_wasi::async_trait]
impl Pollable for Addresses {
    async fn ready(&mut self) {}
}

/// Replaces the interface in a linker that has WASI.
pub fn add_to_linker<T: WasiView>(linker: &mut Linker<T>, access: fn(&T) -> Arc<Access>) -> wasmtime::Result<()> {
    let mut lookup = linker.allow_shadowing(true).instance(LOOKUP)?;
    lookup.resource("resolve-address-stream", ResourceType::host::<Addresses>(), |mut store, index| {
        store.data_mut().ctx().table.delete(Resource::<Addresses>::new_own(index))?;
        Ok(())
    })?;
    lookup.func_wrap_async("resolve-addresses", move |mut store, (_, name): (Resource<Network>, String)| {
        Box::new(async move {
            let access = access(store.data());
            Ok((match access.look_up(&name).await {
                Ok(found) => Ok(store.data_mut().ctx().table.push(Addresses(found.into_iter()))?),
                Err(HttpError::Dns(..)) => Err(ErrorCode::NameUnresolvable),
                Err(_) => Err(ErrorCode::PermanentResolverFailure),
            },))
        })
    })?;
    lookup.func_wrap(
        "[method]resolve-address-stream.resolve-next-address",
        |mut store, (addresses,): (Resource<Addresses>,)| {
            let next = store.data_mut().ctx().table.get_mut(&addresses)?.0.next();
            Ok((Ok::<_, ErrorCode>(next.map(IpAddress::from)),))
        },
    )?;
    lookup
        .func_wrap("[method]resolve-address-stream.subscribe", |mut store, (addresses,): (Resource<Addresses>,)| {
            Ok((subscribe(store.data_mut().ctx().table, addresses)?,))
        })?;
    linker.allow_shadowing(false);
    Ok(())
}
