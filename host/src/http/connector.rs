//! Sends one request to an address that its caller approved.
//!
//! It follows no redirect, keeps no connection and uses no proxy: a proxy would
//! resolve the name again, and so undo the check.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http::header::{HOST, HeaderValue};
use http::{Request, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use super::{Body, HttpError};
use crate::config::Origin;

/// How long one address gets while others are still to be tried.
const FALLBACK_AFTER: Duration = Duration::from_secs(3);
const CONNECT_LIMIT: Duration = Duration::from_secs(30);
/// Also the most that a response's head can have, which the host holds for as long as the guest does.
const MAX_BUFFER_BYTES: usize = 128 << 10;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub async fn connect(origin: &Origin, addresses: &[IpAddr]) -> Result<Box<dyn Stream>, HttpError> {
    let tcp = dial(addresses, origin.port).await.map_err(|error| HttpError::Connect(origin.to_string(), error))?;
    if !origin.is_tls {
        return Ok(Box::new(tcp));
    }
    let handshake = async {
        let name = match origin.address() {
            Some(address) => ServerName::from(address),
            None => ServerName::try_from(origin.host.to_string()).map_err(io::Error::other)?,
        };
        timeout(CONNECT_LIMIT, tls().await?.connect(name, tcp)).await?
    };
    Ok(Box::new(handshake.await.map_err(|error| HttpError::Tls(origin.to_string(), error))?))
}

/// The connection lasts until the response is read or dropped, or `until` ends.
pub async fn exchange(
    stream: Box<dyn Stream>,
    origin: &Origin,
    url: &Url,
    mut request: Request<Body>,
    until: impl Future<Output = ()> + Send + 'static,
) -> Result<Response<Incoming>, HttpError> {
    let unusable = |error: http::Error| HttpError::Refused(format!("the URL cannot be used: {error}"));
    let target = url[Position::BeforePath..Position::AfterQuery].parse::<http::Uri>();
    *request.uri_mut() = target.map_err(|error| unusable(error.into()))?;
    let host = HeaderValue::try_from(origin.authority()).map_err(|error| unusable(error.into()))?;
    request.headers_mut().insert(HOST, host);
    let (mut sender, connection) = hyper::client::conn::http1::Builder::new()
        .max_buf_size(MAX_BUFFER_BYTES)
        .handshake(TokioIo::new(stream))
        .await?;
    tokio::spawn(async {
        tokio::select! {
            // Its errors reach the caller through the response.
            _ = connection => {}
            () = until => {}
        }
    });
    Ok(sender.send_request(request).await?)
}

pub fn limited(body: Body, limit: usize) -> Body {
    let explain = move |error: Box<dyn std::error::Error + Send + Sync>| match error.downcast::<HttpError>() {
        Ok(error) => *error,
        Err(error) if error.is::<LengthLimitError>() => HttpError::TooLarge(limit),
        Err(error) => HttpError::Exchange(error.to_string()),
    };
    Limited::new(body, limit).map_err(explain).boxed_unsync()
}

async fn dial(addresses: &[IpAddr], port: u16) -> io::Result<TcpStream> {
    let (&last, others) = addresses.split_last().ok_or_else(|| io::Error::other("the name has no address"))?;
    for &address in others {
        if let Ok(Ok(stream)) = timeout(FALLBACK_AFTER, TcpStream::connect((address, port))).await {
            return Ok(stream);
        }
    }
    timeout(CONNECT_LIMIT, TcpStream::connect((last, port))).await?
}

/// Reading the system's roots takes milliseconds, so it waits for the first use.
async fn tls() -> io::Result<&'static TlsConnector> {
    static CONNECTOR: OnceCell<TlsConnector> = OnceCell::const_new();
    let build = || {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if roots.is_empty() {
            return Err(io::Error::other("this system has no trusted certificates; install them or set SSL_CERT_FILE"));
        }
        #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, at a large cost in build time and size")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = rustls::ClientConfig::builder_with_provider(provider.into());
        let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
        Ok(Arc::new(builder.with_root_certificates(roots).with_no_client_auth()).into())
    };
    CONNECTOR.get_or_try_init(async || tokio::task::spawn_blocking(build).await?).await
}
