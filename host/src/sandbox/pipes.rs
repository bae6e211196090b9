//! A guest's three standard streams, in memory, whichever WASI flavour uses them.

use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use bytes::Buf;

use super::End;
use crate::lock;
use crate::log::{GuestStream, InstanceLog};
use crate::protocol::{Line, LineSplitter, Wire};

/// The most that is taken from a guest in one step.
pub const WRITE_CHUNK_BYTES: usize = 64 << 10;
/// Past this much output that nobody has collected, the guest's writes wait.
const MAX_UNCOLLECTED_BYTES: usize = 256 << 10;
/// What a line costs besides its text.
const LINE_OVERHEAD_BYTES: usize = 64;

pub enum Output {
    Line(Line),
    /// Always the last.
    Ended(End),
}

pub struct Pipes {
    stdin: Mutex<Stdin>,
    stdout: Mutex<Stdout>,
    pub stderr: Mutex<GuestStream>,
    /// The guest has read input, and has not ended a line of output since.
    owes_a_line: AtomicBool,
    /// Called when there is output to collect where there was none.
    on_output: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Stdin {
    unread: Wire,
    sent: u64,
    is_closed: bool,
    reader: Option<Waker>,
}

#[derive(Default)]
struct Stdout {
    splitter: LineSplitter,
    uncollected: Vec<Output>,
    uncollected_bytes: usize,
    holds: usize,
    writer: Option<Waker>,
}

/// The guest's writes to stdout wait until this is released. If it is only dropped, they wait for good.
pub struct StdoutHold<'a>(&'a Pipes);

impl StdoutHold<'_> {
    pub fn release(self) {
        let mut stdout = lock(&self.0.stdout);
        stdout.holds -= 1;
        stdout.writer.take().into_iter().for_each(Waker::wake);
    }
}

impl Stdout {
    fn has_room(&self) -> bool {
        self.uncollected_bytes < MAX_UNCOLLECTED_BYTES && self.holds == 0
    }
}

/// The host's side.
impl Pipes {
    pub fn new(log: Arc<InstanceLog>, on_output: Box<dyn Fn() + Send + Sync>) -> Arc<Self> {
        Arc::new(Self {
            stdin: Mutex::default(),
            stdout: Mutex::default(),
            stderr: GuestStream::new(log).into(),
            owes_a_line: false.into(),
            on_output,
        })
    }

    /// Gives the offset in stdin at which `line` begins.
    pub fn send(&self, line: Wire) -> u64 {
        let mut stdin = lock(&self.stdin);
        let offset = stdin.sent;
        if !stdin.is_closed {
            stdin.sent += line.remaining() as u64;
            stdin.unread.append(line);
            stdin.reader.take().into_iter().for_each(Waker::wake);
        }
        offset
    }

    pub fn close_stdin(&self) {
        let mut stdin = lock(&self.stdin);
        stdin.is_closed = true;
        stdin.reader.take().into_iter().for_each(Waker::wake);
    }

    /// How many bytes of stdin the guest has read, and how many it has yet to.
    pub fn read_and_unread(&self) -> (u64, usize) {
        let stdin = lock(&self.stdin);
        (stdin.sent - stdin.unread.remaining() as u64, stdin.unread.remaining())
    }

    pub fn collect(&self) -> Vec<Output> {
        let mut stdout = lock(&self.stdout);
        stdout.uncollected_bytes = 0;
        stdout.writer.take().into_iter().for_each(Waker::wake);
        mem::take(&mut stdout.uncollected)
    }

    pub fn end(&self, end: End) {
        self.produce(|splitter, emit| {
            splitter.finish(|line| emit(Output::Line(line)));
            emit(Output::Ended(end));
        });
    }
}

/// The guest's side.
impl Pipes {
    pub fn poll_readable(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut stdin = lock(&self.stdin);
        if stdin.is_closed || stdin.unread.has_remaining() {
            return Poll::Ready(());
        }
        stdin.reader = Some(context.waker().clone());
        Poll::Pending
    }

    /// Lets `read` take from what is waiting, which may be nothing. `None` at the end of stdin.
    pub fn read<T>(&self, read: impl FnOnce(&mut Wire) -> T) -> Option<T> {
        let mut stdin = lock(&self.stdin);
        if stdin.unread.has_remaining() {
            self.owes_a_line.store(true, Relaxed);
        } else if stdin.is_closed {
            return None;
        }
        Some(read(&mut stdin.unread))
    }

    pub fn has_room(&self) -> bool {
        lock(&self.stdout).has_room()
    }

    pub fn hold_stdout(&self) -> StdoutHold<'_> {
        lock(&self.stdout).holds += 1;
        StdoutHold(self)
    }

    pub fn poll_writable(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut stdout = lock(&self.stdout);
        if stdout.has_room() {
            return Poll::Ready(());
        }
        stdout.writer = Some(context.waker().clone());
        Poll::Pending
    }

    /// Gives whether this ends the first line since a read. That is most likely the answer, which need not wait
    /// while the guest tidies up. Later lines earn no turn, or a busy guest that reports progress would never
    /// get a thread of its own.
    pub fn write_stdout(&self, bytes: &[u8]) -> bool {
        self.produce(|splitter, emit| splitter.feed(bytes, |line| emit(Output::Line(line))));
        bytes.ends_with(b"\n") && self.owes_a_line.swap(false, Relaxed)
    }

    pub fn write_stderr(&self, bytes: &[u8]) {
        lock(&self.stderr).write(bytes);
    }

    fn produce(&self, step: impl FnOnce(&mut LineSplitter, &mut dyn FnMut(Output))) {
        let Stdout { splitter, uncollected, uncollected_bytes, .. } = &mut *lock(&self.stdout);
        let was_empty = uncollected.is_empty();
        step(splitter, &mut |output| {
            if let Output::Line(Line::Complete(text) | Line::TooLong { head: text }) = &output {
                *uncollected_bytes += text.len() + LINE_OVERHEAD_BYTES;
            }
            uncollected.push(output);
        });
        if was_empty && !uncollected.is_empty() {
            (self.on_output)();
        }
    }
}
