//! A new version's handshake, while the old one serves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::bridge::anna::Anna;
use crate::bridge::launcher::Launcher;
use crate::bridge::loader::Setback;
use crate::bridge::version::Version;
use crate::bridge::worker::{Report, Worker};
use crate::bridge::{explain, scheduler};
use crate::protocol::Failure;

/// Its worker never gets a call, and stops when this is dropped.
pub struct Trial {
    worker: Box<Worker>,
    until: Instant,
}

impl Trial {
    pub fn start(version: Arc<Version>, launcher: &Launcher, now: Instant) -> Result<Self, Setback> {
        let worker = launcher.start_trial(version, now).map_err(|failure| Setback::passing(failure.message))?;
        Ok(Self { worker: worker.into(), until: now + scheduler::start_limit(&launcher.setup().config) })
    }

    pub fn version(&self) -> &Arc<Version> {
        self.worker.version()
    }

    pub fn until(&self) -> Instant {
        self.until
    }

    /// Gives the outcome, once there is one.
    pub fn on_output(&mut self, anna: &mut Anna, now: Instant) -> Option<Result<(), Setback>> {
        let mut first = None;
        self.worker.collect(anna, now, |report, _| _ = first.get_or_insert(report));
        Some(match first? {
            Report::Ended(end) => Err(failed(&self.worker.cause(&end, None))),
            Report::Ready | Report::Answer(..) => Ok(()),
        })
    }

    pub fn on_timeout(&mut self, stall: Option<Duration>, now: Instant) -> Result<(), Setback> {
        self.until += stall.unwrap_or_default();
        let config = &self.version().grants().config;
        if now < self.until {
            return Ok(());
        }
        Err(failed(&explain::never_started(config, scheduler::start_limit(config))))
    }
}

/// A crash or a silence may be the machine's doing as well as the module's.
fn failed(failure: &Failure) -> Setback {
    Setback::passing(format!("in its trial, {}", failure.message))
}
