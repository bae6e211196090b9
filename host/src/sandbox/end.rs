//! Why a guest ended.

use std::fmt;

use wasmtime::Trap;
use wasmtime::component::ResourceTableError;
use wasmtime_wasi::I32Exit;

use super::limits::HANDLES;
use crate::grants::BadSetting;
use crate::log::LastWords;

/// How the guest ended by itself, or why it was stopped.
pub type Outcome = Result<wasmtime::Result<()>, Cause>;

#[derive(Debug)]
pub struct End {
    pub cause: Cause,
    pub last_words: LastWords,
    /// The source line of a trap or a panic, such as `main.c:12 in parse`.
    pub place: Option<String>,
}

#[derive(Debug)]
pub enum Cause {
    Exited(i32),
    Trapped(String),
    /// It never ran: `/app` could not be filled, a folder could not be opened, or its mounts hang.
    NoFiles(std::io::Error),
    /// It never ran, as the folder that a setting names is refused.
    BadSetting(BadSetting),
    MemoryLimit,
    DiskLimit,
    HandleLimit(usize),
    BusyWhileIdle,
    /// By [`super::Instance::stop`].
    Stopped,
}

/// The trap of an operation that would cross `disk`.
#[derive(Debug, thiserror::Error)]
#[error("it would cross `disk`")]
pub struct DiskFull;

/// Ends a guest before it has run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoFolders(pub String);

impl End {
    pub fn is_clean_exit(&self) -> bool {
        matches!(self.cause, Cause::Exited(0))
    }
}

/// Completes "it …".
impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(formatter, "exited with status {status}"),
            Self::Trapped(why) => write!(formatter, "trapped: {why}"),
            Self::NoFiles(error) => write!(formatter, "could not have its files at /app: {error}"),
            Self::BadSetting(setting) => write!(formatter, "did not start: {setting}"),
            Self::MemoryLimit => formatter.write_str("passed its `memory` limit"),
            Self::DiskLimit => formatter.write_str("passed its `disk` limit"),
            Self::HandleLimit(limit) => write!(formatter, "opened over {limit} handles"),
            Self::BusyWhileIdle | Self::Stopped => formatter.write_str("was stopped"),
        }
    }
}

impl Cause {
    pub(super) fn of(outcome: Outcome, was_refused_memory: bool) -> Self {
        let error = match outcome {
            Err(cause) => return cause,
            Ok(Ok(())) => return Self::Exited(0),
            Ok(Err(error)) => error,
        };
        tracing::debug!("a guest ended with: {error:?}");
        if let Some(NoFolders(why)) = error.downcast_ref() {
            return Self::NoFiles(std::io::Error::other(why.clone()));
        }
        if let Some(setting) = error.downcast_ref::<BadSetting>() {
            return Self::BadSetting(setting.clone());
        }
        match (error.downcast_ref::<I32Exit>(), error.downcast_ref::<Trap>()) {
            (Some(I32Exit(0)), _) => Self::Exited(0),
            _ if error.is::<DiskFull>() => Self::DiskLimit,
            _ if was_refused_memory => Self::MemoryLimit,
            (Some(I32Exit(status)), _) => Self::Exited(*status),
            (_, Some(Trap::StackOverflow)) => Self::Trapped("stack overflow".into()),
            (_, Some(Trap::MemoryOutOfBounds)) => {
                Self::Trapped("memory access out of bounds: a stack overflow or a bad pointer".into())
            }
            (_, Some(Trap::UnreachableCodeReached)) => Self::Trapped("it aborted".into()),
            _ if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) => Self::HandleLimit(*HANDLES),
            _ => Self::Trapped(error.root_cause().to_string()),
        }
    }
}
