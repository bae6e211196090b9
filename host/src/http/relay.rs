//! Carries a response's body to its reader: masked, and without trailers.
//!
//! Unless all of it has come already, it has a task of its own, so that the request ends with its invokes also while
//! nobody reads.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{FutureExt, future, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::error::{Body, HttpError};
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

impl Relay {
    /// Dropping the result cancels the request.
    pub fn start(mut self, body: Incoming) -> Body {
        if hyper::body::Body::is_end_stream(&body) {
            self.finish();
            return Body::default();
        }
        let (sender, receiver) = mpsc::channel(1);
        let traffic = self.traffic.clone();
        let mut carrying = Box::pin(async move { traffic.during_invokes(self.carry(body, sender)).await });
        // What came with the head is then there with it, and a small body needs no task.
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

    async fn carry(mut self, mut body: Incoming, reader: mpsc::Sender<Bytes>) -> Result<(), HttpError> {
        let mut mask = MaskStream::default();
        let pass_on = async |data: Bytes| {
            if data.is_empty() { Ok(()) } else { reader.send(data).await.map_err(|_| HttpError::Cancelled) }
        };
        while let Some(frame) = self.traffic.unless_silent(self.between_bytes, body.frame()).await? {
            self.traffic.note();
            let data = frame.map_err(|error| HttpError::from_chain(&error))?.into_data().unwrap_or_default();
            // A reader that knows the length may let go before the end is seen here.
            if hyper::body::Body::is_end_stream(&body) {
                self.finish();
            }
            pass_on(match &self.masker {
                Some(masker) => mask.feed(masker, &data).into(),
                None => data,
            })
            .await?;
        }
        self.finish();
        pass_on(self.masker.as_ref().map(|masker| mask.finish(masker).into()).unwrap_or_default()).await
    }

    fn finish(&mut self) {
        self.turn = None;
        self.hold.complete();
    }
}
