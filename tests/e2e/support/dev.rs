//! A running `executa-wasm dev`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use tempfile::NamedTempFile;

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
        let (lines, (sender, stderr)) = (BufReader::new(child.stderr.take().unwrap()).lines(), mpsc::channel());
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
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
