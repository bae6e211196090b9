//! `files/*`: files that a guest uploads and downloads over HTTP.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::links::{Link, Links, expiry};
use super::names::readable_name;
use super::refusal::{MAX_FILE_BYTES, Outcome, Refusal};
use super::scope::{Listing, Scope, StoredFile};
use crate::protocol::RelativePath;

pub(super) struct Files {
    pub(super) links: Links,
    /// Uploads that have begun, by where each is going.
    uploads: HashMap<PathBuf, Upload>,
    tell: fn(&str),
}

struct Upload {
    /// Removed, with whatever was sent, if the upload is never completed.
    staging: TempDir,
    content_type: String,
}

impl Upload {
    fn file(&self) -> PathBuf {
        self.staging.path().join("upload")
    }
}

#[derive(Deserialize)]
pub(super) struct Request {
    path: String,
    content_type: Option<String>,
    size_bytes: Option<u64>,
}

impl Files {
    pub(super) fn new(tell: fn(&str)) -> Self {
        Self { links: Links::default(), uploads: HashMap::new(), tell }
    }

    /// As with Anna, the upload takes the old file's place at once.
    pub(super) fn begin(&mut self, scope: &mut Scope, Request { path, content_type, size_bytes }: Request) -> Outcome {
        let destination = location(scope, &path)?;
        let size_bytes = size_bytes.unwrap_or(0);
        if size_bytes > MAX_FILE_BYTES {
            return Err(Refusal::FileTooLarge(size_bytes));
        }
        let content_type = content_type.unwrap_or_else(|| "application/octet-stream".to_owned());
        let upload = Upload { staging: TempDir::with_prefix_in("upload-", &scope.folder)?, content_type };
        let url = self.links.issue(Link::Put(upload.file()))?;
        let id = url.rsplit('/').next();
        let headers = json!({ "Content-Type": upload.content_type });
        let revision = scope.next_revision(size_bytes);
        scope
            .index
            .files
            .insert(path, StoredFile { content_type: upload.content_type.clone(), is_pending: true, revision });
        scope.save()?;
        remove(&destination)?;
        self.uploads.insert(destination, upload);
        Ok(json!({ "upload_id": id, "put_url": url, "headers": headers, "expires_at": expiry() }).into())
    }

    pub(super) fn complete(&mut self, scope: &mut Scope, Request { path, content_type, .. }: Request) -> Outcome {
        let destination = location(scope, &path)?;
        let is_listed = scope.index.files.contains_key(&path);
        let Some(upload) = self.uploads.get(&destination).filter(|upload| is_listed && upload.file().is_file()) else {
            return Err(Refusal::NotFound(format!(
                "nothing was uploaded to `{path}`; PUT it to the `put_url` from files/upload_begin first"
            )));
        };
        fs::rename(upload.file(), &destination)?;
        let content_type = content_type.unwrap_or_else(|| upload.content_type.clone());
        self.uploads.remove(&destination);

        let revision = scope.next_revision(fs::metadata(&destination)?.len());
        let result = json!({ "path": path, "etag": revision.etag, "size_bytes": revision.size_bytes });
        (self.tell)(&format!("stored {path:?} as {}", destination.display()));
        scope.index.files.insert(path, StoredFile { content_type, is_pending: false, revision });
        scope.save()?;
        Ok(result.into())
    }

    pub(super) fn link(&mut self, scope: &Scope, Request { path, .. }: Request) -> Outcome {
        let file = location(scope, &path)?;
        let stored =
            scope.index.files.get(&path).ok_or_else(|| Refusal::NotFound(format!("there is no file `{path}`")))?;
        if stored.is_pending {
            return Err(Refusal::Pending(path));
        }
        let url = self.links.issue(Link::Get { file, content_type: stored.content_type.clone() })?;
        Ok(json!({ "get_url": url, "url": url, "expires_at": expiry() }).into())
    }
}

pub(super) fn list(scope: &Scope, listing: Listing) -> Outcome {
    listing.page(&scope.index.files, |path, StoredFile { content_type, is_pending, revision }| {
        let metadata = if *is_pending { json!({ "__pending": true }) } else { json!({}) };
        json!({
            "path": path, "content_type": content_type, "metadata": metadata,
            "etag": revision.etag, "size_bytes": revision.size_bytes, "updated_at": revision.updated_at,
        })
    })
}

pub(super) fn delete(scope: &mut Scope, Request { path, .. }: Request) -> Outcome {
    let file = location(scope, &path)?;
    scope.index.files.remove(&path);
    scope.save()?;
    remove(&file)?;
    Ok(json!({ "deleted": true }).into())
}

fn remove(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// The guest chooses `path`, so on disk a digest stands for it.
fn location(scope: &Scope, path: &str) -> Result<PathBuf, Refusal> {
    let bad_path = || Refusal::BadPath(path.to_owned());
    // These are Anna's rules, which allow names that Windows does not.
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(bad_path());
    }
    let digest = format!("{:x}", Sha256::digest(path));
    let name = RelativePath::new(&readable_name(&digest[..16], path)).map_err(|_| bad_path())?;
    Ok(scope.folder.join(name))
}
