//! How a tool fails, and how a call to Anna fails.

use std::error::Error as StdError;
use std::{fmt, io, iter};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;

/// What a tool returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tool failed. Any error or string converts into one, so `?` works, and becomes `success: false`.
#[derive(Debug)]
pub struct Error(pub(crate) Failure);

#[derive(Debug)]
pub(crate) enum Failure {
    /// Answered with `success: false`.
    Expected { text: String, cause: Option<CallError> },
    /// Answered with a JSON-RPC error.
    Protocol(CallError),
}

impl Error {
    /// An expected failure, which the model or the App reads.
    pub fn new(text: impl fmt::Display) -> Self {
        Self(Failure::Expected { text: text.to_string(), cause: None })
    }

    /// Refuses an argument, as the SDK does when it has the wrong type.
    pub fn invalid_argument(name: &str, reason: impl fmt::Display) -> Self {
        Self::protocol(INVALID_PARAMS, format!("invalid argument `{name}`: {reason}"))
    }

    pub(crate) fn protocol(code: i64, message: String) -> Self {
        Self(Failure::Protocol(CallError::new(code, message)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Failure::Expected { text, .. } => formatter.write_str(text),
            Failure::Protocol(error) => formatter.write_str(&error.message),
        }
    }
}

// This conversion is the reason that `Error` can't implement `std::error::Error` itself.
impl<E: Into<Box<dyn StdError>>> From<E> for Error {
    fn from(error: E) -> Self {
        let error = error.into();
        let chain = || iter::successors(Some(&*error), |&link| link.source());
        Self(Failure::Expected {
            text: chain().map(ToString::to_string).collect::<Vec<_>>().join(": "),
            cause: chain().find_map(CallError::within).cloned(),
        })
    }
}

/// A failed call to Anna or a failed HTTP request, as the host reported it.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct CallError {
    /// The JSON-RPC error code.
    pub code: i64,
    /// The explanation, for people.
    #[serde(default)]
    pub message: String,
    /// Whatever else the host sent, or null.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl CallError {
    /// The key or file doesn't exist.
    pub const NOT_FOUND: i64 = -32022;
    /// The value has changed since its etag was read.
    pub const PRECONDITION_FAILED: i64 = -32023;
    /// The file or value is over Anna's limit.
    pub const FILE_TOO_LARGE: i64 = -32025;
    /// The sandbox doesn't allow this HTTP request.
    pub const HTTP_REFUSED: i64 = -32090;
    /// An HTTP request failed.
    pub const HTTP_FAILED: i64 = -32091;
    /// The upload is over Anna's limit.
    pub const UPLOAD_TOO_LARGE: i64 = -32204;

    /// An error with no `data`.
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Value::Null }
    }

    /// Anna's name for the error, such as `SAMPLING_NOT_GRANTED`.
    pub fn name(&self) -> Option<&str> {
        self.data["errorCode"].as_str()
    }

    /// Whether a key or file is missing. `anna-app dev` says so by name alone.
    pub fn is_not_found(&self) -> bool {
        self.code == Self::NOT_FOUND || self.name() == Some("not_found")
    }

    /// Whether `if_match` named an old etag, so that the value should be read again.
    pub fn is_conflict(&self) -> bool {
        self.code == Self::PRECONDITION_FAILED || self.name() == Some("precondition_failed")
    }

    /// Whether an HTTP request ran out of time.
    pub fn is_timeout(&self) -> bool {
        self.name() == Some("HTTP_TIMEOUT")
    }

    pub(crate) fn named(code: i64, name: &str, message: impl fmt::Display) -> Self {
        Self { code, message: message.to_string(), data: json!({ "errorCode": name }) }
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(INTERNAL_ERROR, message)
    }

    pub(crate) fn bad_reply(method: &str, reason: impl fmt::Display) -> Self {
        Self::internal(format!("unexpected reply to {method}: {reason}"))
    }

    pub(crate) fn http(message: impl fmt::Display) -> Self {
        Self::new(Self::HTTP_FAILED, message.to_string())
    }

    #[cfg(any(target_env = "p1", target_env = "p2"))]
    pub(crate) fn http_failed(message: impl fmt::Display) -> Self {
        Self::named(Self::HTTP_FAILED, "HTTP_FAILED", message)
    }

    #[cfg(any(target_env = "p1", target_env = "p2"))]
    pub(crate) fn refused(message: impl fmt::Display) -> Self {
        Self::named(Self::HTTP_REFUSED, "HTTP_REFUSED", message)
    }

    pub(crate) fn timeout() -> Self {
        Self::named(Self::HTTP_FAILED, "HTTP_TIMEOUT", "the request took longer than its timeout")
    }

    pub(crate) fn into_io(self) -> io::Error {
        io::Error::new(if self.is_timeout() { io::ErrorKind::TimedOut } else { io::ErrorKind::Other }, self)
    }

    pub(crate) fn of_io(error: io::Error) -> Self {
        Self::within(&error).cloned().unwrap_or_else(|| Self::http(error))
    }

    /// An `io::Error` leaves what it holds out of its sources.
    fn within<'a>(error: &'a (dyn StdError + 'static)) -> Option<&'a Self> {
        error.downcast_ref().or_else(|| error.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref())
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => write!(formatter, "{} ({name}, {})", self.message, self.code),
            None => write!(formatter, "{} ({})", self.message, self.code),
        }
    }
}

impl StdError for CallError {}
