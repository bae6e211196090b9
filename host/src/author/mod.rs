//! What an author does before Anna is involved: start a project, build it, try it and release it.

/// Tells the author something on stderr, after whatever the log still holds.
macro_rules! note {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        $crate::log::flush();
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), $($format)*);
    }};
}

pub mod build;
pub mod call;
mod cases;
pub mod check;
pub mod dev;
mod difference;
pub mod inspect;
pub mod interrupt;
mod json_file;
mod json_text;
pub mod language;
mod listing;
mod naming;
pub mod new;
pub mod pack;
pub mod platform;
mod releasable;
mod rights;
pub mod rollback;
pub mod sdk;
mod settings;
mod stamps;
mod starters;
pub mod test;

/// A mistake in what the command line says or names, as opposed to a failure of the work.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct UsageError(pub anyhow::Error);
