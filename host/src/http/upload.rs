//! A request's body on its way out.

use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, stream};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Frame, SizeHint};

use super::error::{Body, HttpError};
use super::traffic::Traffic;

/// Each piece that goes out is a sign of life.
const PIECE_BYTES: usize = 32 << 10;
/// A guest may want the response's head before it writes, so its first bytes are awaited no longer than this.
const PROBE_LIMIT: Duration = Duration::from_millis(200);

/// Finds out whether a body of unknown length is empty. Many servers cannot take one that is a single empty chunk.
pub async fn probe(mut body: Body) -> Body {
    match tokio::time::timeout(PROBE_LIMIT, body.frame()).await {
        Ok(None) => Body::default(),
        Ok(Some(first)) => BodyExt::boxed_unsync(StreamBody::new(stream::iter([first]).chain(BodyStream::new(body)))),
        Err(_) => body,
    }
}

pub struct Upload {
    body: Body,
    rest: Bytes,
    traffic: Arc<Traffic>,
    _under_way: Arc<()>,
}

/// Tells when the client library has let go of an upload.
pub struct Progress(Weak<()>);

impl Upload {
    pub fn new(body: Body, traffic: Arc<Traffic>) -> (Self, Progress) {
        let under_way = Arc::new(());
        let progress = Progress(Arc::downgrade(&under_way));
        (Self { body, rest: Bytes::new(), traffic, _under_way: under_way }, progress)
    }
}

impl Progress {
    pub fn is_over(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl hyper::body::Body for Upload {
    type Data = Bytes;
    type Error = HttpError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, HttpError>>> {
        while self.rest.is_empty() {
            let Some(frame) = ready!(Pin::new(&mut self.body).poll_frame(context)?) else {
                return Poll::Ready(None);
            };
            // Trailers are left out.
            self.rest = frame.into_data().unwrap_or_default();
        }
        // An upload can outlast its response.
        if self.traffic.have_invokes_ended() {
            return Poll::Ready(Some(Err(HttpError::InvokeEnded)));
        }
        self.traffic.note();
        let length = self.rest.len().min(PIECE_BYTES);
        Poll::Ready(Some(Ok(Frame::data(self.rest.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body
            .size_hint()
            .exact()
            .map(|bytes| SizeHint::with_exact(bytes + self.rest.len() as u64))
            .unwrap_or_default()
    }
}
