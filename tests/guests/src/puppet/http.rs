//! A request through `wasi:http`, from the same description that `sandbox/http` takes.

use std::fmt::Debug;
use std::io::Write;

use serde_json::{Value, json};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, Method, OutgoingBody, OutgoingRequest, RequestOptions, Scheme};
use wasip2::io::streams::StreamError;

pub fn send(params: &Value) -> Result<Value, String> {
    let (scheme, rest) = params["url"].as_str().unwrap().split_once("://").unwrap();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let headers: Vec<(String, String)> = serde_json::from_value(params["headers"].clone()).unwrap_or_default();
    let headers: Vec<_> = headers.into_iter().map(|(name, value)| (name, value.into_bytes())).collect();
    let request = OutgoingRequest::new(Fields::from_list(&headers).map_err(debug)?);
    request.set_method(&Method::Other(params["method"].as_str().unwrap().into())).map_err(debug)?;
    request.set_scheme(Some(&Scheme::Other(scheme.into()))).map_err(debug)?;
    request.set_authority(Some(authority)).map_err(debug)?;
    request.set_path_with_query(Some(path)).map_err(debug)?;
    let body = request.body().map_err(debug)?;
    let (options, timeout) = (RequestOptions::new(), params["timeout_ms"].as_u64().map(|millis| millis * 1_000_000));
    options.set_first_byte_timeout(timeout).and(options.set_between_bytes_timeout(timeout)).map_err(debug)?;
    let pending = outgoing_handler::handle(request, Some(options)).map_err(debug)?;
    // A refusal closes the body, and the response then says why.
    if let Some(text) = params["body"].as_str() {
        let mut stream = body.write().map_err(debug)?;
        _ = (0..params["repeat"].as_u64().unwrap_or(1)).try_for_each(|_| stream.write_all(text.as_bytes()));
    }
    _ = OutgoingBody::finish(body, None);
    pending.subscribe().block();
    let response = pending.get().unwrap().unwrap().map_err(debug)?;
    let headers =
        response.headers().entries().into_iter().map(|(name, value)| json!([name, String::from_utf8_lossy(&value)]));
    let headers: Vec<_> = headers.collect();
    let body = response.consume().map_err(debug)?;
    let stream = body.stream().map_err(debug)?;
    let (mut bytes, mut length) = (Vec::new(), 0);
    loop {
        match stream.blocking_read(1 << 20) {
            Ok(chunk) => {
                bytes.extend(&chunk[..chunk.len().min((1_usize << 20).saturating_sub(length))]);
                length += chunk.len();
            }
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(error)) => return Err(error.to_debug_string()),
        }
    }
    Ok(
        json!({ "status": response.status(), "headers": headers, "body": String::from_utf8_lossy(&bytes), "length": length }),
    )
}

fn debug(error: impl Debug) -> String {
    format!("{error:?}")
}
