//! Anna's `storage/*`, `files/*` and `host/uploadFile`, served from a local folder.

mod files;
mod keys;
mod links;
mod names;
mod refusal;
mod scope;
mod uploads;

use std::net::SocketAddr;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::protocol::{Json, Object, RpcError};
use files::Files;
use refusal::{Outcome, Refusal};
use uploads::Uploads;

pub(super) struct Storage {
    folder: PathBuf,
    files: Files,
    uploads: Uploads,
}

impl Storage {
    pub(super) fn new(folder: PathBuf, tell: fn(&str)) -> Self {
        Self { uploads: Uploads::new(folder.join("uploads"), tell), folder, files: Files::new(tell) }
    }

    pub(super) fn links_address(&self) -> Option<SocketAddr> {
        self.files.links.address()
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
            "storage/quota_status" => return Some(scope::quota_status(&self.folder).map_err(RpcError::from)),
            "host/uploadFile" => {
                let outcome = decode(params).and_then(|request| self.uploads.serve(&mut self.files.links, request));
                return Some(outcome.map_err(RpcError::from));
            }
            _ => return None,
        };
        let outcome =
            scope::Scope::open(&self.folder, params).and_then(|mut scope| handler(&mut self.files, &mut scope, params));
        Some(outcome.map_err(RpcError::from))
    }
}

fn decode<T: DeserializeOwned>(params: &Object) -> Result<T, Refusal> {
    let params = Json::from(params.clone()).to_bytes();
    serde_json::from_slice(&params).map_err(|error| Refusal::Invalid(error.to_string()))
}
