//! The mock of an HTTP exchange.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Response, StatusCode};
use serde_json::{Map, Value};
use url::{Position, Url};

use super::keys;
use crate::agent::pattern;
use crate::http::{HttpError, Sent};
use crate::protocol::{Json, Object};

const REQUEST_KEYS: [&str; 9] =
    ["method", "url", "path", "headers", "authorized", "body", "json", "body_hex", "body_size"];
const RESPONSE_KEYS: [&str; 6] = ["status", "headers", "body", "json", "body_hex", "body_size"];
/// The `response` of a server that stays silent.
pub const NEVER: &str = "never";
/// Anna's largest file.
const MAX_FILLER_BYTES: usize = 256 << 20;

pub struct WebMock {
    /// Each of [`REQUEST_KEYS`] that it states.
    request: Map<String, Value>,
    /// `None` where it may be any.
    url: Option<Url>,
    response: Result<Response<Bytes>, HttpError>,
}

impl WebMock {
    pub(super) fn parse(step: &Json) -> Result<Self> {
        let step = keys::object_with(step, "an HTTP mock", &["http", "response"])?;
        let request = keys::object_with(step.get("http").unwrap_or(&Json::NULL), "`http`", &REQUEST_KEYS)?;
        let Value::Object(mut request) = keys::expected(&request.into())? else { bail!("`http` cannot be read") };
        ensure!(request.contains_key("url") || request.contains_key("path"), "`http` needs a `url`, or a `path`");
        let url =
            request.get("url").and_then(Value::as_str).filter(|url| *url != pattern::ANY).map(parse_url).transpose()?;
        request.extend(url.as_ref().map(|url| ("url".into(), url[..Position::AfterQuery].into())));
        if let Some(Value::String(method)) = request.get_mut("method").filter(|method| *method != pattern::ANY) {
            method.make_ascii_uppercase();
        }
        if let Some(headers) = request.get_mut("headers") {
            let given = headers.as_object().context("`headers` must be an object")?.iter();
            let lowered = given.map(|(name, value)| (name.to_ascii_lowercase(), value.clone()));
            *headers = lowered.chain([(pattern::MORE.into(), true.into())]).collect();
        }
        let response = match step.get("response") {
            None => Err(HttpError::Exchange("it hung up, as its mock has no `response`".into())),
            Some(given) if given.decode::<String>().is_some_and(|word| word == NEVER) => Err(HttpError::TimedOut),
            Some(given) => Ok(response(given)?),
        };
        Ok(Self { request, url, response })
    }

    pub(super) fn is_for_origin(&self, url: &Url) -> bool {
        self.url.as_ref().is_none_or(|own| own.origin() == url.origin())
    }

    pub(super) fn is_for_name(&self, name: &str) -> bool {
        self.url.as_ref().is_none_or(|own| own.host_str().is_some_and(|host| host.eq_ignore_ascii_case(name)))
    }

    /// What it states of the request, and what that would have to be. `None` if it fits.
    pub(super) fn mismatch(&self, sent: &Sent, body: &[u8]) -> Option<(Value, Value)> {
        let actual = self.request.keys().map(|key| (key, part(key, sent, body))).collect();
        let expected = Value::Object(self.request.clone());
        (!pattern::fits(&expected, &actual)).then(|| (expected.clone(), pattern::mended(&expected, &actual)))
    }

    pub(super) fn answer(&self) -> Result<Response<Bytes>, HttpError> {
        self.response.clone()
    }

    pub(super) fn title(&self) -> String {
        let shown = |key| self.request.get(key).map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into));
        Vec::from_iter(["method", "url", "path"].into_iter().filter_map(shown)).join(" ")
    }
}

fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.context(r#"`url` must be a whole URL, such as "https://api.example.com/items?page=2""#)
}

fn part(key: &str, Sent { method, url, headers }: &Sent, body: &[u8]) -> Value {
    match key {
        "method" => method.as_str().into(),
        "url" => url[..Position::AfterQuery].into(),
        "path" => url[Position::BeforePath..Position::AfterQuery].into(),
        "headers" => {
            headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()))).collect()
        }
        "authorized" => headers.contains_key(header::AUTHORIZATION).into(),
        "json" if let Ok(json) = serde_json::from_slice(body) => json,
        "body_hex" => hex::encode(body).into(),
        "body_size" => body.len().into(),
        _ => String::from_utf8_lossy(body).into(),
    }
}

fn response(given: &Json) -> Result<Response<Bytes>> {
    let given = keys::object_with(given, "`response`", &RESPONSE_KEYS)?;
    let status = given.get("status").map_or(Some(200), Json::decode).filter(|status| (200..600).contains(status));
    let status = status.and_then(|status| StatusCode::from_u16(status).ok());
    let mut response = Response::new(body(&given)?);
    *response.status_mut() = status.context("`status` must be a number from 200 to 599")?;
    let mut headers = given.get("headers").map_or(Some(HeaderMap::new()), headers).context(
        r#"`headers` must give each name a text on one line, or a list of them, as in {"content-type": "text/html"}"#,
    )?;
    if given.get("json").is_some() {
        headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
    }
    if headers.get(header::CONTENT_ENCODING).is_some_and(|it| it == "gzip")
        && given.get("json").or(given.get("body")).is_some()
    {
        let mut packed = Vec::new();
        GzEncoder::new(&response.body()[..], Compression::fast()).read_to_end(&mut packed)?;
        *response.body_mut() = packed.into();
    }
    // With no body, a stated length is that of a HEAD request's.
    if !response.body().is_empty() || !headers.contains_key(header::CONTENT_LENGTH) {
        headers.insert(header::CONTENT_LENGTH, response.body().len().into());
    }
    *response.headers_mut() = headers;
    Ok(response)
}

fn body(given: &Object) -> Result<Bytes> {
    Ok(match ["body", "json", "body_hex", "body_size"].map(|key| given.get(key)) {
        [None, None, None, None] => Bytes::new(),
        [Some(text), None, None, None] => {
            text.decode::<String>().context("`body` must be a text; for JSON, use `json`")?.into()
        }
        [None, Some(json), None, None] => json.without_spacing().to_bytes(),
        [None, None, Some(digits), None] => {
            let bytes = digits.decode::<String>().and_then(|digits| hex::decode(digits).ok());
            bytes.context("`body_hex` must be pairs of hex digits")?.into()
        }
        [None, None, None, Some(size)] => {
            let size = size.decode().filter(|size| *size <= MAX_FILLER_BYTES);
            vec![b'a'; size.with_context(|| format!("`body_size` must be a whole number up to {MAX_FILLER_BYTES}"))?]
                .into()
        }
        _ => bail!("keep only one of `body`, `json`, `body_hex` and `body_size`"),
    })
}

fn headers(given: &Json) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, values) in given.decode::<Map<String, Value>>()? {
        for value in values.as_array().map_or(std::slice::from_ref(&values), Vec::as_slice) {
            let text = value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))?;
            headers
                .try_append(HeaderName::try_from(&name).ok()?, HeaderValue::try_from(text.into_bytes()).ok()?)
                .ok()?;
        }
    }
    Some(headers)
}
