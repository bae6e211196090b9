//! The loop that moves bytes and events in and out of a session.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Sleep;

use super::event::Event;
use super::session::Session;
use crate::protocol::LineSplitter;

const READ_BYTES: usize = 64 << 10;
/// Events handled before the streams get a turn.
const EVENTS_PER_TURN: usize = 64;
/// With this much that Anna has not read, the guests are made to wait...
const PAUSE_GUESTS_AT_BYTES: usize = 16 << 20;
/// ...and with this much, Anna is. It comes later, as Anna may not read until it has written.
const PAUSE_INPUT_AT_BYTES: usize = 64 << 20;

pub struct Pump<Input, Output> {
    session: Session,
    events: UnboundedReceiver<Event>,
    input: Input,
    output: Output,
    buffer: Vec<u8>,
    splitter: LineSplitter,
    timer: Pin<Box<Sleep>>,
    needs_flush: bool,
    is_output_closed: bool,
}

impl<Input: AsyncRead + Unpin, Output: AsyncWrite + Unpin> Pump<Input, Output> {
    pub fn new(session: Session, events: UnboundedReceiver<Event>, input: Input, output: Output) -> Self {
        Self {
            session,
            events,
            input,
            output,
            buffer: vec![0; READ_BYTES],
            splitter: LineSplitter::default(),
            timer: Box::pin(tokio::time::sleep(Duration::ZERO)),
            needs_flush: false,
            is_output_closed: false,
        }
    }

    pub fn is_output_closed(&self) -> bool {
        self.is_output_closed
    }

    pub fn terminate(&mut self) {
        self.session.terminate(Instant::now());
    }

    /// Ready when the session has finished, and once before that if the output closes.
    pub fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        loop {
            // Each gets a turn in every round, so that none can starve another.
            let mut is_busy = self.handle_events(context);
            let backlog = self.session.output_bytes();
            let flushed = self.write(context);
            if let Poll::Ready(Err(error)) = flushed {
                tracing::warn!("stdout is closed ({error}), so the host is stopping");
                self.is_output_closed = true;
                return Poll::Ready(());
            }
            if flushed.is_ready() && self.session.is_finished() {
                return Poll::Ready(());
            }
            // The sources that were paused have registered no wake-up.
            is_busy |= backlog >= PAUSE_GUESTS_AT_BYTES && self.session.output_bytes() < backlog;
            // These come after the write, so that no answer waits for them.
            is_busy |= self.read(context) | self.ring(context);
            if !is_busy {
                return Poll::Pending;
            }
        }
    }

    fn are_guests_paused(&self) -> bool {
        self.session.output_bytes() >= PAUSE_GUESTS_AT_BYTES
    }

    fn handle_events(&mut self, context: &mut Context<'_>) -> bool {
        for _ in 0..EVENTS_PER_TURN {
            if self.are_guests_paused() {
                tracing::debug!("Anna is not reading, so the guests wait");
                return false;
            }
            let Poll::Ready(Some(event)) = self.events.poll_recv(context) else {
                return false;
            };
            self.session.on_event(event, Instant::now());
        }
        true
    }

    fn read(&mut self, context: &mut Context<'_>) -> bool {
        if !self.session.wants_input() || self.session.output_bytes() >= PAUSE_INPUT_AT_BYTES {
            return false;
        }
        let mut buffer = ReadBuf::new(&mut self.buffer);
        match Pin::new(&mut self.input).poll_read(context, &mut buffer) {
            Poll::Pending => return false,
            Poll::Ready(Ok(())) if !buffer.filled().is_empty() => {
                self.splitter.feed(buffer.filled(), |line| self.session.on_line(line, Instant::now()))
            }
            Poll::Ready(outcome) => {
                if let Err(error) = outcome {
                    tracing::warn!("stdin cannot be read ({error}), and counts as closed");
                }
                self.splitter.finish(|line| self.session.on_line(line, Instant::now()));
                self.session.on_input_closed(Instant::now());
            }
        }
        true
    }

    fn ring(&mut self, context: &mut Context<'_>) -> bool {
        // While the guests are made to wait, their silence is not their fault.
        let Some(alarm) = self.session.alarm().filter(|_| !self.are_guests_paused()) else {
            return false;
        };
        if self.timer.deadline() != alarm.into() {
            self.timer.as_mut().reset(alarm.into());
        }
        let is_due = self.timer.as_mut().poll(context).is_ready();
        if is_due {
            self.session.on_alarm(Instant::now());
        }
        is_due
    }

    fn write(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let backlog = self.session.output();
        if self.is_output_closed {
            backlog.advance(backlog.remaining());
            return Poll::Ready(Ok(()));
        }
        while backlog.has_remaining() {
            match ready!(Pin::new(&mut self.output).poll_write(context, backlog.chunk()))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                written => backlog.advance(written),
            }
            self.needs_flush = true;
        }
        if self.needs_flush {
            ready!(Pin::new(&mut self.output).poll_flush(context))?;
            self.needs_flush = false;
        }
        Poll::Ready(Ok(()))
    }
}
