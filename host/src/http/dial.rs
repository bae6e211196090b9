//! Opens connections to one origin: resolves its name once, and dials only the addresses that pass.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::error::HttpError;
use super::lookups::Lookups;
use super::proxy::Proxy;
use super::socket::{Socket, Speech, Transport};
use super::tls;
use crate::config::Origin;
use crate::grants::Route;

/// For the name, the proxy, TCP and TLS together.
const CONNECT_LIMIT: Duration = Duration::from_secs(30);
/// How long one address has to itself before the next joins the race, as RFC 8305 advises.
const HEAD_START: Duration = Duration::from_millis(250);
/// Where only a proxy reaches the internet, the resolver may never answer.
const LOOKUP_BESIDE_PROXY: Duration = Duration::from_secs(1);
/// With megabytes waiting in the kernel, a slow upload would look like silence.
#[cfg(target_os = "linux")]
const MAX_UNSENT_BYTES: u32 = 64 << 10;

#[derive(Clone)]
pub struct Dialer(Arc<Way>);

struct Way {
    route: Route,
    proxy: Option<Proxy>,
    lookups: Lookups,
    /// Cuts all of its connections.
    retired: CancellationToken,
}

impl Drop for Way {
    fn drop(&mut self) {
        self.retired.cancel();
    }
}

impl Dialer {
    pub fn new(route: Route, lookups: Lookups) -> Result<Self, HttpError> {
        // Anna's own links on this machine are no proxy's business.
        let proxy =
            if route.is_annas() && route.origin().is_loopback() { None } else { Proxy::for_origin(route.origin())? };
        Ok(Self(Way { route, proxy, lookups, retired: CancellationToken::new() }.into()))
    }

    pub fn origin(&self) -> &Origin {
        self.0.route.origin()
    }

    /// The proxy that gets each request as it is, since it is not inside TLS.
    pub fn forwarding_proxy(&self) -> Option<&Proxy> {
        self.0.proxy.as_ref().filter(|_| !self.origin().is_tls)
    }
}

impl tower_service::Service<http::Uri> for Dialer {
    type Response = TokioIo<Socket>;
    type Error = HttpError;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, HttpError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), HttpError>> {
        Poll::Ready(Ok(()))
    }

    /// The route says where to, whatever the request says.
    fn call(&mut self, _: http::Uri) -> Self::Future {
        let way = self.0.clone();
        Box::pin(async move {
            let late = |_| {
                let error =
                    HttpError::Connect(way.route.origin().to_string(), Arc::new(io::ErrorKind::TimedOut.into()));
                way.proxy.as_ref().map(|proxy| proxy.failure(&error)).unwrap_or(error)
            };
            timeout(CONNECT_LIMIT, way.connect()).await.map_err(late)?.map(TokioIo::new)
        })
    }
}

impl Way {
    async fn connect(&self) -> Result<Socket, HttpError> {
        let origin = self.route.origin();
        let transport: Box<dyn Transport> = match &self.proxy {
            None => Box::new(dial(origin, self.route.check_addresses(self.lookups.resolve(origin).await?)?).await?),
            Some(proxy) => {
                if let Ok(Ok(addresses)) = timeout(LOOKUP_BESIDE_PROXY, self.lookups.resolve(origin)).await {
                    self.route.check_for_proxy(addresses)?;
                }
                let stream = self.reach(proxy).await.map_err(|error| proxy.failure(&error))?;
                if origin.is_tls { Box::new(proxy.tunnel(stream, origin).await?) } else { stream }
            }
        };
        if !origin.is_tls {
            let speech = if self.proxy.is_some() { Speech::Http1ToProxy } else { Speech::Http1 };
            return Ok(Socket::new(transport, speech, self.retired.child_token()));
        }
        let stream = tls::connect(origin, transport, &[tls::HTTP2, tls::HTTP1]).await?;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(tls::HTTP2);
        Ok(Socket::new(
            Box::new(stream),
            if is_http2 { Speech::Http2 } else { Speech::Http1 },
            self.retired.child_token(),
        ))
    }

