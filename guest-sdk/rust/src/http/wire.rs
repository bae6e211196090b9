//! The params and the result of `sandbox/http`.

use oxiri::{Iri, IriRef};
use serde::{Deserialize, Serialize};

type Headers = Vec<(String, String)>;

#[derive(Deserialize, Serialize)]
pub struct WireRequest {
    pub method: String,
    pub url: String,
    pub headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body_b64: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct WireResponse {
    pub status: u16,
    #[serde(default)]
    pub headers: Headers,
    #[serde(default)]
    pub body_b64: String,
}

impl WireRequest {
    /// Points the request at `location`, by the rules that browsers follow.
    pub fn redirect(&mut self, status: u16, location: &str) {
        // Unchecked, because servers send characters that the RFC forbids. Whoever sends the request checks it.
        let from = Iri::parse_unchecked(self.url.as_str());
        let to = from.resolve_unchecked(&IriRef::parse_unchecked(location));
        if (from.scheme(), from.authority()) != (to.scheme(), to.authority()) {
            self.remove_headers(&["Authorization", "Cookie", "Proxy-Authorization", "Host"]);
        }
        if (status == 303 && self.method != "HEAD") || (status < 303 && self.method == "POST") {
            self.remove_headers(&["Content-Type", "Content-Length", "Content-Encoding"]);
            self.method = "GET".into();
            self.body_b64 = None;
        }
        self.url = to.into_inner();
    }

    pub fn remove_headers(&mut self, names: &[&str]) {
        self.headers.retain(|(name, _)| !names.iter().any(|other| other.eq_ignore_ascii_case(name)));
    }
}
