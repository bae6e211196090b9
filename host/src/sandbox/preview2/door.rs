//! Leads `wasi:http` to the host's connector.

use std::sync::Arc;

use http::Method;
use http::header::CONTENT_LENGTH;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

use crate::http::{Access, Body, HttpError, Outgoing, Timeouts};

/// A body buffers two chunks. Some guests write all of a body before they send its request, so a few get large ones.
const LARGE_BUFFERS: usize = 8;
const LARGE_CHUNK_BYTES: usize = 1 << 20;
const SMALL_CHUNK_BYTES: usize = 16 << 10;

pub struct HttpDoor {
    pub access: Arc<Access>,
    large_buffers: Arc<Semaphore>,
    offered: Option<OwnedSemaphorePermit>,
}

type Completion = Box<dyn Future<Output = Result<(), Error>> + Send>;

impl HttpDoor {
    pub fn new(access: Arc<Access>) -> Self {
        Self { access, large_buffers: Semaphore::new(LARGE_BUFFERS).into(), offered: None }
    }

    /// Gives the next body a large buffer, if one is free.
    pub fn offer_large_buffer(&mut self) {
        self.offered = self.large_buffers.clone().try_acquire_owned().ok();
    }

    pub fn take_offered_buffer(&mut self) -> Option<OwnedSemaphorePermit> {
        self.offered.take()
    }
}

impl WasiHttpHooks for HttpDoor {
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        if self.offered.is_some() { LARGE_CHUNK_BYTES } else { SMALL_CHUNK_BYTES }
    }

    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Completion,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Completion), Error>> + Send> {
        let (access, permits) = (self.access.clone(), self.access.permits(None));
        let timeouts = options.map_or_else(Timeouts::default, |options| Timeouts {
            connect: options.connect_timeout,
            first_byte: options.first_byte_timeout,
            between_bytes: options.between_bytes_timeout,
        });
        let url = request.uri().to_string();
        // Clients open a body for any request, so there it shows nothing.
        let has_body =
            !matches!(*request.method(), Method::GET | Method::HEAD) || request.headers().contains_key(CONTENT_LENGTH);
        let request = request.map(|body| match has_body {
            true => body.map_err(|error| HttpError::Exchange(error.to_string())).boxed_unsync(),
            false => Body::default(),
        });
        let outgoing = Outgoing { timeouts, ..Outgoing::streamed(permits, url, request) };
        Box::new(async move {
            let response = access.send(outgoing).await.map_err(to_wasi)?;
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
        HttpError::Tls(..) if error.is_about_a_certificate() => Error::TlsCertificateError,
        HttpError::Tls(..) => Error::TlsProtocolError,
        HttpError::TooLarge(limit) => Error::HttpResponseBodySize(Some(limit as u64)),
        HttpError::TimedOut => Error::HttpResponseTimeout,
        HttpError::InvokeEnded | HttpError::Cancelled => Error::ConnectionTerminated,
        HttpError::Exchange(_) | HttpError::Proxy(_) => Error::InternalError(Some(error.to_string())),
    }
}
