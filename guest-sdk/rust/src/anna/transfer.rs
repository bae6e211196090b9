//! What files and uploads share: their bytes travel over HTTP, to URLs that Anna signs.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::http::Body;
use crate::{CallError, Context};

/// One of Anna's own limits, and its error for it.
pub struct SizeRule {
    pub limit: u64,
    pub code: i64,
    pub name: &'static str,
}

impl SizeRule {
    /// Gives the size, or refuses what is bound to fail before anything has begun.
    pub fn check(&self, file: &str, content: &mut Body) -> Result<u64, CallError> {
        let size = content.length().expect("a file's content has a length");
        if size > self.limit {
            let most = self.limit >> 20;
            let problem = format!("`{file}` has {size} bytes, and Anna takes at most {most} MiB; split or compress it");
            return Err(CallError::named(self.code, self.name, problem));
        }
        if size == 0 {
            // The request would be whole before a stream turned out to be longer.
            content.read_whole()?;
        }
        Ok(size)
    }
}

/// Where Anna wants a file's bytes.
#[derive(Deserialize)]
pub struct Slot {
    put_url: Option<String>,
    presigned_url: Option<String>,
    pub r2_key: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

impl Slot {
    /// Sends the bytes, and returns their etag.
    pub fn put(
        &self,
        context: &Context,
        method: &str,
        content_type: &str,
        content: Body,
    ) -> Result<Option<String>, CallError> {
        let url = self.put_url.as_ref().or(self.presigned_url.as_ref());
        let url = url.ok_or_else(|| CallError::bad_reply(method, "it has no `put_url`"))?;
        let mut request = context.http().request("PUT", url).header("Content-Type", content_type).with_body(content);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        Ok(request.stream_as_sent()?.error_for_status()?.header("ETag").map(Into::into))
    }
}

/// The link in a reply, which Anna's hosts put under `key`, under `url` or under both.
pub fn link(reply: &Value, method: &str, key: &str) -> Result<String, CallError> {
    let url = reply[key].as_str().or(reply["url"].as_str());
    url.map(Into::into).ok_or_else(|| CallError::bad_reply(method, format_args!("it has no `{key}`")))
}
