//! Puts secrets into a request in place of their placeholders, and takes them out of the response.

use http::header::{self, HeaderMap, HeaderValue};

use super::HttpError;
use crate::config::Origin;
use crate::grants::{Masker, Secret};

#[derive(Default)]
pub struct Swap {
    /// The secrets that this origin may know, whether or not this request sent them.
    known: Vec<Secret>,
    /// The secrets whose placeholders were sent as they are, as the origin is not theirs.
    pub kept_back: Vec<String>,
}

impl Swap {
    pub fn apply(secrets: &[&Secret], origin: &Origin, headers: &mut HeaderMap) -> Result<Self, &'static str> {
        let mut swap = Self::default();
        for &secret in secrets {
            let is_for_origin = secret.origins.iter().any(|pattern| pattern.matches(origin));
            if is_for_origin && !swap.known.contains(secret) {
                swap.known.push(secret.clone());
            }
            for value in headers.values_mut() {
                let text = String::from_utf8_lossy(value.as_bytes());
                if !text.contains(&secret.placeholder) {
                    continue;
                }
                if !is_for_origin {
                    swap.kept_back.push(secret.name.clone());
                    continue;
                }
                if secrets.iter().any(|other| other.name == secret.name && other.value.trim() != secret.value.trim()) {
                    return Err(
                        "holds invokes with different values for one secret; name the invoke in sandbox/http, or set another `mode`",
                    );
                }
                *value = HeaderValue::try_from(text.replace(&secret.placeholder, secret.value.trim())).map_err(
                    |_| "uses a secret whose value cannot go in a header; check the credential for line breaks",
                )?;
                value.set_sensitive(true);
            }
        }
        if !swap.known.is_empty() {
            // An echo could not be found in a compressed body, or in one fetched in slices.
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            headers.remove(header::RANGE);
        }
        Ok(swap)
    }

    /// Masks a response's headers, and gives the masker for its body.
    pub fn mask_head(&self, headers: &mut HeaderMap) -> Result<Masker, HttpError> {
        let mut masker = Masker::default();
        if self.known.is_empty() {
            return Ok(masker);
        }
        let encodings = [header::CONTENT_ENCODING, header::TRANSFER_ENCODING].map(|name| headers.get_all(name));
        if encodings.iter().flatten().any(|encoding| encoding != "identity" && encoding != "chunked") {
            let why = "it compressed its answer unasked, so that could not be checked for secrets";
            return Err(HttpError::Exchange(why.into()));
        }
        for secret in &self.known {
            masker.add(secret.value.trim(), &secret.placeholder);
        }
        // Masking may change the length.
        headers.remove(header::CONTENT_LENGTH);
        let is_echo = |name: &str| self.known.iter().any(|secret| name.contains(&secret.value.trim().to_lowercase()));
        let kept = headers.iter().filter(|(name, _)| !is_echo(name.as_str()));
        *headers = kept
            .filter_map(|(name, value)| {
                Some((name.clone(), HeaderValue::try_from(masker.mask(value.as_bytes())).ok()?))
            })
            .collect();
        Ok(masker)
    }
}
