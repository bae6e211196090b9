//! `host/uploadFile`: what a tool gives the user is saved, so that the author can open it.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use super::links::{LINK_LIFETIME, Link, Links, expiry};
use super::names::readable_name;
use super::refusal::{MAX_UPLOAD_BYTES, Outcome, Refusal};
use crate::agent::id::random_id;
use crate::config::{keep_newest, private_builder};
use crate::log;

const MAX_KEPT: usize = 100;
const KEY_DIGITS: usize = 8;

pub(super) struct Uploads {
    folder: PathBuf,
    /// By their keys. The folder goes, with whatever was sent, if the upload is never confirmed.
    negotiated: HashMap<String, (TempDir, Upload)>,
    tell: fn(&str),
}

struct Upload {
    key: String,
    filename: String,
    mime_type: String,
}

#[derive(Deserialize)]
pub(super) struct Request {
    mode: Option<String>,
    filename: Option<String>,
    mime_type: Option<String>,
    content_b64: Option<String>,
    expected_bytes: Option<u64>,
    size_bytes: Option<u64>,
    r2_key: Option<String>,
}

impl Uploads {
    pub(super) fn new(folder: PathBuf, tell: fn(&str)) -> Self {
        Self { folder, negotiated: HashMap::new(), tell }
    }

    pub(super) fn serve(&mut self, links: &mut Links, request: Request) -> Outcome {
        private_builder().create(&self.folder)?;
        match request.mode.as_deref().unwrap_or("inline") {
            "inline" => {
                let content = request.content_b64.as_ref().and_then(|content| BASE64_STANDARD.decode(content).ok());
                let content =
                    content.ok_or_else(|| Refusal::BadUpload("`content_b64` must be there, as base64".into()))?;
                let upload = Upload::of(request, content.len() as u64)?;
                fs::write(self.folder.join(&upload.key), content)?;
                self.publish(links, upload)
            }
            "negotiate" => {
                let size = request.expected_bytes.or(request.size_bytes).unwrap_or(0);
                let (upload, staging) = (Upload::of(request, size)?, TempDir::with_prefix_in("upload-", &self.folder)?);
                let (url, headers) = (
                    links.issue(Link::Put(staging.path().join(&upload.key)))?,
                    json!({ "Content-Type": upload.mime_type }),
                );
                let slot = json!({ "r2_key": upload.key, "put_url": url, "headers": headers, "expires_at": expiry() });
                self.negotiated.insert(upload.key.clone(), (staging, upload));
                Ok(slot.into())
            }
            "confirm" => {
                let (staging, upload) =
                    request.r2_key.and_then(|key| self.negotiated.remove(&key)).ok_or(Refusal::NotNegotiated)?;
                let file = staging.path().join(&upload.key);
                check_size(file.metadata().map_err(|_| Refusal::NotNegotiated)?.len())?;
                fs::rename(file, self.folder.join(&upload.key))?;
                self.publish(links, upload)
            }
            _ => Err(Refusal::BadUpload("`mode` must be inline, negotiate or confirm".into())),
        }
    }

    fn publish(&self, links: &mut Links, Upload { key, filename, mime_type }: Upload) -> Outcome {
        keep_newest(&self.folder, MAX_KEPT);
        let file = self.folder.join(&key);
        (self.tell)(&log::clean(&format!("saved the upload {filename:?} as {}", file.display())));
        let (size, url) = (file.metadata()?.len(), links.issue(Link::Get { file, content_type: mime_type.clone() })?);
        let result = json!({
            "r2_key": key, "download_url": url, "mime_type": mime_type, "size_bytes": size, "expires_at": expiry(),
            "url": url, "bytes": size, "expires_in": LINK_LIFETIME.as_secs(),
        });
        Ok(result.into())
    }
}

impl Upload {
    fn of(Request { filename, mime_type, .. }: Request, size: u64) -> Result<Self, Refusal> {
        check_size(size)?;
        let (filename, mime_type) = filename
            .zip(mime_type)
            .ok_or_else(|| Refusal::BadUpload("it needs a `filename` and a `mime_type`".into()))?;
        Ok(Self { key: readable_name(&random_id()?[..KEY_DIGITS], &filename), filename, mime_type })
    }
}

fn check_size(size: u64) -> Result<(), Refusal> {
    if size <= MAX_UPLOAD_BYTES { Ok(()) } else { Err(Refusal::UploadTooLarge(size)) }
}
