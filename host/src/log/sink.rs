//! Hands lines to a thread that may block on stderr, and drops them when it is far behind.

use std::io::{self, ErrorKind, Write};
use std::sync::{Condvar, Mutex, Once};
use std::time::Duration;
use std::{mem, thread};

const MAX_BACKLOG_BYTES: usize = 1 << 20;
/// How long the process waits at exit for a reader of its stderr.
const FLUSH_LIMIT: Duration = Duration::from_millis(200);
const FULL_PIPE_PAUSE: Duration = Duration::from_millis(5);

struct Backlog {
    text: String,
    dropped: usize,
    is_writing: bool,
}

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { text: String::new(), dropped: 0, is_writing: false });
static CHANGED: Condvar = Condvar::new();

pub fn write(line: String) {
    static START: Once = Once::new();
    // With no thread to be had there is no log, which is no reason to stop serving.
    START.call_once(|| drop(thread::Builder::new().name("log".into()).spawn(drain)));
    let mut backlog = crate::lock(&BACKLOG);
    if backlog.text.len() < MAX_BACKLOG_BYTES {
        backlog.text += &line;
    } else {
        backlog.dropped += 1;
    }
    CHANGED.notify_all();
}

/// Waits, briefly, until everything logged so far is written.
pub fn flush() {
    let is_behind = |backlog: &mut Backlog| backlog.is_writing || !backlog.text.is_empty();
    drop(CHANGED.wait_timeout_while(crate::lock(&BACKLOG), FLUSH_LIMIT, is_behind));
}

fn drain() {
    while let Ok(mut backlog) = CHANGED.wait_while(crate::lock(&BACKLOG), |backlog| backlog.text.is_empty()) {
        let mut text = mem::take(&mut backlog.text);
        let dropped = mem::take(&mut backlog.dropped);
        if dropped > 0 {
            text += &format!("executa-wasm: warning: {dropped} log lines were dropped, as stderr was not being read\n");
        }
        backlog.is_writing = true;
        drop(backlog);
        write_all(text.as_bytes());
        crate::lock(&BACKLOG).is_writing = false;
        CHANGED.notify_all();
    }
}

fn write_all(mut bytes: &[u8]) {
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
