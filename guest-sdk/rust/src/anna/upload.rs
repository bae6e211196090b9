//! Uploads for the user to download.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Request;
use super::transfer::{SizeRule, Slot, link};
use crate::http::{Body, Exact};
use crate::{CallError, Context};

/// As base64, this much stays under the 2 MiB line that older Agents read.
const INLINE_LIMIT: u64 = 1 << 20;
const SIZE_RULE: SizeRule = SizeRule { limit: 20 << 20, code: CallError::UPLOAD_TOO_LARGE, name: "UPLOAD_TOO_LARGE" };
const METHOD: &str = "host/uploadFile";

impl Context {
    /// Uploads up to 20 MiB for the user, who gets a link that lasts about half an hour. Needs `host.upload`.
    pub fn upload(&self, filename: &str, mime_type: &str, content: impl AsRef<[u8]>) -> Result<Upload, CallError> {
        upload(self, filename, mime_type, Body::Bytes(content.as_ref().into()))
    }

    /// [`upload`](Self::upload) for a stream, which must hold exactly `size` bytes.
    pub fn upload_from(
        &self,
        filename: &str,
        mime_type: &str,
        content: impl Read,
        size: u64,
    ) -> Result<Upload, CallError> {
        upload(self, filename, mime_type, Body::Reader(Box::new(Exact::new(content, size)), Some(size)))
    }
}

fn upload(context: &Context, filename: &str, mime_type: &str, mut content: Body) -> Result<Upload, CallError> {
    let size = SIZE_RULE.check(filename, &mut content)?;
    let reply: Value = if size <= INLINE_LIMIT {
        let inline = describe(context, filename, mime_type).param("mode", "inline");
        inline.param("content_b64", BASE64_STANDARD.encode(content.read_whole()?)).send()?
    } else {
        // Anna's sources disagree on the name of the size.
        let negotiate = describe(context, filename, mime_type).param("mode", "negotiate");
        let slot: Slot = negotiate.param("expected_bytes", size).param("size_bytes", size).send()?;
        slot.put(context, METHOD, mime_type, content)?;
        Request::new(context, METHOD).param("mode", "confirm").param("r2_key", slot.r2_key).send()?
    };
    let url = link(&reply, METHOD, "download_url")?;
    Ok(Upload { url, key: reply["r2_key"].as_str().unwrap_or_default().into() })
}

fn describe<'a, R: DeserializeOwned>(context: &'a Context, filename: &str, mime_type: &str) -> Request<'a, R> {
    let request = Request::new(context, METHOD).param("purpose", "user_artifact");
    request.param("filename", filename).param("mime_type", mime_type)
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
