//! Hands lines to a thread that may block on its file, and drops them when it is far behind.

use std::io::{self, ErrorKind, Write};
use std::sync::{Condvar, Mutex, Once};
use std::time::Duration;
use std::{mem, thread};

use super::trace_file;

/// How long the process waits at exit for a reader.
const FLUSH_LIMIT: Duration = Duration::from_millis(200);
const FULL_PIPE_PAUSE: Duration = Duration::from_millis(5);

pub static STDERR: Sink = Sink::new("log", 1 << 20, to_stderr);
pub static TRACE: Sink = Sink::new("trace", 4 << 20, to_trace);

pub struct Sink {
    name: &'static str,
    max_backlog_bytes: usize,
    /// Takes whole lines, and the count of those that were dropped after them.
    output: fn(String, usize),
    backlog: Mutex<Backlog>,
    changed: Condvar,
    start: Once,
}

struct Backlog {
    text: String,
    dropped: usize,
    is_writing: bool,
}

/// Waits, briefly, until everything logged and traced so far is written.
pub fn flush() {
    let is_behind = |backlog: &mut Backlog| backlog.is_writing || !backlog.text.is_empty();
    for sink in [&TRACE, &STDERR] {
        drop(sink.changed.wait_timeout_while(crate::lock(&sink.backlog), FLUSH_LIMIT, is_behind));
    }
}

impl Sink {
    const fn new(name: &'static str, max_backlog_bytes: usize, output: fn(String, usize)) -> Self {
        let backlog = Mutex::new(Backlog { text: String::new(), dropped: 0, is_writing: false });
        Self { name, max_backlog_bytes, output, backlog, changed: Condvar::new(), start: Once::new() }
    }

    pub fn write(&'static self, line: String) {
        // With no thread to be had there is no log, which is no reason to stop serving.
        self.start.call_once(|| drop(thread::Builder::new().name(self.name.into()).spawn(|| self.drain())));
        let mut backlog = crate::lock(&self.backlog);
        if backlog.text.len() < self.max_backlog_bytes {
            backlog.text += &line;
        } else {
            backlog.dropped += 1;
        }
        self.changed.notify_all();
    }

    fn drain(&self) {
        let is_empty = |backlog: &mut Backlog| backlog.text.is_empty();
        while let Ok(mut backlog) = self.changed.wait_while(crate::lock(&self.backlog), is_empty) {
            let (text, dropped) = (mem::take(&mut backlog.text), mem::take(&mut backlog.dropped));
            backlog.is_writing = true;
            drop(backlog);
            (self.output)(text, dropped);
            crate::lock(&self.backlog).is_writing = false;
            self.changed.notify_all();
        }
    }
}

fn to_stderr(mut text: String, dropped: usize) {
    if dropped > 0 {
        text += &format!("executa-wasm: warning: {dropped} log lines were dropped, as stderr was not being read\n");
    }
    let mut bytes = text.as_bytes();
    while !bytes.is_empty() {
        match io::stderr().write(bytes) {
            Ok(count @ 1..) => bytes = &bytes[count..],
            // After `2>&1`, stderr shares stdout's non-blocking flag.
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                thread::sleep(FULL_PIPE_PAUSE);
            }
            _ => return,
        }
    }
}

fn to_trace(mut text: String, dropped: usize) {
    static COMPLAINT: Once = Once::new();
    if dropped > 0 {
        text += &format!("{{\"event\":\"dropped\",\"lines\":{dropped}}}\n");
    }
    if let Some(path) = trace_file::path()
        && let Err(error) = trace_file::append(path, &text)
    {
        let (path, variable) = (path.display(), trace_file::VARIABLE);
        COMPLAINT.call_once(|| tracing::warn!("the trace {path} cannot be written ({error}); correct {variable}"));
    }
}
