//! TLS, verified against the system's roots.

use std::io;
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::error::HttpError;
use crate::config::Origin;

pub const HTTP2: &[u8] = b"h2";
pub const HTTP1: &[u8] = b"http/1.1";

/// `protocols` are those to offer, the best first.
pub async fn connect<Stream: AsyncRead + AsyncWrite + Unpin>(
    origin: &Origin,
    stream: Stream,
    protocols: &[&[u8]],
) -> Result<TlsStream<Stream>, HttpError> {
    let handshake = async {
        let name = match origin.address() {
            Some(address) => ServerName::from(address),
            None => ServerName::try_from(origin.host.to_string()).map_err(io::Error::other)?,
        };
        let protocols = protocols.iter().map(|protocol| protocol.to_vec()).collect();
        connector().await?.with_alpn(protocols).connect(name, stream).await
    };
    handshake.await.map_err(|error| HttpError::Tls(origin.to_string(), error.into()))
}

/// Reading the system's roots takes milliseconds, so it waits for the first use.
async fn connector() -> io::Result<&'static TlsConnector> {
    static CONNECTOR: OnceCell<TlsConnector> = OnceCell::const_new();
    let build = || {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if roots.is_empty() {
            return Err(io::Error::other("this system has no trusted certificates; install them or set SSL_CERT_FILE"));
        }
        #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, at a large cost in build time and size")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = ClientConfig::builder_with_provider(provider.into());
        let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
        Ok(Arc::new(builder.with_root_certificates(roots).with_no_client_auth()).into())
    };
    CONNECTOR.get_or_try_init(async || tokio::task::spawn_blocking(build).await?).await
}
