//! The host's side of a compiler's process, which never outlasts the call that started it.

use std::io::{self, BufReader, Read};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitStatus};
use std::thread;

use bytes::Bytes;
use tokio::sync::oneshot;

use super::launch;
use super::messages::{self, GREETING, Reply, Request};
use super::turns::Turn;
use crate::sandbox::compile_error::CompileError;

const MAX_LAST_WORDS_BYTES: u64 = 1024;
/// How Rust's runtime begins the message with which it aborts.
const ALLOCATION_FAILED: &str = "memory allocation of ";

pub enum Failure {
    /// The machine gives no process that could compile.
    NoProcess(String),
    Compile(CompileError),
}

/// What came of talking to the process.
enum Heard {
    Reply(Reply, Vec<u8>),
    /// It ended before it had said anything.
    Nothing,
    OtherBuild,
    /// It ended in the middle, with this on its stderr.
    LastWords(String),
    Unreadable(io::Error),
}

pub fn compile(request: Request, wasm: &Bytes, turn: &mut Turn<'_>) -> Result<Vec<u8>, Failure> {
    let no_process = |error: io::Error| Failure::NoProcess(error.to_string());
    let mut child = launch::start(request.task.priority).map_err(no_process)?;
    tracing::debug!("started a compiler with {} threads as process {}", request.workers, child.id());
    let heard = converse_aside(&mut child, request, wasm.clone()).map(|heard| turn.wait_for(heard));
    // One that has closed its pipes keeps the status that it is ending with.
    let _ = child.kill();
    // Where SIGCHLD is ignored, the system reaps the process and keeps no status.
    let status = child.wait().ok();
    judge(heard.map_err(no_process)?.map_err(Failure::Compile)?, status, request)
}

/// Pipes block, so another thread uses them while this one listens for a cancellation.
fn converse_aside(child: &mut Child, request: Request, wasm: Bytes) -> io::Result<oneshot::Receiver<Heard>> {
    let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (sender, heard) = oneshot::channel();
    let work = move || drop(sender.send(converse(stdin, stdout, stderr, request, &wasm)));
    thread::Builder::new().name("compiler".into()).spawn(work)?;
    Ok(heard)
}

fn converse(mut stdin: ChildStdin, stdout: ChildStdout, stderr: ChildStderr, request: Request, wasm: &[u8]) -> Heard {
    let mut stdout = BufReader::new(stdout);
    match messages::receive_payload(&mut stdout, GREETING.len()) {
        Ok(greeting) if greeting == GREETING.as_bytes() => {}
        Ok(_) => return Heard::OtherBuild,
        Err(_) => return Heard::Nothing,
    }
    let replied = messages::send(&mut stdin, &request, wasm).and_then(|()| {
        let reply = messages::receive(&mut stdout)?;
        let bytes = if let Reply::Code { bytes } = reply { bytes } else { 0 };
        Ok(Heard::Reply(reply, messages::receive_payload(&mut stdout, bytes)?))
    });
    replied.unwrap_or_else(|error| {
        if error.kind() == io::ErrorKind::OutOfMemory {
            return Heard::Unreadable(error);
        }
        // With both pipes closed, a process that is still there ends too.
        drop((stdin, stdout));
        let mut words = Vec::new();
        let _ = stderr.take(MAX_LAST_WORDS_BYTES).read_to_end(&mut words);
        Heard::LastWords(String::from_utf8_lossy(&words).trim().into())
    })
}

fn judge(heard: Heard, status: Option<ExitStatus>, request: Request) -> Result<Vec<u8>, Failure> {
    let ending = status.map_or_else(|| "no exit status".into(), |status| status.to_string());
    Err(Failure::Compile(match heard {
        Heard::Reply(Reply::Code { .. }, code) => return Ok(code),
        Heard::Reply(Reply::Invalid(why), _) => CompileError::Invalid(wasmtime::Error::msg(why)),
        Heard::Reply(Reply::Panicked(why), _) => CompileError::Crashed(why),
        Heard::Reply(Reply::OutOfTime, _) => CompileError::OutOfTime(request.limits.time),
        Heard::Reply(Reply::OutOfMemory, _) => CompileError::OutOfMemory(request.limits.memory_bytes),
        Heard::Reply(Reply::NoThreads(why), _) => return Err(Failure::NoProcess(why)),
        Heard::OtherBuild => return Err(Failure::NoProcess("the host's file now holds another build".into())),
        Heard::Nothing if !status.is_some_and(launch::is_kill) => return Err(Failure::NoProcess(ending)),
        Heard::Nothing => CompileError::Interrupted(ending),
        Heard::LastWords(words) if words.is_empty() && status.is_some_and(launch::is_crash) => {
            CompileError::Crashed(ending)
        }
        Heard::LastWords(words) if words.is_empty() => CompileError::Interrupted(ending),
        Heard::LastWords(words) if status.is_some_and(launch::is_crash) && !words.contains(ALLOCATION_FAILED) => {
            CompileError::Crashed(words)
        }
        Heard::LastWords(words) => CompileError::Interrupted(words),
        Heard::Unreadable(error) => CompileError::Interrupted(error.to_string()),
    }))
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::Signal;

    use super::*;
    use crate::sandbox::engine::{Settings, Tier};
    use crate::sandbox::program::compiler::limits::Limits;
    use crate::sandbox::program::compiler::task::{Priority, Task};

    #[test]
    fn only_an_end_that_the_machine_caused_may_pass() {
        let engine = Settings::of_host(Tier::Optimised, false);
        let task = Task { engine, is_component: false, priority: Priority::Load };
        let request = Request { task, workers: 1, limits: Limits::for_size(0), wasm_bytes: 0 };
        let words = |text: &str| Heard::LastWords(text.into());
        for (heard, signal, may_pass) in [
            (words(""), Signal::KILL, Some(true)),
            (Heard::Nothing, Signal::TERM, Some(true)),
            (words("memory allocation of 4096 bytes failed"), Signal::ABORT, Some(true)),
            (words("thread 'compile' has overflowed its stack"), Signal::ABORT, Some(false)),
            (words(""), Signal::SEGV, Some(false)),
            (Heard::Reply(Reply::OutOfTime, Vec::new()), Signal::KILL, Some(false)),
            (Heard::OtherBuild, Signal::KILL, None),
        ] {
            let judged = match judge(heard, Some(ExitStatus::from_raw(signal.as_raw())), request).unwrap_err() {
                Failure::Compile(error) => Some(error.may_pass()),
                Failure::NoProcess(_) => None,
            };
            assert_eq!(judged, may_pass, "{signal:?}");
        }
    }
}
