//! Sorts a plugin's stdout into frames, frames that are badly cut, and other text.

use std::mem;

use serde_json::{Deserializer, Value};

use super::rules::{FRAMES, STDOUT};
use crate::protocol::finding::{Findings, quote};
use crate::protocol::{Line, MAX_LINE_BYTES};

const FRAME_KEYS: [&str; 3] = ["jsonrpc", "result", "method"];
const ONE_LINE: &str = "write each frame as compact JSON, followed by one newline";

#[derive(Default)]
pub struct Stdout {
    /// Lines that begin a JSON object and have not ended it.
    unfinished: Vec<u8>,
}

impl Stdout {
    /// Gives a frame even when it was badly cut, so that the other rules can still be tried.
    pub fn read(&mut self, line: Line, found: &mut Findings) -> Option<Value> {
        let Line::Complete(line) = line else {
            let evidence = format!("a line is over the {MAX_LINE_BYTES} bytes that Anna reads");
            found.fail_once(FRAMES.fail(evidence, ONE_LINE));
            return None;
        };
        let is_continued = !self.unfinished.is_empty();
        let mut text = mem::take(&mut self.unfinished);
        text.extend_from_slice(&line);
        let mut values = Deserializer::from_slice(&text).into_iter::<Value>();
        match values.next() {
            Some(Ok(frame)) if FRAME_KEYS.iter().any(|key| frame.get(key).is_some()) => {
                if is_continued {
                    found.fail_once(FRAMES.fail("a frame is spread over several lines", ONE_LINE));
                } else if values.next().is_some() {
                    found.fail_once(FRAMES.fail("a line goes on after its frame", ONE_LINE));
                }
                return Some(frame);
            }
            Some(Err(error)) if error.is_eof() && text.starts_with(b"{") && text.len() < MAX_LINE_BYTES => {
                self.unfinished = text;
            }
            _ => {
                stray(&text, found);
                // What came before was not a frame, but this line may be one.
                if is_continued {
                    return self.read(Line::Complete(line), found);
                }
            }
        }
        None
    }

    pub fn finish(self, found: &mut Findings) {
        if !self.unfinished.is_empty() {
            stray(&self.unfinished, found);
        }
    }
}

fn stray(text: &[u8], found: &mut Findings) {
    let evidence = format!("stdout held {}, which is not a frame", quote(&String::from_utf8_lossy(text).into()));
    found.fail_once(STDOUT.fail(evidence, "write logs and banners to stderr"));
}
