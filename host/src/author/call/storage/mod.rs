//! Anna's `storage/*` and `files/*`, served from a local folder.

mod files;
mod keys;
mod links;
mod scope;

use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::protocol::{Json, Object, RpcError};
use files::Files;

pub(super) struct Storage {
    folder: PathBuf,
    files: Files,
}

impl Storage {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder, files: Files::default() }
    }

    /// `None` when `method` is not one of storage's.
    pub(super) fn serve(&mut self, method: &str, params: &Object) -> Option<Result<Json, RpcError>> {
        let handler: fn(&mut Files, &mut scope::Scope, &Object) -> Outcome = match method {
            "storage/get" => |_, scope, params| keys::get(scope, decode(params)?),
            "storage/set" => |_, scope, params| keys::set(scope, decode(params)?),
            "storage/delete" => |_, scope, params| keys::delete(scope, decode(params)?),
            "storage/list" => |_, scope, params| keys::list(scope, decode(params)?),
            "files/upload_begin" => |files, scope, params| files.begin(scope, decode(params)?),
            "files/upload_complete" => |files, scope, params| files.complete(scope, decode(params)?),
            "files/download_url" => |files, scope, params| files.link(scope, decode(params)?),
            "files/list" => |_, scope, params| files::list(scope, decode(params)?),
            "files/delete" => |_, scope, params| files::delete(scope, decode(params)?),
            _ => return None,
        };
        let outcome =
            scope::Scope::open(&self.folder, params).and_then(|mut scope| handler(&mut self.files, &mut scope, params));
        Some(outcome.map_err(RpcError::from))
    }
}

type Outcome = Result<Json, Refusal>;

fn decode<T: DeserializeOwned>(params: &Object) -> Result<T, Refusal> {
    let params = Json::from(params.clone()).to_bytes();
    serde_json::from_slice(&params).map_err(|error| Refusal::Invalid(error.to_string()))
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("{0}")]
    NotFound(String),
    #[error("`{0}` has changed since that etag was read")]
    Changed(String),
    #[error("the value takes {0} bytes, and Anna stores at most {max} under one key; use a file", max = keys::MAX_VALUE_BYTES)]
    TooLarge(usize),
    #[error("`{0}` is no valid path; write it like `reports/q3.pdf`")]
    BadPath(String),
    #[error("invalid request: {0}")]
    Invalid(String),
    #[error("local storage failed: {0}")]
    Io(#[from] io::Error),
}

impl From<Refusal> for RpcError {
    fn from(refusal: Refusal) -> Self {
        let (code, name) = match refusal {
            Refusal::NotFound(_) => (-32022, "STORAGE_NOT_FOUND"),
            Refusal::Changed(_) => (-32023, "STORAGE_PRECONDITION_FAILED"),
            Refusal::TooLarge(_) => (-32025, "STORAGE_VALUE_TOO_LARGE"),
            Refusal::BadPath(_) => (-32027, "STORAGE_INVALID_PATH"),
            Refusal::Invalid(_) => (-32028, "STORAGE_INVALID_REQUEST"),
            Refusal::Io(_) => (-32029, "STORAGE_UPSTREAM"),
        };
        Self::new(code, refusal).named(name)
    }
}
