//! Blocking waits that end as soon as their compile is no longer wanted, and wake for nothing else.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use futures::task::ArcWake;
use tokio_util::sync::CancellationToken;

use crate::sandbox::compile_error::CompileError;

struct Sleeper(Thread);

impl ArcWake for Sleeper {
    fn wake_by_ref(sleeper: &Arc<Self>) {
        sleeper.0.unpark();
    }
}

pub fn until<T>(event: impl Future<Output = T>, unwanted: &CancellationToken) -> Result<T, CompileError> {
    at_most(Duration::MAX, event, unwanted)?.ok_or(CompileError::Unwanted)
}

/// Gives `None` once `limit` has passed.
pub fn at_most<T>(
    limit: Duration,
    event: impl Future<Output = T>,
    unwanted: &CancellationToken,
) -> Result<Option<T>, CompileError> {
    let end = Instant::now().checked_add(limit);
    let waker = futures::task::waker(Sleeper(thread::current()).into());
    let mut context = Context::from_waker(&waker);
    let (mut event, mut cancelled) = (pin!(event), pin!(unwanted.cancelled()));
    while cancelled.as_mut().poll(&mut context).is_pending() {
        if let Poll::Ready(value) = event.as_mut().poll(&mut context) {
            return Ok(Some(value));
        }
        match end.map(|end| end.saturating_duration_since(Instant::now())) {
            None => thread::park(),
            Some(Duration::ZERO) => return Ok(None),
            Some(left) => thread::park_timeout(left),
        }
    }
    Err(CompileError::Unwanted)
}
