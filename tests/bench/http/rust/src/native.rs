//! The library beneath the SDK's native client. That client has fixed roots, and cannot trust the benchmark's server.

use std::io::Read;
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use executa::{Context, Result};
use ureq::tls::{Certificate, TlsConfig};
use ureq::{Agent, SendBody};

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let pem = fs::read(env::var_os("SSL_CERT_FILE").expect("SSL_CERT_FILE is set")).expect("it can be read");
    let root = Certificate::from_pem(&pem).expect("it holds a certificate");
    #[allow(deprecated, reason = "the SDK uses this provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs([root].into());
    Agent::config_builder().tls_config(tls.build()).build().into()
});

pub fn get(_: &Context, url: &str) -> Result<impl Read> {
    Ok(AGENT.get(url).call()?.into_body().into_reader())
}

pub fn put(_: &Context, url: &str, mut body: impl Read) -> Result<String> {
    Ok(AGENT.put(url).send(SendBody::from_reader(&mut body))?.body_mut().read_to_string()?)
}
