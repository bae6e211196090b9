//! The conversation with `runtimes/node/tools/project.js`: a line of JSON for each request and each reply.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(super) struct Tool {
    process: Child,
    replies: BufReader<ChildStdout>,
}

/// What following the program's imports found.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Trace {
    pub(super) problems: Vec<Problem>,
    pub(super) warnings: Vec<String>,
    /// The files that it imports, apart from those in a `node_modules`.
    pub(super) reached: Vec<PathBuf>,
    /// The local packages that it uses.
    pub(super) linked: Vec<PathBuf>,
    pub(super) paths: Vec<SpelledPath>,
    /// Strings that may be URLs, or the names of files or reverse methods.
    pub(super) texts: Vec<String>,
    pub(super) variables: Vec<String>,
    /// Those whose `node_modules` it uses.
    pub(super) folders: Vec<PathBuf>,
    pub(super) packages_key: Option<String>,
    pub(super) locales_key: Option<String>,
    /// It is one bundle, as version 0.1.0 made it.
    pub(super) bundled: bool,
}

#[derive(Deserialize)]
pub(super) struct Problem {
    pub(super) kind: ProblemKind,
    pub(super) file: PathBuf,
    pub(super) line: Option<u32>,
    pub(super) specifier: Option<String>,
    pub(super) message: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ProblemKind {
    Unresolved,
    Addon,
    Syntax,
}

/// A path that `file` works out from its own place, where going `up` by 1 gives its folder.
#[derive(Deserialize)]
pub(super) struct SpelledPath {
    pub(super) file: PathBuf,
    pub(super) up: usize,
    pub(super) down: String,
}

impl Tool {
    pub(super) fn start(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().context("cannot start Node.js")?;
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Self { process, replies })
    }

    pub(super) fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T> {
        let (requests, mut reply) = (self.process.stdin.as_mut().expect("stdin is piped"), String::new());
        let sent = requests.write_all(format!("{request}\n").as_bytes());
        if sent.and_then(|()| self.replies.read_line(&mut reply)).unwrap_or(0) == 0 {
            bail!("Node.js failed while it read the project ({}); its messages are above", self.process.wait()?);
        }
        serde_json::from_str(&reply).context("cannot read what Node.js found in the project")
    }
}

impl Drop for Tool {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.process.wait();
    }
}
