//! Puts secrets into a request in place of their placeholders, and takes them out of the response.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use http::header::{self, HeaderMap, HeaderValue};
use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::error::HttpError;
use crate::config::Origin;
use crate::grants::{Masker, Secret};

/// All but the characters that RFC 3986 calls unreserved.
const IN_A_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Default)]
pub struct Swap {
    /// What this origin may know, whether or not this request sent it, each with what the guest sees in its place.
    hidden: Vec<(String, String)>,
    /// The secrets whose placeholders were sent as they are, as the origin is not theirs.
    kept_back: Vec<String>,
}

/// The secrets of a request's invokes, and where it goes.
struct Vault<'a> {
    secrets: &'a [&'a Secret],
    origin: &'a Origin,
}

impl Swap {
    pub fn apply(
        secrets: &[&Secret],
        origin: &Origin,
        url: &mut Url,
        headers: &mut HeaderMap,
    ) -> Result<Self, &'static str> {
        let (mut swap, vault) = (Self::default(), Vault { secrets, origin });
        for secret in secrets.iter().filter(|secret| vault.may_send(secret)) {
            swap.hide(secret.value.trim(), &secret.placeholder);
        }
        let escape = |value: &str| utf8_percent_encode(value, IN_A_QUERY).to_string();
        if let Some(query) = swap.fill(url.query().unwrap_or_default().as_bytes(), &vault, escape)? {
            url.set_query(Some(&String::from_utf8_lossy(&query)));
        }
        for (name, value) in headers.iter_mut() {
            let filled = match swap.fill(value.as_bytes(), &vault, str::to_owned)? {
                None if name == header::AUTHORIZATION => swap.fill_basic(value, &vault)?,
                filled => filled,
            };
            if let Some(filled) = filled {
                let unfit = "uses a secret whose value cannot go in a header; check the credential for line breaks";
                *value = HeaderValue::try_from(filled).map_err(|_| unfit)?;
                value.set_sensitive(true);
            }
        }
        if !swap.hidden.is_empty() {
            // An echo could not be found in a compressed body, or in one fetched in slices.
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            headers.remove(header::RANGE);
        }
        Ok(swap)
    }

    pub fn kept_back(&self) -> &[String] {
        &self.kept_back
    }

    /// Masks a response's headers, and gives the masker for its body if that needs one.
    pub fn mask_head(&self, headers: &mut HeaderMap) -> Result<Option<Masker>, HttpError> {
        if self.hidden.is_empty() {
            return Ok(None);
        }
        let encodings = [header::CONTENT_ENCODING, header::TRANSFER_ENCODING].map(|name| headers.get_all(name));
        if encodings.iter().flatten().any(|encoding| encoding != "identity" && encoding != "chunked") {
            let why = "it compressed its answer unasked, so that could not be checked for secrets";
            return Err(HttpError::Exchange(why.into()));
        }
        let mut masker = Masker::default();
        self.hidden.iter().for_each(|(value, shown)| masker.add(value, shown));
        // Masking may change the length.
        headers.remove(header::CONTENT_LENGTH);
        let is_echo = |name: &str| self.hidden.iter().any(|(value, _)| name.contains(&value.to_lowercase()));
        let kept = headers.iter().filter(|(name, _)| !is_echo(name.as_str()));
        *headers = kept
            .filter_map(|(name, value)| {
                Some((name.clone(), HeaderValue::try_from(masker.mask(value.as_bytes())).ok()?))
            })
            .collect();
        Ok(Some(masker))
    }

    pub fn hide(&mut self, value: &str, shown: &str) {
        if !self.hidden.iter().any(|(known, _)| known == value) {
            self.hidden.push((value.into(), shown.into()));
        }
    }

    /// Gives `text` with the secrets in it, each as `spell` writes it, if it has a placeholder to swap.
    fn fill(
        &mut self,
        text: &[u8],
        vault: &Vault<'_>,
        spell: impl Fn(&str) -> String,
    ) -> Result<Option<Vec<u8>>, &'static str> {
        let mut filled = None::<Vec<u8>>;
        for secret in vault.secrets {
            let text = filled.as_deref().unwrap_or(text);
            let places = Vec::from_iter(memmem::find_iter(text, &secret.placeholder));
            if places.is_empty() {
                continue;
            }
            if !vault.may_send(secret) {
                // Another invoke's settings may bind its own value to this origin.
                if vault.sendable(&secret.name).next().is_none() {
                    self.kept_back.push(secret.name.clone());
                }
                continue;
            }
            let (value, mut next, mut done) = (spell(vault.agreed_value(secret)?), Vec::new(), 0);
            for place in places {
                next.extend([&text[done..place], value.as_bytes()].concat());
                done = place + secret.placeholder.len();
            }
            filled = Some([&next, &text[done..]].concat());
        }
        Ok(filled)
    }

    /// Likewise inside the base64 of Basic authentication, whose echo is then hidden too.
    fn fill_basic(&mut self, value: &HeaderValue, vault: &Vault<'_>) -> Result<Option<Vec<u8>>, &'static str> {
        let split = value.to_str().ok().and_then(|value| value.split_once(' '));
        let Some((scheme, encoded)) = split.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic")) else {
            return Ok(None);
        };
        let encoded = encoded.trim().trim_end_matches('=');
        let decoded = BASE64_STANDARD_NO_PAD.decode(encoded).unwrap_or_default();
        Ok(self.fill(&decoded, vault, str::to_owned)?.map(|filled| {
            let filled = BASE64_STANDARD.encode(filled);
            self.hide(&filled, &BASE64_STANDARD.encode(&decoded));
            self.hide(filled.trim_end_matches('='), encoded);
            format!("{scheme} {filled}").into_bytes()
        }))
    }
}

impl Vault<'_> {
    fn may_send(&self, secret: &Secret) -> bool {
        secret.origins.iter().any(|pattern| pattern.matches(self.origin))
    }

    fn sendable(&self, name: &str) -> impl Iterator<Item = &&Secret> {
        self.secrets.iter().filter(move |secret| secret.name == name && self.may_send(secret))
    }

    fn agreed_value<'a>(&self, secret: &'a Secret) -> Result<&'a str, &'static str> {
        let value = secret.value.trim();
        if self.sendable(&secret.name).any(|other| other.value.trim() != value) {
            return Err(
                "holds invokes with different values for one secret; name the invoke in sandbox/http, or set another `mode`",
            );
        }
        Ok(value)
    }
}
