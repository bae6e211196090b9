//! Answers `sandbox/http` when there is no sandbox.

use std::error::Error;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use ureq::Agent;
use ureq::tls::TlsConfig;

use super::wire::{WireRequest, WireResponse};
use crate::CallError;

/// The sandbox's limit, so that a tool behaves the same in both places.
const BODY_LIMIT: u64 = 8 << 20;
/// With no host to enforce a deadline, a silent server would otherwise block every later call.
const TIMEOUT: Duration = Duration::from_secs(300);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "the other provider takes minutes to compile, and the sandbox needs neither")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .allow_non_standard_methods(true)
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_global(Some(TIMEOUT))
        .build()
        .into()
});

pub(crate) fn send(params: Value) -> Result<Value, CallError> {
    exchange(params).map_err(CallError::http)
}

fn exchange(params: Value) -> Result<Value, Box<dyn Error>> {
    let wire: WireRequest = serde_json::from_value(params)?;
    let mut request = ureq::http::Request::builder().method(wire.method.as_str()).uri(wire.url);
    for (name, value) in wire.headers {
        request = request.header(name, value);
    }
    let mut response = match wire.body_b64 {
        Some(body) => AGENT.run(request.body(BASE64_STANDARD.decode(body)?)?),
        None => AGENT.run(request.body(())?),
    }?;
    // ureq refuses a body that reaches its limit.
    let body = response.body_mut().with_config().limit(BODY_LIMIT + 1).read_to_vec()?;
    let headers = response.headers().iter();
    Ok(serde_json::to_value(WireResponse {
        status: response.status().as_u16(),
        headers: headers
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()))
            .collect(),
        body_b64: BASE64_STANDARD.encode(body),
    })?)
}
