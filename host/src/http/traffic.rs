//! When a request's bytes last moved, in either direction.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::error::HttpError;
use super::permit::Permit;
use crate::lock;

pub struct Traffic {
    /// The invokes that it is a sign of life for. The request ends with the last of them.
    permits: Vec<Arc<Permit>>,
    last: Mutex<Instant>,
}

impl Traffic {
    pub fn new(permits: Vec<Arc<Permit>>) -> Arc<Self> {
        Arc::new(Self { permits, last: Instant::now().into() })
    }

    pub fn have_invokes_ended(&self) -> bool {
        !self.permits.is_empty() && self.permits.iter().all(|permit| permit.has_ended())
    }

    pub fn note(&self) {
        let now = Instant::now();
        *lock(&self.last) = now;
        self.permits.iter().for_each(|permit| permit.note_traffic(now));
    }

    /// Gives `work` up when the invokes end. The host's own requests have none.
    pub fn during_invokes<T>(
        &self,
        work: impl Future<Output = Result<T, HttpError>>,
    ) -> impl Future<Output = Result<T, HttpError>> {
        // A request's is many kilobytes, which each future and task around it would copy.
        let work = Box::pin(work);
        let all_ended = async {
            for permit in &self.permits {
                permit.ended().await;
            }
        };
        async {
            tokio::select! {
                biased;
                () = all_ended, if !self.permits.is_empty() => Err(HttpError::InvokeEnded),
                outcome = work => outcome,
            }
        }
    }

    /// Gives `work` up once nothing has moved for `limit`, counted from now at the earliest.
    pub async fn unless_silent<T>(
        &self,
        limit: Option<Duration>,
        work: impl Future<Output = T>,
    ) -> Result<T, HttpError> {
        let (mut work, mut left) = (std::pin::pin!(work), limit);
        while let Some(wait) = left {
            if let Ok(outcome) = tokio::time::timeout(wait, &mut work).await {
                return Ok(outcome);
            }
            left =
                Some(limit.and_then(|limit| limit.checked_sub(lock(&self.last).elapsed())).ok_or(HttpError::TimedOut)?);
        }
        Ok(work.await)
    }
}
