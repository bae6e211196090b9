//! What a host and its compiler say to each other.
//!
//! The compiler begins with [`GREETING`]. The host sends a [`Request`] and the module, and keeps the pipe open for as
//! long as it lives. The compiler sends one [`Reply`], and the code if there is any. Both are lines of JSON.

use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::limits::Limits;
use super::task::Task;

/// The argument that makes this binary a compiler.
pub const COMMAND: &str = "compile-for-host";
/// Names the build, as the file that a host started from may hold another by now.
pub const GREETING: &str = concat!("executa-wasm compiler ", env!("EXECUTA_WASM_BUILD"), "\n");

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    pub workers: usize,
    pub limits: Limits,
    pub wasm_bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Code { bytes: usize },
    Invalid(String),
    Panicked(String),
    OutOfTime,
    OutOfMemory,
    NoThreads(String),
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize, payload: &[u8]) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    pipe.write_all(&line)?;
    pipe.write_all(payload)?;
    pipe.flush()
}

pub fn receive<T: DeserializeOwned>(pipe: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    pipe.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

/// Gives all of it or an error, so that code cut short by a kill is never used.
pub fn receive_payload(pipe: &mut impl Read, bytes: usize) -> io::Result<Vec<u8>> {
    let mut payload = Vec::new();
    payload.try_reserve_exact(bytes)?;
    pipe.take(bytes as u64).read_to_end(&mut payload)?;
    if payload.len() == bytes { Ok(payload) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
