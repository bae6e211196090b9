//! Puts a stand-in for each credential, the same wherever it stands, so that the case still replays.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderMap;
use url::Url;

use crate::agent::invoke::Invoke;
use crate::grants::Masker;
use crate::http::Sent;
use crate::log::MIN_PART_BYTES;
use crate::protocol::{Json, Object};

const TOKEN_STAND_IN: &str = "recorded-access-token";

/// Of a number's stand-in. Every integer type holds as many.
const MAX_DIGITS: usize = 9;

#[derive(Default)]
pub(super) struct Disguise(Masker);

impl Disguise {
    /// Also gives the case's `credentials`.
    pub(super) fn of(invoke: &Invoke) -> (Self, Object) {
        let (mut disguise, mut credentials) = (Self::default(), invoke.credentials.clone());
        disguise.add(&invoke.id, Invoke::CASE_ID);
        credentials.retain(|name, value| {
            if let Some(real) = value.decode::<String>().filter(|real| !real.trim().is_empty()) {
                let stand_in = stand_in(name, &real);
                disguise.add(&real, &stand_in);
                *value = stand_in.as_str().into();
            }
            true
        });
        (disguise, credentials)
    }

    pub(super) fn add_token(&mut self, reply: &Object) {
        let token = reply.get("result").and_then(|result| result.to_object()?.decode::<String>("access_token"));
        token.inspect(|token| self.add(token, TOKEN_STAND_IN));
    }

    /// For a server that echoes Basic authentication.
    pub(super) fn add_login(&mut self, headers: &HeaderMap) {
        if let Some(login) = Sent::basic_login(headers)
            && let Ok(decoded) = BASE64_STANDARD.decode(login)
        {
            self.add(login, &BASE64_STANDARD.encode(self.bytes(&decoded)));
        }
    }

    pub(super) fn bytes(&self, bytes: &[u8]) -> Vec<u8> {
        self.0.mask(bytes)
    }

    pub(super) fn json(&self, json: &Json) -> Json {
        json.map_scalars(|text| {
            Some(String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()).filter(|it| it != text)
        })
    }

    /// As in the log, each line of a key file is secret on its own.
    fn add(&mut self, real: &str, stand_in: &str) {
        let lines = real.lines().map(str::trim).filter(|line| line.len() < real.len());
        for part in [real].into_iter().chain(lines).filter(|part| part.len() >= MIN_PART_BYTES) {
            self.0.add(part, stand_in);
        }
    }
}

/// A tool may parse its credential, so a number stays a number, and a URL with a path keeps its origin.
fn stand_in(name: &str, real: &str) -> String {
    // Of these characters, every encoding leaves each as it is.
    let word = format!("recorded-{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
    let shaped = match Url::parse(real).map(|url| url.origin()) {
        Ok(origin) if origin.is_tuple() && real.starts_with("http") => {
            format!("{}/{word}", origin.ascii_serialization())
        }
        _ if real.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("1{:0>MAX_DIGITS$}", crc32fast::hash(name.as_bytes()))[..MAX_DIGITS].to_owned()
        }
        _ => return word,
    };
    if shaped.contains(real) { word } else { shaped }
}
