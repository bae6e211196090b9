//! The host's own conditional GET, for `update`.

use std::time::Duration;

use http::header::{self, HeaderMap, HeaderValue};
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::timeout;
use url::Url;

use super::lookups::Lookups;
use super::{Body, HttpError, connector};
use crate::config::Origin;

/// Release hosts answer with a redirect. The signature, not the address, vouches for the file.
const MAX_REDIRECTS: usize = 5;
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const TOTAL_LIMIT: Duration = Duration::from_secs(15 * 60);
const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// The request headers that ask "only if it has changed".
#[derive(Default)]
pub struct Validators(HeaderMap);

pub enum Download {
    Unchanged,
    Fetched(Vec<u8>, Validators),
}

pub async fn download(url: &Url, known: &Validators, limit: usize) -> Result<Download, HttpError> {
    let work = async {
        let response = follow_redirects(url.clone(), known).await?;
        match response.status() {
            StatusCode::NOT_MODIFIED => Ok(Download::Unchanged),
            StatusCode::OK => read(response, limit).await,
            status => Err(HttpError::Exchange(format!("it answered {status}"))),
        }
    };
    timeout(TOTAL_LIMIT, work).await.map_err(|_| HttpError::TimedOut)?
}

async fn follow_redirects(mut url: Url, known: &Validators) -> Result<Response<Incoming>, HttpError> {
    let mut is_local = true;
    for _ in 0..=MAX_REDIRECTS {
        let origin = Origin::of(&url).map_err(|why| HttpError::Refused(format!("the URL cannot be used: {why}")))?;
        is_local &= origin.is_loopback();
        if !origin.is_tls && !is_local {
            return Err(HttpError::Refused("it redirects to plain HTTP".into()));
        }
        let mut request = Request::new(Body::default());
        *request.headers_mut() = known.0.clone();
        request.headers_mut().insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        let stream = connector::connect(&origin, &Lookups::default().resolve(&origin).await?).await?;
        let exchange = connector::exchange(stream, &origin, &url, request, std::future::pending());
        let response = timeout(SILENCE_LIMIT, exchange).await.map_err(|_| HttpError::TimedOut)??;
        let location = response.headers().get(header::LOCATION).and_then(|value| url.join(value.to_str().ok()?).ok());
        match location {
            Some(next) if response.status().is_redirection() => url = next,
            _ => return Ok(response),
        }
    }
    Err(HttpError::Exchange("it redirects too often".into()))
}

async fn read(response: Response<Incoming>, limit: usize) -> Result<Download, HttpError> {
    let (head, body) = response.into_parts();
    if hyper::body::Body::size_hint(&body).lower() > limit as u64 {
        return Err(HttpError::TooLarge(limit));
    }
    let mut body = connector::limited(body.map_err(HttpError::from).boxed_unsync(), limit);
    let mut bytes = Vec::new();
    while let Some(frame) = timeout(SILENCE_LIMIT, body.frame()).await.map_err(|_| HttpError::TimedOut)? {
        bytes.extend_from_slice(&frame?.into_data().unwrap_or_default());
    }
    let pairs = [(header::ETAG, header::IF_NONE_MATCH), (header::LAST_MODIFIED, header::IF_MODIFIED_SINCE)];
    let validators = pairs.into_iter().filter_map(|(given, asked)| Some((asked, head.headers.get(given)?.clone())));
    Ok(Download::Fetched(bytes, Validators(validators.collect())))
}
