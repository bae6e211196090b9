//! One connection, and the hold that requests have on it.
//!
//! The client library would wait for ever to finish a write to a server that has stalled, so
//! a connection that no request wants any more is cut from beneath it.

use std::sync::{Arc, Mutex, Weak};

use http::Extensions;
use hyper_util::client::legacy::connect::CaptureConnection;
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};

use super::traffic::Traffic;
use crate::lock;

pub struct Line {
    is_http2: bool,
    usage: Mutex<Usage>,
    closed: CancellationToken,
}

#[derive(Default)]
struct Usage {
    requests: u64,
    under_way: usize,
    /// A request ended badly on it, so it takes no other.
    is_spoilt: bool,
    /// Its last write had to wait.
    is_blocked: bool,
    /// Over HTTP/1, the one request whose bytes it carries.
    sole: Weak<Traffic>,
}

/// One request's hold on whichever connection the library gives it.
pub struct Lease {
    capture: CaptureConnection,
    traffic: Arc<Traffic>,
    line: Option<Arc<Line>>,
    /// The library can no longer pick another.
    is_settled: bool,
    is_reused: bool,
    leaves_it_fit: bool,
}

impl Line {
    /// It is cut when `closed` is cancelled.
    pub fn new(is_http2: bool, closed: CancellationToken) -> Arc<Self> {
        Arc::new(Self { is_http2, usage: Mutex::default(), closed })
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub fn closed(&self) -> WaitForCancellationFutureOwned {
        self.closed.clone().cancelled_owned()
    }

    pub fn note_traffic(&self) {
        lock(&self.usage).sole.upgrade().inspect(|traffic| traffic.note());
    }

    pub fn set_blocked(&self, is_blocked: bool) {
        self.change(|usage| usage.is_blocked = is_blocked);
    }

    fn change(&self, change: impl FnOnce(&mut Usage)) {
        let mut usage = lock(&self.usage);
        change(&mut usage);
        if usage.under_way == 0 && (usage.is_spoilt || usage.is_blocked) {
            self.close();
        }
    }
}

impl Lease {
    pub fn new(capture: CaptureConnection, traffic: Arc<Traffic>) -> Self {
        Self { capture, traffic, line: None, is_settled: false, is_reused: false, leaves_it_fit: false }
    }

    /// Takes hold of the request's connection. The library picks another if the first was closed before a byte went out.
    pub fn follow(&mut self) {
        let mut extras = Extensions::new();
        self.capture.connection_metadata().iter().for_each(|connected| connected.get_extras(&mut extras));
        self.hold(&extras);
    }

    /// Once the request has failed, or has a response, whose `extras` name its connection.
    pub fn settle(&mut self, extras: Option<&Extensions>) {
        match extras {
            Some(extras) => self.hold(extras),
            None => self.follow(),
        }
        self.is_settled = true;
    }

    fn hold(&mut self, extras: &Extensions) {
        let is_new = |line: &&Arc<Line>| self.line.as_ref().is_none_or(|held| !Arc::ptr_eq(held, line));
        let Some(line) = extras.get().filter(is_new).cloned() else {
            return;
        };
        line.change(|usage| {
            self.is_reused = usage.requests > 0;
            (usage.requests, usage.under_way) = (usage.requests + 1, usage.under_way + 1);
            usage.sole = if line.is_http2 { Weak::new() } else { Arc::downgrade(&self.traffic) };
        });
        self.line.replace(line).inspect(|former| former.change(|usage| usage.under_way -= 1));
    }

    pub fn line(&self) -> Option<&Arc<Line>> {
        self.line.as_ref()
    }

    pub fn is_http2(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.is_http2)
    }

    pub fn is_reused(&self) -> bool {
        self.is_reused
    }

    /// Without this, the connection ends with the lease.
    pub fn leave_it_fit(&mut self) {
        self.leaves_it_fit = true;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.is_settled {
            self.follow();
        }
        let spoils = !self.leaves_it_fit;
        self.capture.connection_metadata().iter().filter(|_| spoils).for_each(|connected| connected.poison());
        if let Some(line) = &self.line {
            line.change(|usage| (usage.under_way, usage.is_spoilt) = (usage.under_way - 1, usage.is_spoilt || spoils));
        }
    }
}
