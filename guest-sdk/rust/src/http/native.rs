//! Makes requests when there is no sandbox.

use std::io::{self, Read};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ureq::tls::TlsConfig;
use ureq::{Agent, AsSendBody, BodyReader, SendBody};

use super::Stream;
use super::outgoing::{Outgoing, time_left};
use crate::{CallError, Context};

/// With no host to enforce a deadline, a silent server would otherwise block every later call.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "the other provider takes minutes to compile, and the sandbox needs neither")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .allow_non_standard_methods(true)
        .http_status_as_error(false)
        .max_redirects(0)
        .build()
        .into()
});

pub fn send(_: &Context, request: &mut Outgoing) -> Result<Stream, CallError> {
    exchange(request)
}

pub fn exchange(request: &mut Outgoing) -> Result<Stream, CallError> {
    let timeout = time_left(request.deadline)?.unwrap_or(DEFAULT_TIMEOUT);
    let mut head = ureq::http::Request::builder().method(request.method.as_str()).uri(&request.url);
    for (name, value) in request.framed_headers() {
        head = head.header(name, value);
    }
    match &mut request.body {
        Some(body) if body.length() == Some(0) => run(head, body.read_whole()?, timeout),
        Some(body) => run(head, SendBody::from_reader(&mut body.reader()), timeout),
        None if head.headers_ref().is_some_and(|headers| headers.contains_key("content-length")) => {
            run(head, "", timeout)
        }
        None => run(head, (), timeout),
    }
}

fn run(head: ureq::http::request::Builder, body: impl AsSendBody, timeout: Duration) -> Result<Stream, CallError> {
    let request = AGENT.configure_request(head.body(body).map_err(CallError::http)?);
    let (head, body) = AGENT.run(request.timeout_global(Some(timeout)).build()).map_err(failure)?.into_parts();
    let headers = head.headers.iter();
    let headers = headers.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    Ok(Stream::new(head.status.as_u16(), headers.collect(), Download(body.into_reader())))
}

struct Download(BodyReader<'static>);

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| failure(error.into()).into_io())
    }
}

fn failure(error: ureq::Error) -> CallError {
    match error {
        ureq::Error::Timeout(_) => CallError::timeout(),
        ureq::Error::Io(error) => CallError::of_io(error),
        error => CallError::http(error),
    }
}
