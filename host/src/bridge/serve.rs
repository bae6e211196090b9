//! The loop that moves bytes and events in and out of a session.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::JoinSet;
use tokio::time::Sleep;

use super::link::Event;
use super::session::Session;
use super::{Purpose, update, watch};
use crate::config::{Config, ConfigError, Places};
use crate::grants;
use crate::protocol::LineSplitter;
use crate::sandbox::{self, Scratch};

const READ_BYTES: usize = 64 << 10;
/// Events handled before the streams get a turn.
const EVENTS_PER_TURN: usize = 64;
/// With this much that Anna has not read, the guests are made to wait...
const PAUSE_GUESTS_AT_BYTES: usize = 16 << 20;
/// ...and with this much, Anna is. It comes later, as Anna may not read until it has written.
const PAUSE_INPUT_AT_BYTES: usize = 64 << 20;
/// From `stop` to the end, whatever the guests and the reader do.
const STOP_LIMIT: Duration = Duration::from_millis(600);
/// The sweep is in no hurry, and start-up is.
const SWEEP_AFTER: Duration = Duration::from_millis(100);

/// A session whose modules are loading, and which has yet to be given its streams.
pub struct Server {
    config: Arc<Config>,
    places: Places,
    scratch: Arc<Scratch>,
    watcher: Option<watch::Watcher>,
    session: Session,
    events: UnboundedReceiver<Event>,
}

impl Server {
    /// Checks the config against this machine. Needs no runtime, so that loading can begin before there is one.
    pub fn new(config: Config, purpose: Purpose) -> Result<Self, ConfigError> {
        let places = Places::from_environment();
        grants::check_mounts(&config, &places)?;
        let config = Arc::new(config);
        let scratch = Scratch::new(places.scratch());
        let (sender, events) = mpsc::unbounded_channel();
        // Noted before the first read, so that no change can fall between the two.
        let watcher = (purpose == Purpose::Serve).then(|| watch::Watcher::new(&config));
        let session = Session::new(config.clone(), &places, &scratch, purpose, &sender);
        if purpose == Purpose::Serve {
            sandbox::warm_up(&scratch);
        }
        Ok(Self { config, places, scratch, watcher, session, events })
    }

    /// Serves until `input` ends and all is answered, `output` closes, or `stop` completes.
    pub async fn serve(
        self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
        stop: impl Future<Output = ()> + Send + 'static,
    ) {
        let Self { config, places, scratch, watcher, session, events } = self;
        let mut chores = JoinSet::new();
        if let Some(watcher) = watcher {
            chores.spawn(watcher.run(session.link.events.clone()));
            for index in 0..config.modules.len() {
                chores.spawn(update::poll(index, config.clone(), places.clone(), session.link.events.clone()));
            }
        }
        let sweeper = scratch.clone();
        chores.spawn(async move {
            tokio::time::sleep(SWEEP_AFTER).await;
            tokio::task::spawn_blocking(move || sweeper.sweep());
        });
        let mut pump = Pump::new(session, events, input, output);
        // It is polled twice in every call, and a task's handle is cheaper to poll than signals are.
        let mut stop = tokio::spawn(stop);
        let was_stopped = tokio::select! {
            biased;
            () = poll_fn(|context| pump.poll(context)) => false,
            _ = &mut stop => true,
        };
        let began = Instant::now();
        if was_stopped || pump.is_output_closed {
            pump.session.terminate();
            drop(tokio::time::timeout(STOP_LIMIT, poll_fn(|context| pump.poll(context))).await);
        }
        drop(pump);
        // What a hurried exit leaves behind, the next host sweeps up.
        let clearing = tokio::task::spawn_blocking(move || scratch.clear());
        tokio::select! {
            _ = clearing => {}
            _ = &mut stop, if !was_stopped => {}
            () = tokio::time::sleep_until((began + STOP_LIMIT + STOP_LIMIT / 4).into()), if was_stopped => {}
        }
    }
}

struct Pump<Input, Output> {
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
    fn new(session: Session, events: UnboundedReceiver<Event>, input: Input, output: Output) -> Self {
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

    /// Ready when the session has finished, and once before that if the output closes.
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        loop {
            // Each gets a turn in every round, so that none can starve another.
            let mut is_busy = self.handle_events(context) | self.read(context) | self.ring(context);
            let backlog = self.session.link.output.remaining();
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
            is_busy |= backlog >= PAUSE_GUESTS_AT_BYTES && self.session.link.output.remaining() < backlog;
            if !is_busy {
                return Poll::Pending;
            }
        }
    }

    fn are_guests_paused(&self) -> bool {
        self.session.link.output.remaining() >= PAUSE_GUESTS_AT_BYTES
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
            self.session.on_event(event);
        }
        true
    }

    fn read(&mut self, context: &mut Context<'_>) -> bool {
        if self.session.link.is_input_closed || self.session.link.output.remaining() >= PAUSE_INPUT_AT_BYTES {
            return false;
        }
        let mut buffer = ReadBuf::new(&mut self.buffer);
        match Pin::new(&mut self.input).poll_read(context, &mut buffer) {
            Poll::Pending => return false,
            Poll::Ready(Ok(())) if !buffer.filled().is_empty() => {
                self.splitter.feed(buffer.filled(), |line| self.session.on_line(line))
            }
            Poll::Ready(outcome) => {
                if let Err(error) = outcome {
                    tracing::warn!("stdin cannot be read ({error}), and counts as closed");
                }
                self.splitter.finish(|line| self.session.on_line(line));
                self.session.on_input_closed();
            }
        }
        true
    }

    fn ring(&mut self, context: &mut Context<'_>) -> bool {
        // While the guests are made to wait, their silence is not their fault.
        let Some(alarm) = self.session.link.alarm.filter(|_| !self.are_guests_paused()) else {
            return false;
        };
        if self.timer.deadline() != alarm.into() {
            self.timer.as_mut().reset(alarm.into());
        }
        let is_due = self.timer.as_mut().poll(context).is_ready();
        if is_due {
            self.session.on_alarm();
        }
        is_due
    }

    fn write(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let backlog = &mut self.session.link.output;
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
