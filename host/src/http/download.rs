//! The host's own conditional GET, for `update` and for what an author's commands fetch.

use std::time::Duration;

use http::header::{self, HeaderMap};
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::timeout;
use url::Url;

use super::dial::Dialer;
use super::error::{Body, HttpError, limited};
use super::exchange::{Channel, Hold, Timeouts};
use super::lookups::Lookups;
use super::traffic::Traffic;
use crate::config::Origin;
use crate::grants::Route;

/// Release hosts answer with a redirect. The signature, not the address, vouches for the file.
const MAX_REDIRECTS: usize = 5;
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const TOTAL_LIMIT: Duration = Duration::from_secs(15 * 60);

/// The request headers that ask "only if it has changed".
#[derive(Default)]
pub struct Validators(HeaderMap);

pub enum Download {
    Unchanged,
    Fetched(Vec<u8>, Validators),
}

#[derive(Clone, Copy, PartialEq)]
enum PlainHttp {
    OnLoopback,
    Anywhere,
}

pub async fn download(url: &Url, known: &Validators, limit: usize) -> Result<Download, HttpError> {
    get(url, known, limit, PlainHttp::OnLoopback).await
}

/// For a file whose digest the caller knows and checks, which may therefore come from a mirror that has no TLS.
pub async fn download_pinned(url: &Url, limit: usize) -> Result<Vec<u8>, HttpError> {
    get(url, &Validators::default(), limit, PlainHttp::Anywhere).await?.unconditional()
}

impl Download {
    /// Of a request that had no validators.
    pub fn unconditional(self) -> Result<Vec<u8>, HttpError> {
        match self {
            Self::Fetched(bytes, _) => Ok(bytes),
            Self::Unchanged => Err(HttpError::Exchange("it answered 304 unasked".into())),
        }
    }
}

async fn get(url: &Url, known: &Validators, limit: usize, plain: PlainHttp) -> Result<Download, HttpError> {
    let work = async {
        let (response, _hold) = follow_redirects(url.clone(), known, plain).await?;
        match response.status() {
            StatusCode::NOT_MODIFIED => Ok(Download::Unchanged),
            StatusCode::OK => read(response, limit).await,
            status => Err(HttpError::Exchange(format!("it answered {status}"))),
        }
    };
    timeout(TOTAL_LIMIT, work).await.map_err(|_| HttpError::TimedOut)?
}

async fn follow_redirects(
    mut url: Url,
    known: &Validators,
    plain: PlainHttp,
) -> Result<(Response<Incoming>, Hold), HttpError> {
    let mut is_local = true;
    for _ in 0..=MAX_REDIRECTS {
        let origin = Origin::of(&url).map_err(|why| HttpError::Refused(format!("the URL cannot be used: {why}")))?;
        is_local &= origin.is_loopback();
        if !origin.is_tls && !is_local && plain == PlainHttp::OnLoopback {
            return Err(HttpError::Refused("it redirects to plain HTTP".into()));
        }
        let mut request = Request::new(Body::default());
        *request.headers_mut() = known.0.clone();
        // Polls are far apart, so no connection is kept.
        let channel = Channel::new(Dialer::new(Route::for_update(origin), Lookups::default())?, 0);
        let timeouts = Timeouts { first_byte: Some(SILENCE_LIMIT), ..Timeouts::default() };
        let (response, hold) = channel.send(&url, request, timeouts, &Traffic::new(Vec::new())).await?;
        let location = response.headers().get(header::LOCATION).and_then(|value| url.join(value.to_str().ok()?).ok());
        match location {
            Some(next) if response.status().is_redirection() => url = next,
            _ => return Ok((response, hold)),
        }
    }
    Err(HttpError::Exchange("it redirects too often".into()))
}

async fn read(response: Response<Incoming>, limit: usize) -> Result<Download, HttpError> {
    let (head, body) = response.into_parts();
    if hyper::body::Body::size_hint(&body).lower() > limit as u64 {
        return Err(HttpError::TooLarge(limit));
    }
    let mut body = limited(body.map_err(|error| HttpError::from_chain(&error)).boxed_unsync(), limit);
    let mut bytes = Vec::new();
    while let Some(frame) = timeout(SILENCE_LIMIT, body.frame()).await.map_err(|_| HttpError::TimedOut)? {
        bytes.extend_from_slice(&frame?.into_data().unwrap_or_default());
    }
    let pairs = [(header::ETAG, header::IF_NONE_MATCH), (header::LAST_MODIFIED, header::IF_MODIFIED_SINCE)];
    let validators = pairs.into_iter().filter_map(|(given, asked)| Some((asked, head.headers.get(given)?.clone())));
    Ok(Download::Fetched(bytes, Validators(validators.collect())))
}
