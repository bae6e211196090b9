//! Files that Anna keeps. Their bytes travel over HTTP, to URLs that Anna signs.

use std::io::Read;

use serde::de::DeserializeOwned;

use super::transfer::{SizeRule, Slot, link};
use super::{Deleted, Page, Request, Scope};
use crate::http::{Body, Exact, Stream};
use crate::{CallError, Context};

const SIZE_RULE: SizeRule =
    SizeRule { limit: 256 << 20, code: CallError::FILE_TOO_LARGE, name: "STORAGE_VALUE_TOO_LARGE" };

/// Anna's file store.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    context: &'a Context,
    scope: Scope,
}

impl Context {
    /// The file store, in the `tool` scope. Needs `aps.files`.
    pub fn files(&self) -> Files<'_> {
        Files { context: self, scope: Scope::Tool }
    }
}

impl<'a> Files<'a> {
    /// The same store in another scope.
    #[must_use]
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Creates or replaces the file at `path`, with up to 256 MiB. Anna drops the old file as the upload begins.
    pub fn write(self, path: &str, content_type: &str, content: impl AsRef<[u8]>) -> Result<File, CallError> {
        self.store(path, content_type, Body::Bytes(content.as_ref().into()))
    }

    /// [`write`](Self::write) for a stream, which must hold exactly `size` bytes.
    pub fn write_from(self, path: &str, content_type: &str, content: impl Read, size: u64) -> Result<File, CallError> {
        self.store(path, content_type, Body::Reader(Box::new(Exact::new(content, size)), Some(size)))
    }

    fn store(self, path: &str, content_type: &str, mut content: Body) -> Result<File, CallError> {
        let size = SIZE_RULE.check(path, &mut content)?;
        let begin = self.describe("files/upload_begin", path, content_type, size);
        let etag = Slot::put(&begin.send()?, self.context, "files/upload_begin", content_type, content)?;
        let complete = self.describe("files/upload_complete", path, content_type, size);
        match etag {
            Some(etag) => complete.param("etag", etag).send(),
            None => complete.send(),
        }
    }

    /// The content of the file at `path`, or `None` if there is none.
    pub fn read(self, path: &str) -> Result<Option<Vec<u8>>, CallError> {
        self.open(path)?.map(|stream| Ok(stream.into_response(SIZE_RULE.limit)?.body)).transpose()
    }

    /// [`read`](Self::read) as a stream. Dropping it ends the download.
    pub fn open(self, path: &str) -> Result<Option<Stream>, CallError> {
        let Some(url) = self.download_url(path)? else { return Ok(None) };
        self.context.http().get(&url).stream_as_sent()?.error_for_status().map(Some)
    }

    /// A short-lived link to the file at `path`, or `None` if there is none.
    pub fn download_url(self, path: &str) -> Result<Option<String>, CallError> {
        match self.request("files/download_url").param("path", path).send() {
            Err(error) if error.is_not_found() => Ok(None),
            reply => Ok(Some(link(&reply?, "files/download_url", "get_url")?)),
        }
    }

    /// Removes the file at `path`, if it exists.
    pub fn delete(self, path: &str) -> Result<(), CallError> {
        self.request::<Deleted>("files/delete").param("path", path).missing_is_fine().send().map(drop)
    }

    /// The files whose paths start with `prefix`. Unfinished uploads are left out, so a page may be empty and still have
    /// a next one.
    pub fn list(self, prefix: &str) -> Request<'a, Page<File>> {
        self.request("files/list").param("prefix", prefix).hide_pending()
    }

    fn request<R: DeserializeOwned>(self, method: &'static str) -> Request<'a, R> {
        Request::new(self.context, method).param("scope", self.scope)
    }

    fn describe<R: DeserializeOwned>(self, method: &'static str, path: &str, kind: &str, size: u64) -> Request<'a, R> {
        self.request(method).param("path", path).param("content_type", kind).param("size_bytes", size)
    }
}

replies! {
    /// A stored file.
    pub struct File {
        /// Its path.
        pub path: String,
        /// Its size.
        pub size_bytes: u64,
        /// Its version.
        pub etag: Option<String>,
        /// When it was last written.
        pub updated_at: Option<String>,
    }
}
