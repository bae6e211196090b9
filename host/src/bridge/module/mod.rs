//! One module of the config: its versions, its queue, and the workers that serve it.

mod dispatch;
mod swap;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use swap::Candidate;

use super::call::{Call, Queue};
use super::explain::{self, Stage};
use super::link::Link;
use super::loader::{Loader, Source};
use super::version::{Description, Undescribed, Version};
use super::worker::{Worker, WorkerId};
use crate::config::{Mode, ModuleConfig};
use crate::protocol::{Failure, Manifest};
use crate::sandbox::Setup;

/// The wait after a second failed start in a row. It doubles with each further one.
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(30);

pub struct Module {
    index: usize,
    pub config: Arc<ModuleConfig>,
    is_lone: bool,
    setup: Arc<Setup>,
    /// `None` for a scratch one.
    home: Option<PathBuf>,
    loader: Arc<Loader>,
    is_loading: bool,
    /// What arrived while a load was under way.
    reloads: Vec<Source>,
    /// The manifest from the file, while there is no compiled version to hold it.
    sealed: Option<Arc<Manifest>>,
    /// Why there is no version, once a load has failed.
    load_failure: Option<Failure>,
    current: Option<Arc<Version>>,
    /// When `current` last changed.
    installed: Instant,
    candidate: Option<Candidate>,
    /// What Anna was last told, and may have cached.
    pub described: Option<Arc<Manifest>>,
    wants_manifest: bool,
    queue: Queue,
    /// In the order of their starts, and so of their numbers.
    workers: Vec<Worker>,
    backoff: Option<Backoff>,
}

struct Backoff {
    failures: u32,
    until: Instant,
    cause: Failure,
}

pub struct Load {
    pub queued: usize,
    pub running: usize,
    pub instances: usize,
    /// Those of the instances that run a version which has been replaced.
    pub old_instances: usize,
}

