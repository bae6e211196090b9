//! How a request fails.

use std::error::Error;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use bytesize::ByteSize;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};

use crate::grants::Refusal;

pub type Body = UnsyncBoxBody<Bytes, HttpError>;

/// None holds a path or a query, where a secret may stand.
#[derive(Clone, Debug, thiserror::Error)]
pub enum HttpError {
    #[error("{0}")]
    Refused(String),
    #[error("the name {0} could not be resolved: {1}")]
    Dns(String, Arc<io::Error>),
    #[error("connecting to {0} failed: {1}")]
    Connect(String, Arc<io::Error>),
    #[error("TLS with {0} failed: {1}")]
    Tls(String, Arc<io::Error>),
    #[error("{0}")]
    Proxy(String),
    #[error("the exchange with the server failed: {0}")]
    Exchange(String),
    #[error("the body is larger than {}", ByteSize(*.0 as u64).to_string().replace(".0", ""))]
    TooLarge(usize),
    #[error("the server took too long")]
    TimedOut,
    #[error("the request was cancelled")]
    Cancelled,
    #[error("the invoke that made the request has ended")]
    InvokeEnded,
}

impl HttpError {
    pub fn is_about_a_certificate(&self) -> bool {
        let Self::Tls(_, error) = self else {
            return false;
        };
        matches!(error.get_ref().and_then(|cause| cause.downcast_ref()), Some(rustls::Error::InvalidCertificate(_)))
    }

    /// Finds our own error inside a library's, if it is there.
    pub(super) fn from_chain(error: &(dyn Error + 'static)) -> Self {
        let chain = || anyhow::Chain::new(error);
        chain().find_map(|cause| cause.downcast_ref::<Self>()).cloned().unwrap_or_else(|| {
            let causes = chain().filter(|cause| !cause.is::<hyper_util::client::legacy::Error>());
            Self::Exchange(Vec::from_iter(causes.map(ToString::to_string)).join(": "))
        })
    }
}

impl From<Refusal> for HttpError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.0)
    }
}

pub fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub fn limited(body: Body, limit: usize) -> Body {
    let explain = move |error: Box<dyn Error + Send + Sync>| match error.is::<LengthLimitError>() {
        true => HttpError::TooLarge(limit),
        false => HttpError::from_chain(&*error),
    };
    Limited::new(body, limit).map_err(explain).boxed_unsync()
}
