//! JSON-RPC errors, and the failures that the host itself detects.

use std::fmt::Display;

use serde_json::json;

use super::Json;

/// JSON-RPC error numbers.
pub mod code {
    pub const PARSE_ERROR: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const METHOD_NOT_FOUND: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL_ERROR: i32 = -32603;
    /// `sandbox/http`: the config does not allow the request.
    pub const HTTP_REFUSED: i32 = -32090;
    /// `sandbox/http`: the request was allowed, and failed.
    pub const HTTP_FAILED: i32 = -32091;
}

#[derive(Clone, Debug)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    /// Becomes `data.errorCode`.
    pub name: Option<&'static str>,
}

impl RpcError {
    pub fn new(code: i32, message: impl Display) -> Self {
        Self { code, message: message.to_string(), name: None }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Whether someone else's `error` has the members that Anna reads.
    pub fn is_well_formed(error: &Json) -> bool {
        error
            .to_object()
            .is_some_and(|error| error.decode::<i64>("code").is_some() && error.decode::<String>("message").is_some())
    }

    pub fn to_json(&self) -> Json {
        let mut error = json!({ "code": self.code, "message": self.message });
        if let Some(name) = self.name {
            error["data"] = json!({ "errorCode": name });
        }
        error.into()
    }
}

/// The values of `data.errorCode`; docs/errors.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorCode {
    GuestTimeout,
    GuestMemoryLimit,
    GuestDiskLimit,
    GuestTrap,
    GuestExited,
    GuestProtocol,
    ResultTooLarge,
    ModuleUnavailable,
    HostBusy,
    BadSetting,
}

impl ErrorCode {
    pub fn name(self) -> &'static str {
        match self {
            Self::GuestTimeout => "GUEST_TIMEOUT",
            Self::GuestMemoryLimit => "GUEST_MEMORY_LIMIT",
            Self::GuestDiskLimit => "GUEST_DISK_LIMIT",
            Self::GuestTrap => "GUEST_TRAP",
            Self::GuestExited => "GUEST_EXITED",
            Self::GuestProtocol => "GUEST_PROTOCOL",
            Self::ResultTooLarge => "RESULT_TOO_LARGE",
            Self::ModuleUnavailable => "MODULE_UNAVAILABLE",
            Self::HostBusy => "HOST_BUSY",
            Self::BadSetting => "BAD_SETTING",
        }
    }
}

/// A failure that the host detected.
#[derive(Clone, Debug)]
pub struct Failure {
    pub code: ErrorCode,
    pub message: String,
}

impl From<Failure> for RpcError {
    /// Always -32603, because Apps show most other codes as "plugin down".
    fn from(failure: Failure) -> Self {
        Self::new(code::INTERNAL_ERROR, failure.message).named(failure.code.name())
    }
}
