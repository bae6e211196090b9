//! An unpacked archive's entrypoint, started as the Agent starts it.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;

use super::{Ending, Event, Plugin};
use crate::protocol::{Line, LineSplitter};

const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// How much of the end of stderr goes into evidence.
const LAST_WORDS_BYTES: u64 = 400;

/// The process is killed when this is dropped.
pub struct Process {
    child: Child,
    stdin: Option<Sender<String>>,
    stdout: Receiver<Line>,
    stderr: fs::File,
    _state: TempDir,
}

impl Process {
    pub fn start(root: &Path, entrypoint: &str) -> io::Result<Self> {
        let program = root.join(entrypoint);
        #[cfg(unix)]
        fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        let (state, stderr) = (tempfile::tempdir()?, tempfile::tempfile()?);
        let mut child = Command::new(program)
            .current_dir(root)
            .env("EXECUTA_HOME", root)
            .env("EXECUTA_WASM_STATE_DIR", state.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone()?)
            .spawn()?;
        // Each pipe has a thread, so that a process that ignores one cannot hold up the check.
        let (stdin, requests) = mpsc::channel::<String>();
        let (lines, stdout) = mpsc::sync_channel(1);
        if let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) {
            thread::spawn(move || requests.iter().try_for_each(|line| input.write_all(line.as_bytes())));
            thread::spawn(move || split_lines(output, |line| drop(lines.send(line))));
        }
        Ok(Self { child, stdin: Some(stdin), stdout, stderr, _state: state })
    }

    fn ending(&mut self, deadline: Instant) -> Option<Ending> {
        let status = loop {
            match self.child.try_wait().ok()? {
                Some(status) => break status,
                None if Instant::now() < deadline => thread::sleep(EXIT_POLL_INTERVAL),
                None => return None,
            }
        };
        Some(Ending::new(status.success(), format!("ended with {status}"), &self.last_words().unwrap_or_default()))
    }

    fn last_words(&mut self) -> io::Result<String> {
        let start = self.stderr.metadata()?.len().saturating_sub(LAST_WORDS_BYTES);
        self.stderr.seek(io::SeekFrom::Start(start))?;
        let mut tail = Vec::new();
        self.stderr.read_to_end(&mut tail)?;
        Ok(String::from_utf8_lossy(&tail).into_owned())
    }
}

impl Plugin for Process {
    fn send(&mut self, frame: &Value) {
        // A process that has stopped reading shows in `next`.
        self.stdin.iter().for_each(|stdin| drop(stdin.send(format!("{frame}\n"))));
    }

    fn close_stdin(&mut self) {
        self.stdin = None;
    }

    fn next(&mut self, deadline: Instant) -> Option<Event> {
        match self.stdout.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => Some(Event::Line(line)),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => self.ending(deadline).map(Event::Ended),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn split_lines(output: impl Read, mut emit: impl FnMut(Line)) {
    let (mut reader, mut splitter) = (BufReader::new(output), LineSplitter::default());
    while let Ok(bytes @ [_, ..]) = reader.fill_buf() {
        let length = bytes.len();
        splitter.feed(bytes, &mut emit);
        reader.consume(length);
    }
    splitter.finish(emit);
}
