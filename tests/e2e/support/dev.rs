//! A running `executa-wasm dev`.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;

use tempfile::NamedTempFile;

use super::host::lines;
use super::{Finished, PATIENCE};

pub struct Dev {
    child: Child,
    /// A file has all that was printed by the time that stderr says so.
    stdout: NamedTempFile,
    stderr: Receiver<String>,
}

impl Dev {
    pub fn start(command: &mut Command) -> Self {
        let stdout = NamedTempFile::new().unwrap();
        let mut child = command.stdout(stdout.reopen().unwrap()).stderr(Stdio::piped()).spawn().unwrap();
        let stderr = lines(child.stderr.take().unwrap());
        Self { child, stdout, stderr }
    }

    /// What it prints until it next waits for an edit.
    pub fn round(&mut self) -> Finished {
        self.until("Watching for edits")
    }

    /// What it prints up to a line of stderr that holds `text`.
    pub fn until(&mut self, text: &str) -> Finished {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        while !stderr.contains(text) {
            stderr += &self.stderr.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("{text:?} is not in:\n{stderr}"));
            stderr.push('\n');
        }
        self.stdout.read_to_string(&mut stdout).unwrap();
        Finished { code: Some(0), stdout, stderr }
    }
}

impl Drop for Dev {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
