//! `wasi:sockets`: no socket is ever made, and the log says so.

use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, IpAddressFamily};
use wasmtime_wasi::p2::bindings::sockets::tcp::TcpSocket;
use wasmtime_wasi::p2::bindings::sockets::udp::UdpSocket;

use super::state::State;

pub fn add_to(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    refuse::<TcpSocket>(linker, "tcp")?;
    refuse::<UdpSocket>(linker, "udp")
}

fn refuse<Socket: 'static>(linker: &mut Linker<State>, kind: &'static str) -> wasmtime::Result<()> {
    let mut interface = linker.instance(&format!("wasi:sockets/{kind}-create-socket@0.2.12"))?;
    interface.func_wrap(&format!("create-{kind}-socket"), move |store, (_,): (IpAddressFamily,)| {
        let (log, kind) = (&store.data().log, kind.to_uppercase());
        log.refuse(&format!(
            "module \"{}\" may not open a {kind} socket, and no line allows one; \
             make HTTP requests with an SDK or wasi:http, to the origins under `http`",
            log.module.name
        ));
        Ok((Err::<Resource<Socket>, _>(ErrorCode::AccessDenied),))
    })
}
