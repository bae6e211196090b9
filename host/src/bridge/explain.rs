//! The wording of the failures that the host detects: the module, the cause, and what to change.

use std::fmt::Display;
use std::time::Duration;

use bytesize::ByteSize;
use humantime::format_duration;

use crate::artifact::Rollback;
use crate::config::{Mode, ModuleConfig};
use crate::protocol::{ErrorCode, Failure, MAX_RESULT_BYTES};
use crate::sandbox::{Cause, End};

const MAX_LAST_WORDS_CHARS: usize = 1000;
/// How Rust's standard library reports that `thread::spawn` failed.
const THREAD_PANIC: &str = "failed to spawn thread";
const FRAME_ADVICE: &str = "stdout must carry one JSON-RPC frame per line, flushed; logs belong on stderr";

/// Which limit a call runs into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Annas,
    Silence(Duration),
    Ceiling(Duration),
    LongestJob,
}

/// Where a call was when its time ran out.
#[derive(Clone, Copy)]
pub enum Stage {
    /// Its deadline had passed when it arrived.
    Late,
    Compiling,
    Starting,
    Queued,
    Unread,
    Running {
        printed_strays: bool,
    },
}

fn failure(code: ErrorCode, module: &str, what: impl Display) -> Failure {
    Failure { code, message: format!("module \"{module}\" {what}") }
}

pub fn timeout(config: &ModuleConfig, limit: Limit, stage: Stage) -> Failure {
    let table = config.table();
    let (within, raise) = match limit {
        Limit::Annas => {
            ("before Anna's deadline".into(), "raise the tool's `timeout` in its manifest, or run it as a job".into())
        }
        Limit::Silence(time) => (
            format!("or report progress within {}", format_duration(time)),
            "report progress, or raise the tool's `timeout` in its manifest".into(),
        ),
        Limit::Ceiling(time) => (format!("within {}", format_duration(time)), format!("raise `timeout` under {table}")),
        Limit::LongestJob => ("within 24 hours".into(), "split the job".to_owned()),
    };
    let fix = match stage {
        Stage::Late => "that had passed when the call arrived; check this machine's clock".into(),
        Stage::Compiling => "it is still compiling, which happens once; try again shortly".into(),
        Stage::Starting => format!("it has yet to answer `initialize` or `describe`; {FRAME_ADVICE}"),
        Stage::Queued => format!("the call never started, as earlier ones were still running; {}", more_room(config)),
        Stage::Unread => format!("it never read the request from its stdin; fix the tool, or {raise}"),
        Stage::Running { printed_strays: true } => format!("it printed lines that are not frames; {FRAME_ADVICE}"),
        Stage::Running { .. } => raise,
    };
    failure(ErrorCode::GuestTimeout, &config.name, format!("did not answer {within}: {fix}"))
}

pub fn more_room(config: &ModuleConfig) -> String {
    match config.mode {
        Mode::Serial | Mode::Shared => {
            format!("if the tool keeps no state in memory, set mode = \"pool\" under {}", config.table())
        }
        Mode::Pool | Mode::Fresh => format!("raise `instances` under {}", config.table()),
    }
}

pub fn never_started(config: &ModuleConfig, limit: Duration) -> Failure {
    let (limit, table) = (format_duration(limit), config.table());
    let what = format!(
        "did not answer `initialize` and `describe` within {limit}: {FRAME_ADVICE}. If it is only slow, raise `timeout` under {table}"
    );
    failure(ErrorCode::GuestTimeout, &config.name, what)
}

/// `request_bytes` is the size of the request that it held, if any.
pub fn end(config: &ModuleConfig, end: &End, request_bytes: Option<usize>) -> Failure {
    let table = config.table();
    let (code, what) = match &end.cause {
        Cause::NoFiles(error) => (
            ErrorCode::ModuleUnavailable,
            format!(
                "cannot have its files ({error}); check its mounts, free some space, or set EXECUTA_WASM_STATE_DIR"
            ),
        ),
        Cause::BadSetting(setting) => return setting.clone().into(),
        Cause::MemoryLimit => (
            ErrorCode::GuestMemoryLimit,
            format!("ran out of memory at its limit of {}; raise `memory` under {table}", ByteSize(config.memory)),
        ),
        Cause::DiskLimit => (
            ErrorCode::GuestDiskLimit,
            format!(
                "tried to fill /tmp, /home and /app past its limit of {}; delete files, or raise `disk` under {table}",
                ByteSize(config.disk)
            ),
        ),
        Cause::HandleLimit(limit) => (
            ErrorCode::GuestTrap,
            format!("had more than {limit} files and other handles open; close those that it is done with"),
        ),
        Cause::BusyWhileIdle => (
            ErrorCode::GuestTimeout,
            "was stopped for using the CPU with no call; it should wait on its stdin between calls".into(),
        ),
        Cause::Trapped(_) if end.last_words.text.contains(THREAD_PANIC) => (
            ErrorCode::GuestTrap,
            "tried to start a thread, and the sandbox has no threads; do that work on the main thread".into(),
        ),
        // Go's runtime ends a panic with an exit.
        Cause::Trapped(_) | Cause::Exited(1..) if end.last_words.is_panic => (ErrorCode::GuestTrap, "panicked".into()),
        Cause::Trapped(trap) => (ErrorCode::GuestTrap, format!("crashed ({trap})")),
        Cause::Exited(status) => {
            let holding =
                request_bytes.map(|size| format!(" before answering a request of {size} bytes")).unwrap_or_default();
            (
                ErrorCode::GuestExited,
                format!("exited with status {status}{holding}; a tool must serve until its stdin closes"),
            )
        }
        Cause::Stopped => (ErrorCode::GuestExited, "was stopped by the host".into()),
    };
    let last_words: String = end.last_words.text.chars().take(MAX_LAST_WORDS_CHARS).collect();
    let stderr = if last_words.is_empty() { String::new() } else { format!(". Its stderr: {last_words}") };
    let place =
        end.place.as_ref().map(|place| format!("{} at {place}", if what.contains(';') { ". It was" } else { "" }));
    failure(code, &config.name, what + &place.unwrap_or_default() + &stderr)
}

pub fn failing_to_start(module: &str, failures: u32, last: &Failure) -> Failure {
    let last = &last.message;
    unavailable(
        module,
        format!("it failed to start {failures} times in a row, and is tried again shortly. The last time: {last}"),
    )
}

pub fn protocol(module: &str, what: impl Display) -> Failure {
    failure(ErrorCode::GuestProtocol, module, format!("broke the protocol: {what}"))
}

pub fn too_large(module: &str, size: Option<u64>) -> Failure {
    let size = size.map(|size| format!(" of {size} bytes")).unwrap_or_default();
    let what = format!(
        "gave a result{size}, above Anna's limit of {MAX_RESULT_BYTES}; upload the data and return a link to it"
    );
    failure(ErrorCode::ResultTooLarge, module, what)
}

pub fn busy(config: &ModuleConfig, held_bytes: usize) -> Failure {
    let what =
        format!("already holds {} MiB of requests; try again shortly, or {}", held_bytes >> 20, more_room(config));
    failure(ErrorCode::HostBusy, &config.name, what)
}

/// `serving` is the version that took its place.
pub fn rolled_back(module: &str, Rollback { version, digest, reason }: &Rollback, serving: &str) -> String {
    format!(
        "module \"{module}\" was rolled back from {version} to {serving}, and will not take {digest} again: {reason}"
    )
}

pub fn unavailable(module: &str, why: impl Display) -> Failure {
    failure(ErrorCode::ModuleUnavailable, module, format!("is unavailable: {why}"))
}
