//! The one connector, behind `wasi:http`, `sandbox/http` and `update`.

mod access;
mod connector;
mod download;
mod lookups;
mod reverse_call;
mod secrets;

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;

pub use access::{Access, Permit, Timeouts};
pub use download::{Download, Validators, download};
pub use lookups::Lookups;

use crate::grants::Refusal;

pub type Body = UnsyncBoxBody<Bytes, HttpError>;

#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error("{0}")]
    Refused(String),
    #[error("the name {0} could not be resolved: {1}")]
    Dns(String, std::io::Error),
    #[error("connecting to {0} failed: {1}")]
    Connect(String, std::io::Error),
    #[error("TLS with {0} failed: {1}")]
    Tls(String, std::io::Error),
    #[error("the exchange with the server failed: {0}")]
    Exchange(String),
    #[error("the body is larger than {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("the server took too long")]
    TimedOut,
    #[error("the invoke that made the request has ended")]
    InvokeEnded,
}

impl From<Refusal> for HttpError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.0)
    }
}

impl From<hyper::Error> for HttpError {
    fn from(error: hyper::Error) -> Self {
        Self::Exchange(format!("{:#}", anyhow::Error::new(error)))
    }
}
