//! One module of the config: its versions, and the pool that runs the current one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::anna::Anna;
use super::call::{self, Call};
use super::conduct::Conduct;
use super::download::Download;
use super::explain;
use super::ids::TRIAL;
use super::launcher::Launcher;
use super::loader::Loaded;
use super::pool::{self, Load, Pool};
use super::record::Record;
use super::scheduler::Job;
use super::version::{Undescribed, Version};
use super::versions::{Outcome, Versions};
use super::worker::Worker;
use crate::config::{Config, ModuleConfig};
use crate::grants::Chooser;
use crate::log::trace::{self, Subject};
use crate::protocol::{Failure, Json, Manifest, Object};

pub struct Module {
    versions: Versions,
    pool: Pool,
    launcher: Launcher,
    record: Record,
    /// `None` unless the module has settings.
    chooser: Option<Chooser>,
}

/// What is known of a module's tools.
pub enum Listing<'a> {
    Pending,
    Known,
    Undescribed(&'a Undescribed),
    Failed(&'a Failure),
}

/// Questions.
impl Module {
    pub fn new(versions: Versions, launcher: Launcher, record: Record, conduct: Option<Conduct>, all: &Config) -> Self {
        let config = launcher.setup().config.clone();
        let chooser = config.settings().next().map(|_| Chooser::new(all, config.clone()));
        Self { versions, pool: Pool::new(config, conduct), launcher, record, chooser }
    }

    pub fn config(&self) -> &ModuleConfig {
        &self.launcher.setup().config
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn version(&self) -> Option<&Arc<Version>> {
        self.versions.current()
    }

    pub fn manifest(&self) -> Option<&Arc<Manifest>> {
        self.versions.manifest()
    }

    pub fn listing(&self) -> Listing<'_> {
        match (self.manifest(), self.version().and_then(|version| version.description())) {
            (Some(_), _) => Listing::Known,
            (_, Some(Err(undescribed))) => Listing::Undescribed(undescribed),
            _ if self.pool.scheduler().seeks_manifest() => Listing::Pending,
            _ => self.trouble().map_or(Listing::Pending, Listing::Failed),
        }
    }

    /// The manifest of a version that now needs only the session's approval.
    pub fn proposal(&self) -> Option<&Arc<Manifest>> {
        self.versions.proposal()
    }

    /// Why the module cannot serve, if it cannot.
    pub fn trouble(&self) -> Option<&Failure> {
        self.versions.failure().or_else(|| self.pool.scheduler().failed_start())
    }

    pub fn is_on_probation(&self) -> bool {
        self.pool.is_on_probation()
    }

    /// In words, if the version serves because a later one was rolled back.
    pub fn rollback(&self) -> Option<String> {
        let version = self.version()?;
        Some(explain::rolled_back(&self.config().name, version.standing().in_place_of.as_ref()?, version.number()))
    }

    pub fn is_loading(&self) -> bool {
        self.versions.is_loading()
    }

    /// When the instance that is to give the manifest was started.
    pub fn starting_since(&self) -> Option<Instant> {
        self.pool.scheduler().starting_since()
    }

    pub fn load(&self) -> Load {
        let load = self.pool.load();
        Load { instances: load.instances + usize::from(self.versions.has_trial()), ..load }
    }
}

/// Events. [`Module::act`] must follow each.
impl Module {
    /// Carries out what the events have led to, and gives when [`Self::on_timeout`] is due.
    pub fn act(&mut self, anna: &mut Anna, now: Instant) -> Option<Instant> {
        self.pool.act(&self.launcher, anna, &mut self.record, now);
        self.pool.take_ruling().into_iter().for_each(|reason| self.versions.roll_back(reason));
        self.pool.scheduler().alarm().into_iter().chain(self.versions.alarm()).min()
    }

    pub fn on_initialize(&mut self, params: Json) {
        self.launcher.set_initialize_params(params);
    }

    pub fn submit(&mut self, mut job: Job<Call>, anna: &mut Anna, now: Instant) {
        self.record.note_call();
        self.versions.retry_if_due(now);
        if let Some(failure) = self.versions.refusal() {
            return pool::fail(job.call, failure.clone(), anna, &mut self.record);
        }
        if let Some(Err(setting)) = self.chooser.as_mut().map(|chooser| call::read_settings(&mut job, chooser)) {
            return pool::fail(job.call, setting.into(), anna, &mut self.record);
        }
        call::strip_prefix(&mut job, &self.config().tool_prefix);
        self.pool.submit(job, now);
    }

    /// Has a plain module asked for its manifest, unless it is backing off.
    pub fn seek_manifest(&mut self, now: Instant) {
        self.versions.retry_if_due(now);
        if self.versions.failure().is_none() && self.manifest().is_none() {
            self.pool.seek_manifest(now);
        }
    }

    pub fn on_promised(&mut self) {
        self.versions.on_promised();
    }

    pub fn worker(&mut self, number: u64) -> Option<&mut Worker> {
        self.pool.worker(number)
    }

    pub fn on_output(&mut self, worker: u64, anna: &mut Anna, now: Instant) {
        if worker != TRIAL {
            return self.pool.on_output(worker, anna, &mut self.record, now);
        }
        let outcome = self.versions.on_trial_output(anna, now);
        self.apply(outcome, now);
    }

    pub fn on_file_changed(&mut self) {
        self.versions.on_file_changed();
    }

    pub fn on_downloaded(&mut self, download: Download) {
        self.versions.on_downloaded(download);
    }

    pub fn on_update_failed(&mut self, why: &str) {
        self.record.note_error(why);
    }

    pub fn on_loaded(&mut self, load: u64, loaded: Loaded, now: Instant) {
        let outcome = self.versions.on_loaded(load, loaded, &self.launcher, now);
        self.apply(outcome, now);
    }

    /// `conflict` says how the proposal clashes with another module, if it does.
    pub fn settle_proposal(&mut self, conflict: Option<String>, now: Instant) {
        let outcome = self.versions.settle_proposal(conflict, now);
        self.apply(outcome, now);
    }

    /// `stall` is for how long the host has just stood still, if it has.
    pub fn on_timeout(&mut self, stall: Option<Duration>, now: Instant) {
        let outcome = self.versions.on_timeout(stall, now);
        self.apply(outcome, now);
        self.pool.on_timeout(stall, now);
    }

    pub fn on_input_closed(&mut self) {
        self.pool.on_input_closed();
    }

    pub fn fail_all(&mut self, why: &str, anna: &mut Anna) {
        self.pool.fail_all(&explain::unavailable(&self.config().name, why), anna, &mut self.record);
    }

    /// Starts nothing more, and lets the guests exit.
    pub fn close(&mut self, now: Instant) {
        self.versions.close();
        self.pool.close(now);
    }

    fn trace_swap(&self, details: impl FnOnce() -> Object) {
        trace::record(Subject { module: Some(&self.config().name), ..Subject::default() }, "swap", details);
    }

    fn note_any_rollback(&mut self) {
        self.rollback().inspect(|rollback| self.record.note_error(rollback));
    }

    fn apply(&mut self, outcome: Option<Outcome>, now: Instant) {
        match outcome {
            None => {}
            Some(Outcome::First(version)) => {
                self.pool.install(version, now);
                self.note_any_rollback();
            }
            Some(Outcome::Swapped(version)) => {
                // First, so that all is written down once the log tells of it.
                self.pool.install(version.clone(), now);
                let number = version.number();
                tracing::info!("module \"{}\" is now version {number} ({})", self.config().name, version.digest());
                self.trace_swap(|| Object::default().with("version", number).with("digest", version.digest()));
                self.record.note_swap();
                self.note_any_rollback();
            }
            Some(Outcome::Refused(why)) => {
                self.trace_swap(|| Object::default().with("refused", why.as_str()));
                self.record.note_error(&why);
            }
            Some(Outcome::Unavailable(failure)) => {
                self.record.note_error(&failure.message);
                self.pool.on_unavailable(&failure);
            }
        }
    }
}
