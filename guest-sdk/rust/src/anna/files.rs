//! Files that Anna keeps, and uploads for the user to download. Their bytes travel over HTTP, to URLs that Anna signs.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Deleted, Page, Request, Scope};
use crate::{CallError, Context};

/// As base64, this much stays under the 2 MiB line that older Agents read.
const INLINE_UPLOAD_LIMIT: usize = 1 << 20;
const UPLOAD: &str = "host/uploadFile";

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

    /// Uploads a file for the user, who gets a link that lasts about half an hour. Needs `host.upload`.
    pub fn upload(&self, filename: &str, mime_type: &str, content: impl AsRef<[u8]>) -> Result<Upload, CallError> {
        let content = content.as_ref();
        fn request<'a, R: DeserializeOwned>(context: &'a Context, filename: &str, mime_type: &str) -> Request<'a, R> {
            let request = Request::new(context, UPLOAD).param("purpose", "user_artifact");
            request.param("filename", filename).param("mime_type", mime_type)
        }
        let reply: Value = if content.len() <= INLINE_UPLOAD_LIMIT {
            let inline = request(self, filename, mime_type).param("mode", "inline");
            inline.param("content_b64", BASE64_STANDARD.encode(content)).send()?
        } else {
            // Anna's sources disagree on the name of the size.
            let negotiate = request(self, filename, mime_type).param("mode", "negotiate");
            let slot: Slot =
                negotiate.param("expected_bytes", content.len()).param("size_bytes", content.len()).send()?;
            slot.put(self, UPLOAD, mime_type, content)?;
            Request::new(self, UPLOAD).param("mode", "confirm").param("r2_key", slot.r2_key).send()?
        };
        let url = link(&reply, UPLOAD, "download_url")?;
        Ok(Upload { url, key: reply["r2_key"].as_str().unwrap_or_default().into() })
    }
}

impl<'a> Files<'a> {
    /// The same store in another scope.
    #[must_use]
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Creates or replaces the file at `path`.
    pub fn write(self, path: &str, content_type: &str, content: impl AsRef<[u8]>) -> Result<File, CallError> {
        let content = content.as_ref();
        let begin = self.describe("files/upload_begin", path, content_type, content);
        let etag = Slot::put(&begin.send()?, self.context, "files/upload_begin", content_type, content)?;
        let complete = self.describe("files/upload_complete", path, content_type, content);
        match etag {
            Some(etag) => complete.param("etag", etag).send(),
            None => complete.send(),
        }
    }

    /// The content of the file at `path`, or `None` if there is none.
    pub fn read(self, path: &str) -> Result<Option<Vec<u8>>, CallError> {
        let Some(url) = self.download_url(path)? else { return Ok(None) };
        Ok(Some(self.context.http().get(&url).send()?.error_for_status()?.body))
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

    /// The files whose paths start with `prefix`.
    pub fn list(self, prefix: &str) -> Request<'a, Page<File>> {
        self.request("files/list").param("prefix", prefix)
    }

    fn request<R: DeserializeOwned>(self, method: &'static str) -> Request<'a, R> {
        Request::new(self.context, method).param("scope", self.scope)
    }

    fn describe<R: DeserializeOwned>(
        self,
        method: &'static str,
        path: &str,
        kind: &str,
        content: &[u8],
    ) -> Request<'a, R> {
        self.request(method).param("path", path).param("content_type", kind).param("size_bytes", content.len())
    }
}

/// Where Anna wants a file's bytes.
#[derive(Deserialize)]
struct Slot {
    put_url: Option<String>,
    presigned_url: Option<String>,
    r2_key: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

impl Slot {
    /// Sends the bytes, and returns their etag.
    fn put(
        &self,
        context: &Context,
        method: &str,
        content_type: &str,
        content: &[u8],
    ) -> Result<Option<String>, CallError> {
        let url = self.put_url.as_ref().or(self.presigned_url.as_ref());
        let url = url.ok_or_else(|| CallError::bad_reply(method, "it has no `put_url`"))?;
        let mut request = context.http().request("PUT", url).header("Content-Type", content_type).body(content);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        Ok(request.send()?.error_for_status()?.header("ETag").map(Into::into))
    }
}

/// The link in a reply, which Anna's hosts put under `key`, under `url` or under both.
fn link(reply: &Value, method: &str, key: &str) -> Result<String, CallError> {
    let url = reply[key].as_str().or(reply["url"].as_str());
    url.map(Into::into).ok_or_else(|| CallError::bad_reply(method, format_args!("it has no `{key}`")))
}

/// An uploaded file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upload {
    /// Where it can be downloaded.
    pub url: String,
    /// Anna's lasting name for it, its `r2_key`.
    pub key: String,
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