    /// The user chose the proxy, so any address will do.
    async fn reach(&self, Proxy { origin, .. }: &Proxy) -> Result<Box<dyn Transport>, HttpError> {
        let tcp = dial(origin, self.lookups.resolve(origin).await?).await?;
        Ok(if origin.is_tls { Box::new(tls::connect(origin, tcp, &[tls::HTTP1]).await?) } else { Box::new(tcp) })
    }
}

async fn dial(origin: &Origin, addresses: Vec<IpAddr>) -> Result<TcpStream, HttpError> {
    let attempt = async {
        let tcp = race(addresses, |address| TcpStream::connect(SocketAddr::new(address, origin.port))).await?;
        tcp.set_nodelay(true)?;
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&tcp).set_tcp_notsent_lowat(MAX_UNSENT_BYTES);
        io::Result::Ok(tcp)
    };
    attempt.await.map_err(|error| HttpError::Connect(origin.to_string(), error.into()))
}

/// Gives the first connection that succeeds, or else the first failure.
async fn race<T, Attempt: Future<Output = io::Result<T>>>(
    addresses: Vec<IpAddr>,
    connect: impl Fn(IpAddr) -> Attempt,
) -> io::Result<T> {
    let (mut waiting, mut running) = (alternate_families(addresses).into_iter(), FuturesUnordered::new());
    let mut failure = None;
    loop {
        running.extend(waiting.next().map(&connect));
        tokio::select! {
            finished = running.next() => match finished {
                Some(Ok(connection)) => return Ok(connection),
                Some(Err(error)) => _ = failure.get_or_insert(error),
                None => return Err(failure.unwrap_or_else(|| io::Error::other("the name has no address"))),
            },
            () = sleep(HEAD_START), if waiting.len() > 0 => {}
        }
    }
}

/// It is often a whole family that a network drops.
fn alternate_families(mut addresses: Vec<IpAddr>) -> Vec<IpAddr> {
    let (first_is_v4, mut seen) = (addresses.first().is_some_and(IpAddr::is_ipv4), [0, 0]);
    addresses.sort_by_cached_key(|address| {
        let family = usize::from(address.is_ipv4() != first_is_v4);
        seen[family] += 1;
        (seen[family], family)
    });
    addresses
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Nothing is dialled: an address that ends in 1 never answers, one in 2 refuses, and any other connects.
    fn winner(addresses: &[&str]) -> (Option<String>, Vec<String>) {
        let tried = RefCell::new(Vec::new());
        let connect = |address: IpAddr| {
            let address = address.to_string();
            tried.borrow_mut().push(address.clone());
            async move {
                match address.chars().last() {
                    Some('1') => std::future::pending().await,
                    Some('2') => Err(io::ErrorKind::ConnectionRefused.into()),
                    _ => Ok(address),
                }
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let found = runtime.block_on(race(addresses.iter().map(|text| text.parse().unwrap()).collect(), connect));
        (found.ok(), tried.into_inner())
    }

    #[test]
    fn a_silent_address_keeps_no_other_waiting_and_the_families_take_turns() {
        let (found, tried) = winner(&["2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.2", "192.0.2.3"]);
        assert_eq!(found.unwrap(), "192.0.2.3");
        assert_eq!(tried, ["2001:db8::1", "192.0.2.2", "2001:db8::2", "192.0.2.3"]);
        assert_eq!([winner(&["192.0.2.2", "192.0.2.22"]).0, winner(&[]).0], [None, None]);
    }

    #[tokio::test]
    async fn a_small_write_is_not_held_back() {
        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = server.local_addr().unwrap();
        let origin = Origin::of(&format!("http://{address}").parse().unwrap()).unwrap();
        assert!(dial(&origin, vec![address.ip()]).await.unwrap().nodelay().unwrap());
    }
}
