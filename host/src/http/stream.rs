//! `executa_http_v1`: one request as a stream of bytes each way. docs/porting.md gives the format.

use std::mem;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures::stream;
use http::header::{self, HeaderName, HeaderValue};
use http::{Method, Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Body as _, Frame};
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;
use tokio_util::task::AbortOnDropHandle;

use super::access::{Access, Outgoing};
use super::error::{Body, HttpError};
use super::exchange::Timeouts;

const MAX_HEAD_BYTES: usize = 64 << 10;
/// The one wait that a guest cannot time itself, as it sees no connection.
const CONNECT_TIMEOUT: &[u8] = b":connect-timeout-ms:";
const MAX_HEADERS: usize = 1000;
/// The most that one write takes.
const CHUNK_BYTES: usize = 64 << 10;

/// Dropping it cancels the request.
pub struct Stream {
    /// `None` once the body is finished, or if there is none.
    upload: Option<BodyWriter>,
    unread: Bytes,
    response: Stage,
}

struct BodyWriter {
    chunks: PollSender<Bytes>,
    /// Tells a finished body from one that was given up.
    is_whole: Arc<OnceLock<()>>,
}

enum Stage {
    Awaited(AbortOnDropHandle<Result<Response<Body>, HttpError>>),
    Arriving(Body),
    Complete,
    Failed(HttpError),
}

impl BodyWriter {
    fn new() -> (Self, Body) {
        let (sender, mut receiver) = mpsc::channel(1);
        let is_whole = Arc::<OnceLock<()>>::default();
        let was_finished = is_whole.clone();
        let frames = stream::poll_fn(move |context| {
            receiver.poll_recv(context).map(|chunk| match chunk {
                Some(chunk) => Some(Ok(Frame::data(chunk))),
                None => was_finished.get().is_none().then_some(Err(HttpError::Cancelled)),
            })
        });
        (Self { chunks: PollSender::new(sender), is_whole }, StreamBody::new(frames).boxed_unsync())
    }
}

impl Stream {
    pub fn open(access: &Arc<Access>, head: &[u8], has_body: bool) -> Self {
        let (upload, body) = has_body.then(BodyWriter::new).unzip();
        let response = match parse(access, head, body.unwrap_or_default()) {
            Ok(outgoing) => {
                let access = access.clone();
                Stage::Awaited(AbortOnDropHandle::new(tokio::spawn(async move { access.send(outgoing).await })))
            }
            Err(why) => Stage::Failed(access.logged_refusal(&why)),
        };
        Self { upload, unread: Bytes::new(), response }
    }

    pub fn poll_writable(&mut self, context: &mut Context<'_>) -> Poll<()> {
        self.upload.as_mut().map_or(Poll::Ready(()), |upload| upload.chunks.poll_reserve(context).map(drop))
    }

    /// Gives how much it took, or `None` if the request takes no more.
    pub fn poll_write(&mut self, context: &mut Context<'_>, bytes: &[u8]) -> Poll<Option<usize>> {
        let Some(BodyWriter { chunks, .. }) = &mut self.upload else {
            return Poll::Ready(None);
        };
        let chunk @ [_, ..] = &bytes[..bytes.len().min(CHUNK_BYTES)] else {
            return Poll::Ready(Some(0));
        };
        let sent = ready!(chunks.poll_reserve(context)).and_then(|()| chunks.send_item(Bytes::copy_from_slice(chunk)));
        Poll::Ready(sent.ok().map(|()| chunk.len()))
    }

    pub fn finish(&mut self) {
        if let Some(upload) = self.upload.take() {
            upload.is_whole.get_or_init(|| ());
        }
    }

