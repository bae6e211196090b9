//! A native program, such as the entrypoint of an unpacked archive.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{fs, thread};

use async_trait::async_trait;
use tempfile::TempDir;
use tokio::sync::mpsc::Receiver;

use super::interface::{Ending, Event, Transport};
use crate::protocol::{Line, LineSplitter, Wire};

const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(5);
/// How much of the end of stderr is quoted.
const LAST_WORDS_BYTES: u64 = 400;

/// The process is killed when this is dropped.
pub struct Process {
    child: Child,
    stdin: Option<Sender<Wire>>,
    stdout: Receiver<Line>,
    stderr: fs::File,
    _state: TempDir,
}

impl Process {
    /// If the program is a host, it gets a state folder of its own.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (state, stderr) = (tempfile::tempdir()?, tempfile::tempfile()?);
        let mut child = command
            .env("EXECUTA_WASM_STATE_DIR", state.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone()?)
            .spawn()?;
        // Each pipe has a thread, so that a process that ignores one cannot hold up the client.
        let (stdin, requests) = mpsc::channel::<Wire>();
        let (lines, stdout) = tokio::sync::mpsc::channel(1);
        if let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) {
            thread::spawn(move || requests.iter().try_for_each(|line| input.write_all(&line.into_bytes())));
            thread::spawn(move || split_lines(output, |line| drop(lines.blocking_send(line))));
        }
        Ok(Self { child, stdin: Some(stdin), stdout, stderr, _state: state })
    }

    async fn ending(&mut self) -> Ending {
        let status = loop {
            match self.child.try_wait() {
                Ok(Some(status)) => break status,
                _ => tokio::time::sleep(EXIT_POLL_INTERVAL).await,
            }
        };
        Ending::new(status.success(), format!("ended with {status}"), &self.last_words().unwrap_or_default())
    }

    fn last_words(&mut self) -> io::Result<String> {
        let start = self.stderr.metadata()?.len().saturating_sub(LAST_WORDS_BYTES);
        self.stderr.seek(io::SeekFrom::Start(start))?;
        let mut tail = Vec::new();
        self.stderr.read_to_end(&mut tail)?;
        Ok(String::from_utf8_lossy(&tail).into_owned())
    }
}

#[async_trait(?Send)]
impl Transport for Process {
    fn send(&mut self, line: Wire) {
        if let Some(stdin) = &self.stdin {
            drop(stdin.send(line));
        }
    }

    fn close_stdin(&mut self) {
        self.stdin = None;
    }

    async fn next(&mut self) -> Event {
        match self.stdout.recv().await {
            Some(line) => Event::Line(line),
            None => Event::Ended(self.ending().await),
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
