//! When to stop waiting for a plugin.

use std::future::pending;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

pub enum Until {
    /// For as long as it takes. A host enforces deadlines of its own.
    Answered,
    Deadline(Instant),
    /// Another thread says when, by cancelling the token.
    Interrupted(CancellationToken),
}

impl Until {
    pub fn after(wait: Duration) -> Self {
        Self::Deadline(Instant::now() + wait)
    }

    pub fn has_come(&self) -> bool {
        match self {
            Self::Answered => false,
            Self::Deadline(deadline) => Instant::now() >= *deadline,
            Self::Interrupted(token) => token.is_cancelled(),
        }
    }

    pub(super) async fn comes(&self) {
        match self {
            Self::Answered => pending().await,
            Self::Deadline(deadline) => tokio::time::sleep_until((*deadline).into()).await,
            Self::Interrupted(token) => token.cancelled().await,
        }
    }
}
