//! The rules of behaviour, and the figures that their evidence names.

use std::time::Duration;

use crate::protocol::finding::Rule;

pub const ANSWERS: Rule = Rule("behaviour.answers");
pub const FLUSH: Rule = Rule("behaviour.flush");
pub const FRAMES: Rule = Rule("behaviour.frames");
pub const STDOUT: Rule = Rule("behaviour.stdout");
pub const IDS: Rule = Rule("behaviour.ids");
pub const ALIVE: Rule = Rule("behaviour.alive");
pub const UNKNOWN_METHOD: Rule = Rule("behaviour.unknown-method");
pub const EOF: Rule = Rule("behaviour.eof");
pub const INVOKE: Rule = Rule("behaviour.invoke");
pub const RULES: [Rule; 9] = [ANSWERS, FLUSH, FRAMES, STDOUT, IDS, ALIVE, UNKNOWN_METHOD, EOF, INVOKE];

/// What the Agent allows for `initialize`, for `describe`, and for exiting.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// The largest id that every JSON reader keeps exact.
pub const LARGE_ID: u64 = (1 << 53) - 1;