    pub fn poll_readable(&mut self, context: &mut Context<'_>) -> Poll<()> {
        while self.unread.is_empty() {
            let next = match &mut self.response {
                Stage::Complete | Stage::Failed(_) => break,
                Stage::Awaited(task) => {
                    ready!(Pin::new(task).poll(context)).unwrap_or(Err(HttpError::Cancelled)).map(|response| {
                        let (head, body) = response.into_parts();
                        self.unread = write_head(&head);
                        Stage::Arriving(body)
                    })
                }
                Stage::Arriving(body) => match ready!(Pin::new(&mut *body).poll_frame(context)) {
                    None => Ok(Stage::Complete),
                    Some(frame) => frame.map(|frame| {
                        self.unread = frame.into_data().unwrap_or_default();
                        Stage::Arriving(mem::take(body))
                    }),
                },
            };
            self.response = next.unwrap_or_else(Stage::Failed);
        }
        Poll::Ready(())
    }

    /// Up to `limit` bytes of the response, and none at its end.
    pub fn poll_read(&mut self, context: &mut Context<'_>, limit: usize) -> Poll<Result<Bytes, &HttpError>> {
        ready!(self.poll_readable(context));
        let piece = self.unread.split_to(limit.min(self.unread.len()));
        Poll::Ready(self.error().map_or(Ok(piece), Err))
    }

    pub fn error(&self) -> Option<&HttpError> {
        if let Stage::Failed(error) = &self.response { Some(error) } else { None }
    }
}

/// The error completes "module NAME …".
fn parse(access: &Access, head: &[u8], body: Body) -> Result<Outgoing, String> {
    let too_large = || format!("may send at most {MAX_HEADERS} headers, in {} KiB", MAX_HEAD_BYTES >> 10);
    let head = (head.len() <= MAX_HEAD_BYTES).then_some(head).ok_or_else(too_large)?;
    let mut lines = head.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let mut words = lines.next().and_then(|line| str::from_utf8(line).ok()).unwrap_or_default().splitn(3, ' ');
    let verb = words.next().and_then(|verb| verb.parse::<Method>().ok());
    let (verb, url) = verb.zip(words.next()).ok_or("began a request with no method and URL")?;
    let mut request = Request::new(body);
    *request.method_mut() = verb;
    let mut timeouts = Timeouts::default();
    for (count, line) in lines.filter(|line| !line.is_empty()).enumerate() {
        if let Some(millis) = line.strip_prefix(CONNECT_TIMEOUT) {
            let millis = str::from_utf8(millis).ok().and_then(|millis| millis.trim().parse().ok());
            timeouts.connect = Some(Duration::from_millis(millis.ok_or("gave a timeout that is not a number")?));
            continue;
        }
        let field = memchr::memchr(b':', line).and_then(|colon| {
            HeaderName::try_from(&line[..colon]).ok().zip(HeaderValue::try_from(line[colon + 1..].trim_ascii()).ok())
        });
        let (name, value) = field.ok_or("sent a header with an illegal character")?;
        (count < MAX_HEADERS).then(|| request.headers_mut().append(name, value)).ok_or_else(too_large)?;
    }
    Ok(Outgoing { timeouts, ..Outgoing::streamed(access.permits(words.next()), url.into(), request) })
}

fn write_head(head: &http::response::Parts) -> Bytes {
    let given = head.extensions.get::<hyper::ext::ReasonPhrase>().map(|reason| reason.as_bytes());
    let reason = given.unwrap_or(head.status.canonical_reason().unwrap_or_default().as_bytes());
    let version = format!("{:?}", head.version);
    let mut parts = Vec::with_capacity(4 * head.headers.len() + 7);
    parts.extend([version.as_bytes(), b" ", head.status.as_str().as_bytes(), b" ", reason, b"\r\n"]);
    // Beside chunks, a length means nothing.
    let is_chunked = head.headers.contains_key(header::TRANSFER_ENCODING);
    let is_framing =
        |name: &HeaderName| name == header::TRANSFER_ENCODING || (is_chunked && name == header::CONTENT_LENGTH);
    for (name, value) in head.headers.iter().filter(|(name, _)| !is_framing(name)) {
        parts.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"]);
    }
    parts.push(b"\r\n");
    parts.concat().into()
}
