//! The stream that the client library drives.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use hyper_util::client::legacy::connect::{Connected, Connection};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use super::line::Line;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub struct Socket {
    transport: Box<dyn Transport>,
    speech: Speech,
    line: Arc<Line>,
    closed: Pin<Box<WaitForCancellationFutureOwned>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speech {
    Http1,
    /// With whole URLs, for a proxy to forward.
    Http1ToProxy,
    Http2,
}

impl Socket {
    pub fn new(transport: Box<dyn Transport>, speech: Speech, closed: CancellationToken) -> Self {
        let line = Line::new(speech == Speech::Http2, closed);
        Self { transport, speech, closed: Box::pin(line.closed()), line }
    }

    fn unless_cut<T>(&mut self, context: &mut Context<'_>, outcome: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        let is_cut = self.line.is_closed() || (outcome.is_pending() && self.closed.as_mut().poll(context).is_ready());
        if is_cut { Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into())) } else { outcome }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let outcome = Pin::new(&mut self.transport).poll_read(context, buffer).map(|outcome| match outcome {
            // Many servers end TLS with no `close_notify`. A length or chunks still show a body that is cut short.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(()),
            outcome => outcome.inspect(|()| self.line.note_traffic()),
        });
        self.unless_cut(context, outcome)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let outcome = Pin::new(&mut self.transport).poll_write(context, bytes);
        self.line.set_blocked(outcome.is_pending());
        if outcome.is_ready() {
            self.line.note_traffic();
        }
        self.unless_cut(context, outcome)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let outcome = Pin::new(&mut self.transport).poll_flush(context);
        self.line.set_blocked(outcome.is_pending());
        self.unless_cut(context, outcome)
    }

    /// Says goodbye if that can be done at once.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let _ = Pin::new(&mut self.transport).poll_shutdown(context);
        Poll::Ready(Ok(()))
    }
}

impl Connection for Socket {
    fn connected(&self) -> Connected {
        let connected = Connected::new().extra(self.line.clone()).proxy(self.speech == Speech::Http1ToProxy);
        if self.speech == Speech::Http2 { connected.negotiated_h2() } else { connected }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.line.close();
    }
}
