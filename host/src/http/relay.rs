//! Carries a response's body to its reader: masked, and without trailers.
//!
//! Unless all of it has come already, it has a task of its own, so that the request ends with its invokes also while
//! nobody reads.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{FutureExt, future, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Body as _, Frame, Incoming};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::error::{Body, HttpError, whole};
use super::exchange::Hold;
use super::traffic::Traffic;
use crate::grants::{MaskStream, Masker};

pub struct Relay {
    pub hold: Hold,
    pub traffic: Arc<Traffic>,
    pub masker: Option<Masker>,
    pub between_bytes: Option<Duration>,
    pub turn: Option<OwnedSemaphorePermit>,
}

struct Source {
    body: Incoming,
    mask: MaskStream,
    relay: Relay,
}

struct Piece {
    data: Bytes,
    is_last: bool,
}

impl Relay {
    /// Dropping the result cancels the request.
    pub fn start(self, body: Incoming) -> Body {
        let mut source = Source { body, mask: MaskStream::default(), relay: self };
        match source.next().now_or_never() {
            Some(Ok(Piece { data, is_last: true })) => whole(data),
            first => source.stream(first),
        }
    }
}

impl Source {
    fn stream(self, first: Option<Result<Piece, HttpError>>) -> Body {
        let (sender, receiver) = mpsc::channel(1);
        let traffic = self.relay.traffic.clone();
        let mut carrying = Box::pin(async move { traffic.during_invokes(self.carry(first, sender)).await });
        // What came with the head is then there with it, and a small body in chunks needs no task either.
        let task = match carrying.as_mut().now_or_never() {
            Some(outcome) => future::ok(outcome).left_future(),
            None => AbortOnDropHandle::new(tokio::spawn(carrying)).right_future(),
        };
        let frames = stream::try_unfold((receiver, task), async |(mut receiver, task)| match receiver.recv().await {
            Some(data) => Ok(Some((Frame::data(data), (receiver, task)))),
            None => task.await.unwrap_or(Err(HttpError::Cancelled)).map(|()| None),
        });
        StreamBody::new(frames).boxed_unsync()
    }

    async fn carry(
        mut self,
        mut first: Option<Result<Piece, HttpError>>,
        reader: mpsc::Sender<Bytes>,
    ) -> Result<(), HttpError> {
        loop {
            let Piece { data, is_last } = match first.take() {
                Some(piece) => piece?,
                None => self.next().await?,
            };
            if !data.is_empty() {
                reader.send(data).await.map_err(|_| HttpError::Cancelled)?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    async fn next(&mut self) -> Result<Piece, HttpError> {
        let Self { body, mask, relay } = self;
        let frame = match body.is_end_stream() {
            true => None,
            false => relay.traffic.unless_silent(relay.between_bytes, body.frame()).await?,
        };
        let frame = frame.transpose().map_err(|error| HttpError::from_chain(&error))?;
        relay.traffic.note();
        // A reader that knows the length may let go before the end is seen here.
        let is_last = frame.is_none() || body.is_end_stream();
        if is_last {
            relay.turn = None;
            relay.hold.complete();
        }
        let mut data = frame.and_then(|frame| frame.into_data().ok()).unwrap_or_default();
        if let Some(masker) = &relay.masker {
            let mut masked = mask.feed(masker, &data);
            if is_last {
                masked.extend(mask.finish(masker));
            }
            data = masked.into();
        }
        Ok(Piece { data, is_last })
    }
}
