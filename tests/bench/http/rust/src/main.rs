//! A tool on the SDK. Each of its tools answers with the number of bytes that it moved.

#[cfg_attr(target_family = "wasm", path = "sandboxed.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod client;

use std::io::{self, Read};

use executa::{Arguments, Context, Executa, Result, Value, json, tool};
use serde::Deserialize;

#[derive(Deserialize, Arguments)]
struct Work {
    /// Where the requests go.
    url: String,
    /// Of requests for `get`, and of bytes for `put`.
    count: u64,
}

/// Downloads a URL, `count` times.
#[tool]
fn get(cx: &Context, args: Work) -> Result<Value> {
    let mut bytes = 0;
    for _ in 0..args.count {
        bytes += io::copy(&mut client::get(cx, &args.url)?, &mut io::sink())?;
    }
    Ok(json!({ "bytes": bytes }))
}

/// Uploads `count` bytes.
#[tool]
fn put(cx: &Context, args: Work) -> Result<Value> {
    let received = client::put(cx, &args.url, io::repeat(0).take(args.count))?;
    Ok(json!({ "bytes": received.parse::<u64>()? }))
}

fn main() {
    Executa::new("bench-http", "1.0.0", "For benchmarks.").tool::<get>().tool::<put>().serve();
}
