//! The SDK's client.

use std::io::Read;

use executa::{Context, Result};

pub fn get(cx: &Context, url: &str) -> Result<impl Read> {
    Ok(cx.http().get(url).stream()?)
}

pub fn put(cx: &Context, url: &str, body: impl Read) -> Result<String> {
    Ok(cx.http().request("PUT", url).body_from(body, None).send()?.text())
}