/// What is known of a module's tools.
pub enum Listing<'a> {
    Pending,
    Known(&'a Arc<Manifest>),
    Undescribed(&'a Undescribed),
    Failed(&'a Failure),
}

impl Module {
    /// Starts loading at once.
    pub fn new(index: usize, is_lone: bool, setup: Arc<Setup>, home: Option<PathBuf>, loader: Arc<Loader>) -> Self {
        Self {
            index,
            config: setup.config.clone(),
            is_lone,
            setup,
            home,
            sealed: loader.start_first(),
            loader,
            is_loading: true,
            reloads: Vec::new(),
            load_failure: None,
            current: None,
            installed: Instant::now(),
            candidate: None,
            described: None,
            wants_manifest: false,
            queue: Queue::default(),
            workers: Vec::new(),
            backoff: None,
        }
    }

    pub fn listing(&self) -> Listing<'_> {
        let description = self.current.as_ref().and_then(|version| version.description.get());
        match (description.map(|description| &description.manifest), &self.sealed) {
            (Some(Ok(manifest)), _) | (None, Some(manifest)) => Listing::Known(manifest),
            (Some(Err(undescribed)), _) => Listing::Undescribed(undescribed),
            _ => self.trouble().filter(|_| !self.wants_manifest).map_or(Listing::Pending, Listing::Failed),
        }
    }

    pub fn manifest(&self) -> Option<&Arc<Manifest>> {
        match self.listing() {
            Listing::Known(manifest) => Some(manifest),
            _ => None,
        }
    }

    /// Has a plain module asked for its manifest, unless it is backing off.
    pub fn seek_manifest(&mut self, link: &mut Link) {
        if self.load_failure.is_none()
            && !self.is_backing_off()
            && matches!(self.listing(), Listing::Pending | Listing::Failed(_))
        {
            self.wants_manifest = true;
            self.dispatch(link);
        }
    }

    /// Why the module cannot serve, if it cannot.
    pub fn trouble(&self) -> Option<&Failure> {
        let failed_start = self.backoff.as_ref().filter(|_| !self.has_serving_worker());
        self.load_failure.as_ref().or(failed_start.map(|backoff| &backoff.cause))
    }

    pub fn version(&self) -> Option<&Version> {
        self.current.as_deref()
    }

    /// When the instance that is to give the manifest was started.
    pub fn starting_since(&self) -> Option<Instant> {
        self.workers.iter().filter(|worker| worker.is_starting() && !worker.is_trial).map(|worker| worker.started).min()
    }

    pub fn load(&self) -> Load {
        let is_old = |worker: &&Worker| !worker.is_trial && !self.is_current(&worker.version);
        Load {
            queued: self.queue.len(),
            running: self.workers.iter().map(Worker::live_calls).sum(),
            instances: self.workers.len(),
            old_instances: self.workers.iter().filter(is_old).count(),
        }
    }

    fn is_current(&self, version: &Arc<Version>) -> bool {
        self.current.as_ref().is_some_and(|current| Arc::ptr_eq(current, version))
    }

    pub fn submit(&mut self, mut call: Call, link: &mut Link) {
        call.module = Some(self.index);
        link.records[self.index].calls += 1;
        if let Some(failure) = self.refusal() {
            return link.fail(call, failure);
        }
        if let Some(tool) = call.tool.strip_prefix(&self.config.tool_prefix).filter(|tool| tool.len() < call.tool.len())
        {
            let tool = tool.to_owned();
            call.params().into_iter().for_each(|params| params.set("tool", tool.as_str()));
            call.tool = tool;
        }
        let now = Instant::now();
        if let Some(version) = &self.current {
            set_limits(&mut call, version, &self.config, now);
        }
        if let Some(limit) = call.deadline.passed(now) {
            return link.fail(call, explain::timeout(&self.config, limit, Stage::Late));
        }
        let expiry = call.deadline.at();
        match self.queue.push(call, link) {
            Some(call) => link.fail(call, explain::busy(&self.config)),
            None => self.dispatch_call(link),
        }
        if !self.queue.is_empty() || self.config.mode == Mode::Shared {
            // A call that waits may cut an overdue worker's grace short.
            self.workers.iter().for_each(|worker| link.wake_at(worker.grace_end(expiry)));
        }
    }

    pub fn worker(&mut self, id: WorkerId) -> Option<&mut Worker> {
        self.position(id).map(|position| &mut self.workers[position])
    }

    fn position(&self, id: WorkerId) -> Option<usize> {
        self.workers.binary_search_by_key(&id.number, |worker| worker.id.number).ok()
    }

    pub fn workers(&mut self) -> impl Iterator<Item = &mut Worker> {
        self.workers.iter_mut()
    }

    pub fn on_output(&mut self, id: WorkerId, link: &mut Link) {
        let Some(position) = self.position(id) else {
            return;
        };
        let (version, is_trial) = (self.workers[position].version.clone(), self.workers[position].is_trial);
        let is_current = self.is_current(&version) && !is_trial;
        let worker = &mut self.workers[position];
        let news = worker.collect(link);
        if self.backoff.is_some() && is_current && worker.has_read_a_call() {
            self.backoff = None;
        }
        if news.described.is_none() && news.ended.is_none() {
            return self.dispatch_to(position..position + 1, link);
        }
        if let Some(response) = news.described {
            version.description.get_or_init(|| Description::from_response(response, &self.config, self.is_lone));
            if is_trial {
                worker.stop(None);
                self.on_trial(&version, Ok(()), link);
            } else if is_current {
                self.on_described(link);
            }
        }
        if let Some(end) = news.ended {
            let remains = self.workers.remove(position).into_remains(&end, !self.queue.is_empty(), link);
            self.queue.put_back(remains.unread);
            match remains.failed_start {
                Some(failure) if is_trial => self.on_trial(&version, Err(failure), link),
                Some(failure) if is_current => self.on_failed_start(failure, link),
                _ => {}
            }
        }
        self.dispatch(link);
    }

    pub fn check_time(&mut self, now: Instant, link: &mut Link) {
        let stage = match &self.current {
            None => Stage::Compiling,
            Some(_) if !self.has_serving_worker() && self.starting_since().is_some() => Stage::Starting,
            Some(_) => Stage::Queued,
        };
        for (call, limit) in self.queue.take_expired(now) {
            link.fail(call, explain::timeout(&self.config, limit, stage));
        }
        let queue_expiry = self.queue.earliest_expiry();
        link.wake_at(queue_expiry);
        self.workers.iter_mut().for_each(|worker| worker.check_time(now, queue_expiry, link));
        self.suggest_mode(now);
        self.dispatch(link);
    }

    pub fn fail_all(&mut self, failure: &Failure, link: &mut Link) {
        self.fail_queue(failure, link);
        self.workers.iter_mut().for_each(|worker| worker.fail_calls(failure, link));
    }

    /// Starts nothing more, and lets the guests exit.
    pub fn close(&mut self, link: &mut Link) {
        (self.wants_manifest, self.candidate) = (false, None);
        self.workers.iter_mut().for_each(|worker| worker.close(link));
    }

    fn refusal(&self) -> Option<Failure> {
        if self.current.is_none() {
            // A new file may be about to mend it.
            return self.load_failure.clone().filter(|_| !self.is_loading && self.candidate.is_none());
        }
        let backoff = self.backoff.as_ref().filter(|_| self.is_backing_off() && !self.has_serving_worker())?;
        let (failures, cause) = (backoff.failures, &backoff.cause.message);
        Some(explain::unavailable(
            &self.config.name,
            format!("it failed to start {failures} times in a row, and is tried again shortly. The last time: {cause}"),
        ))
    }

    /// The tools' own timeouts are known now.
    fn on_described(&mut self, link: &mut Link) {
        self.wants_manifest = false;
        link.has_news = true;
        self.start_clocks(link);
    }

    fn start_clocks(&mut self, link: &mut Link) {
        let Some(version) = &self.current else {
            return;
        };
        let now = Instant::now();
        for call in self.queue.iter_mut() {
            set_limits(call, version, &self.config, now);
            link.wake_at(call.deadline.at());
        }
    }

    fn on_failed_start(&mut self, cause: Failure, link: &mut Link) {
        let failures = self.backoff.as_ref().map_or(0, |backoff| backoff.failures).saturating_add(1);
        // One failure may be chance, so the next call may try again at once.
        let doublings = failures.checked_sub(2);
        let wait = doublings.map_or(Duration::ZERO, |count| FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(count)));
        link.note_error(self.index, &cause.message);
        if !self.has_serving_worker() {
            self.fail_queue(&cause, link);
        }
        self.backoff = Some(Backoff { failures, until: Instant::now() + wait.min(MAX_BACKOFF), cause });
        (self.wants_manifest, link.has_news) = (false, true);
    }

    fn fail_queue(&mut self, failure: &Failure, link: &mut Link) {
        self.queue.take_all().into_iter().for_each(|call| link.fail(call, failure.clone()));
    }

    fn is_backing_off(&self) -> bool {
        self.backoff.as_ref().is_some_and(|backoff| Instant::now() < backoff.until)
    }

    fn has_serving_worker(&self) -> bool {
        self.workers.iter().any(|worker| worker.is_serving() && !worker.is_trial)
    }
}

fn set_limits(call: &mut Call, version: &Version, config: &ModuleConfig, now: Instant) {
    let tool_timeout = version.manifest().and_then(|manifest| manifest.tool(&call.tool)?.timeout);
    call.deadline.set_limits(tool_timeout, config.timeout, now);
}
