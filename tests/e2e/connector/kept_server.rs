//! A server that keeps its connections, and speaks HTTP/2 over TLS.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use bytes::Bytes;
use futures::{StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

use crate::support::{PATIENCE, bind_loopback, tls_for_localhost};

/// `/echo` answers with the request's target and its `authorization`, `/redirect` with a 302, `/large/N` with N MiB,
/// and `/stall` with the start of a body. `/silence` never answers, and `/early` does without reading the request's body.
pub struct KeptServer {
    pub origin: String,
    pub certificate: String,
    seen: Receiver<Seen>,
    given_up: Receiver<()>,
    _runtime: Runtime,
}

#[derive(Debug)]
pub struct Seen {
    /// The client's port.
    pub connection: u16,
    pub head: http::request::Parts,
    pub body_bytes: usize,
}

#[derive(Clone)]
struct Reports {
    seen: Sender<Seen>,
    given_up: Sender<()>,
}

struct OnDrop(Sender<()>);

impl KeptServer {
    pub fn http1() -> Self {
        Self::start(None, String::new())
    }

    pub fn http2() -> Self {
        let (mut config, certificate) = tls_for_localhost();
        config.alpn_protocols = vec![b"h2".into()];
        Self::start(Some(Arc::new(config).into()), certificate)
    }

    pub fn next(&self) -> Seen {
        self.seen.recv_timeout(PATIENCE).unwrap()
    }

    pub fn all(&self) -> Vec<Seen> {
        self.seen.try_iter().collect()
    }

    /// Waits until the client has let go of a `/stall` or a `/silence`.
    pub fn await_giving_up(&self) {
        self.given_up.recv_timeout(PATIENCE).unwrap();
    }

    fn start(tls: Option<TlsAcceptor>, certificate: String) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let ((seen_sender, seen), (given_up_sender, given_up)) = (mpsc::channel(), mpsc::channel());
        let (port, listeners) = bind_loopback();
        for listener in listeners {
            let reports = Reports { seen: seen_sender.clone(), given_up: given_up_sender.clone() };
            runtime.spawn(accept(listener, tls.clone(), reports));
        }
        let origin = format!("{}://localhost:{port}", if tls.is_some() { "https" } else { "http" });
        Self { origin, certificate, seen, given_up, _runtime: runtime }
    }
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.head.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        _ = self.0.send(());
    }
}

async fn accept(listener: std::net::TcpListener, tls: Option<TlsAcceptor>, reports: Reports) {
    listener.set_nonblocking(true).unwrap();
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    while let Ok((tcp, client)) = listener.accept().await {
        let (tls, reports) = (tls.clone(), reports.clone());
        tcp.set_nodelay(true).unwrap();
        let service = service_fn(move |request| answer(request, client.port(), reports.clone()));
        tokio::spawn(async move {
            let Some(tls) = tls else {
                return http1::Builder::new().serve_connection(TokioIo::new(tcp), service).await.ok();
            };
            let stream = TokioIo::new(tls.accept(tcp).await.ok()?);
            http2::Builder::new(TokioExecutor::new()).serve_connection(stream, service).await.ok()
        });
    }
}

async fn answer(
    request: http::Request<Incoming>,
    connection: u16,
    reports: Reports,
) -> hyper::Result<http::Response<UnsyncBoxBody<Bytes, Infallible>>> {
    let (head, mut body) = request.into_parts();
    let mut seen = Seen { connection, head, body_bytes: 0 };
    if seen.head.uri.path() == "/early" {
        // Dropping it would tell the client to stop.
        std::mem::forget(body);
        _ = reports.seen.send(seen);
        return Ok(http::Response::default());
    }
    while let Some(frame) = body.frame().await {
        seen.body_bytes += frame?.data_ref().map_or(0, Bytes::len);
    }
    let (path, response) = (seen.head.uri.path().to_owned(), http::Response::builder());
    let echo = format!("{} {}", seen.head.uri.path_and_query().unwrap(), seen.header("authorization"));
    _ = reports.seen.send(seen);
    let frame = |bytes: Bytes| Ok(Frame::data(bytes));
    let response = match path.strip_prefix("/large/").ok_or(path.as_str()) {
        Ok(count) => {
            let pieces = std::iter::repeat_n(Bytes::from(vec![b'x'; 1 << 20]), count.parse().unwrap());
            response.body(StreamBody::new(stream::iter(pieces.map(frame))).boxed_unsync())
        }
        Err("/redirect") => response.status(302).header("location", "/echo").body(UnsyncBoxBody::default()),
        Err("/silence") => {
            let _held = OnDrop(reports.given_up);
            std::future::pending().await
        }
        Err("/stall") => {
            let held = OnDrop(reports.given_up);
            let pieces = stream::iter([frame("the start".into())]).chain(stream::pending()).inspect(move |_| _ = &held);
            response.body(StreamBody::new(pieces).boxed_unsync())
        }
        Err(_) => response.body(Full::from(echo).boxed_unsync()),
    };
    Ok(response.unwrap())
}
