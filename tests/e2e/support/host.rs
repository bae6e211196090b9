//! Plays Anna towards a running host, over real pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

/// Only turns a hang into a failure; no test measures against it.
pub const PATIENCE: Duration = Duration::from_secs(180);

pub struct Host {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
    log: String,
    /// Frames that arrived while another was awaited.
    unclaimed: VecDeque<Value>,
    next_id: u64,
}

impl Host {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        Self {
            stdin: child.stdin.take(),
            child,
            stdout,
            stderr,
            log: String::new(),
            unclaimed: VecDeque::new(),
            next_id: 0,
        }
    }

    pub fn send_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send(&mut self, frame: Value) {
        self.send_bytes(format!("{frame}\n"));
    }

    /// Sends a request without waiting, and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params }));
        self.next_id
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.response(id)
    }

    pub fn invoke(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("invoke", json!({ "tool": tool, "arguments": arguments }))
    }

    /// Has the puppet begin `steps`.
    pub fn begin_steps(&mut self, steps: Value, context: Value) -> u64 {
        self.begin("invoke", json!({ "tool": "do", "arguments": { "steps": steps }, "context": context }))
    }

    pub fn try_steps(&mut self, steps: Value) -> Value {
        self.invoke("do", json!({ "steps": steps }))
    }

    /// What the puppet's steps gave.
    #[track_caller]
    pub fn steps(&mut self, steps: Value) -> Value {
        outputs(&self.try_steps(steps))
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.frame_where(|frame| frame["id"] == id && frame.get("method").is_none())
    }

    /// The next reverse call or notification.
    pub fn reverse_call(&mut self) -> Value {
        self.frame_where(|frame| frame.get("method").is_some())
    }

    pub fn reply(&mut self, call: &Value, result: Value) {
        self.send(json!({ "jsonrpc": "2.0", "id": call["id"], "result": result }));
    }

    pub fn next_frame(&mut self) -> Value {
        self.frame_where(|_| true)
    }

    /// The next line exactly as the host wrote it.
    pub fn next_line(&mut self) -> String {
        self.stdout
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|error| panic!("no frame ({error}); the log:\n{}", self.log()))
    }

    /// Asks for `health` until `is_done` accepts it: the host has no other way to tell of its state.
    pub fn health_where(&mut self, is_done: impl Fn(&Value) -> bool) -> Value {
        let began = Instant::now();
        loop {
            let health = self.request("health", json!({}))["result"].take();
            if is_done(&health) {
                return health;
            }
            assert!(began.elapsed() < PATIENCE, "{health}\n{}", self.log());
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Waits until `health` says of a module what `is_done` accepts, and gives that.
    pub fn module_where(&mut self, name: &str, is_done: impl Fn(&Value) -> bool) -> Value {
        self.health_where(|health| is_done(&health["details"]["modules"][name]))["details"]["modules"][name].take()
    }

    /// Has the puppet make one reverse call, and answers it. Gives the call and what the puppet got.
    pub fn relay(&mut self, method: &str, params: Value, result: Value) -> (Value, Value) {
        let id = self.begin_steps(json!([["call", method, params]]), json!({ "invoke_id": "the-invoke" }));
        let call = self.next_frame();
        assert_eq!(call["method"], method, "{call}");
        self.reply(&call, result);
        (call, outputs(&self.response(id))[0].take())
    }

    /// Waits until a line that holds `text` has been logged since the last wait.
    pub fn await_log(&mut self, text: &str) -> String {
        loop {
            let line =
                self.stderr.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("{text:?} is not in:\n{}", self.log));
            self.log += &format!("{line}\n");
            if line.contains(text) {
                return line;
            }
        }
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Closes stdin, checks that the host exits with 0 and had nothing more to say, and gives its log.
    #[track_caller]
    pub fn finish(mut self) -> String {
        self.close_stdin();
        self.await_exit()
    }

    #[track_caller]
    pub fn await_exit(mut self) -> String {
        assert_eq!(self.stdout.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
        assert_eq!(Vec::from(self.unclaimed.clone()), [] as [Value; 0]);
        self.log.extend(self.stderr.iter().map(|line| line + "\n"));
        assert_eq!(self.child.wait().unwrap().code(), Some(0), "{}", self.log);
        std::mem::take(&mut self.log)
    }

    #[cfg(unix)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        let process = rustix::process::Pid::from_raw(self.id() as i32).unwrap();
        rustix::process::kill_process(process, rustix::process::Signal::TERM).unwrap();
    }

    fn frame_where(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&is_it) {
            return self.unclaimed.remove(index).unwrap();
        }
        loop {
            let frame = valid_frame(&self.next_line());
            if is_it(&frame) {
                return frame;
            }
            self.unclaimed.push_back(frame);
        }
    }

    fn log(&mut self) -> &str {
        self.log.extend(self.stderr.try_iter().map(|line| line + "\n"));
        &self.log
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// What the puppet's steps gave, from the response to their invoke.
#[track_caller]
pub fn outputs(response: &Value) -> Value {
    assert_eq!(response["result"]["success"], true, "{response}");
    response["result"]["data"]["out"].clone()
}

/// The message of a failure that the host detected, given that it has this `errorCode`.
#[track_caller]
pub fn failure(response: &Value, error_code: &str) -> String {
    let error = &response["error"];
    assert_eq!((&error["code"], &error["data"]["errorCode"]), (&json!(-32603), &json!(error_code)), "{response}");
    error["message"].as_str().unwrap().to_owned()
}

/// An invoke's `context` with a deadline this far ahead.
pub fn in_millis(millis: u64) -> Value {
    json!({ "deadline_ms": SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64 + millis })
}

/// Every test checks in passing that stdout carries nothing but valid frames.
fn valid_frame(line: &str) -> Value {
    let frame: Value = serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
    let kinds = ["method", "result", "error", "__file_transport"].iter().filter(|key| frame.get(key).is_some());
    assert!(frame["jsonrpc"] == "2.0" && kinds.count() == 1, "{line}");
    frame
}

pub(super) fn lines(stream: impl std::io::Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || BufReader::new(stream).lines().map(Result::unwrap).try_for_each(|line| sender.send(line)));
    receiver
}
