//! A module's workers. It tells the scheduler what they do, and does what the scheduler decides.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::anna::Anna;
use super::call::Call;
use super::conduct::Conduct;
use super::explain::{self, Stage};
use super::ids::Turn;
use super::launcher::Launcher;
use super::record::Record;
use super::scheduler::{self, Action, Farewell, Job, Remains, Scheduler, StopReason, Timing};
use super::version::Version;
use super::worker::{Report, Worker};
use crate::config::ModuleConfig;
use crate::protocol::Failure;
use crate::sandbox::{Cause, End};

pub struct Pool {
    config: Arc<ModuleConfig>,
    scheduler: Scheduler<Call, Arc<Version>>,
    /// One for each of the scheduler's seats, by its number. Boxed, as a map moves its values about.
    workers: BTreeMap<u64, Box<Worker>>,
    /// `None` unless the module is updated.
    conduct: Option<Conduct>,
}

pub struct Load {
    pub queued: usize,
    pub running: usize,
    pub instances: usize,
    /// Those of the instances that run a version which has been replaced.
    pub old_instances: usize,
}

impl Pool {
    pub fn new(config: Arc<ModuleConfig>, conduct: Option<Conduct>) -> Self {
        Self { scheduler: Scheduler::new(config.clone()), config, workers: BTreeMap::new(), conduct }
    }

    /// For questions. Only the pool tells it anything.
    pub fn scheduler(&self) -> &Scheduler<Call, Arc<Version>> {
        &self.scheduler
    }

    pub fn is_on_probation(&self) -> bool {
        self.conduct.as_ref().is_some_and(Conduct::is_on_probation)
    }

    /// Why the version is to be rolled back, once.
    pub fn take_ruling(&mut self) -> Option<String> {
        self.conduct.as_mut()?.take_ruling()
    }

    pub fn load(&self) -> Load {
        let is_old = |version| self.scheduler.version().is_none_or(|current| !Arc::ptr_eq(current, version));
        Load {
            queued: self.scheduler.queued(),
            running: self.scheduler.running(),
            instances: self.workers.len(),
            old_instances: self.workers.values().filter(|worker| is_old(worker.version())).count(),
        }
    }

    pub fn worker(&mut self, number: u64) -> Option<&mut Worker> {
        self.workers.get_mut(&number).map(Box::as_mut)
    }

    pub fn install(&mut self, version: Arc<Version>, now: Instant) {
        self.conduct.iter_mut().for_each(|conduct| conduct.on_version(&version));
        self.scheduler.handle_version(version, now);
        pass_on_description(&mut self.scheduler, now);
    }

    pub fn on_unavailable(&mut self, failure: &Failure) {
        self.scheduler.handle_unavailable(failure);
    }

    pub fn seek_manifest(&mut self, now: Instant) {
        self.scheduler.handle_manifest_wanted(now);
    }

    pub fn submit(&mut self, job: Job<Call>, now: Instant) {
        // A worker may have gone stale while it was idle.
        while let Some(next) = self.scheduler.next_in_line(&job.folders)
            && let Some(worker) = self.workers.get_mut(&next)
        {
            self.scheduler.handle_status(next, worker.status_before_call(now), now);
            if self.scheduler.next_in_line(&job.folders) == Some(next) {
                break;
            }
        }
        self.scheduler.handle_call(job, now);
    }

    pub fn on_output(&mut self, number: u64, anna: &mut Anna, record: &mut Record, now: Instant) {
        let Some(worker) = self.workers.get_mut(&number) else {
            return;
        };
        let mut ended = None;
        let mut watched = self.conduct.as_mut().map(|conduct| (conduct, worker.version().clone()));
        worker.collect(anna, now, |report, anna| match report {
            Report::Ready => {
                watched.iter_mut().for_each(|(conduct, version)| conduct.on_start(version, None));
                self.scheduler.handle_ready(number, now);
                pass_on_description(&mut self.scheduler, now);
            }
            Report::Answer(turn, response) => {
                let name = &self.config.name;
                let watched = watched.as_mut().and_then(|it| Some((it, self.scheduler.timing(number, turn)?)));
                let Some(call) = self.scheduler.handle_answer(number, turn, now) else {
                    return tracing::debug!("module \"{name}\" answered a call after its deadline");
                };
                if let Some(((conduct, version), timing)) = watched {
                    conduct.on_answer(version, &call, response.as_ref().err(), timing, now);
                }
                let too_large = |size| explain::too_large(name, Some(size as u64));
                if let Err(failure) = response.and_then(|body| anna.respond(&call.id, body).map_err(too_large)) {
                    fail(call, failure, anna, record);
                }
            }
            Report::Ended(end) => ended = Some(end),
        });
        let status = if self.scheduler.queued() > 0 { worker.status_before_call(now) } else { worker.status() };
        self.scheduler.handle_status(number, status, now);
        ended.into_iter().for_each(|end| self.on_end(number, &end, anna, record, now));
    }

    pub fn on_timeout(&mut self, stall: Option<Duration>, now: Instant) {
        stall.into_iter().for_each(|stall| self.scheduler.handle_stall(stall, now));
        for (&number, worker) in &mut self.workers {
            worker.signs_of_life().for_each(|(turn, at)| self.scheduler.handle_life(number, turn, at));
            self.scheduler.handle_status(number, worker.status(), now);
        }
        self.scheduler.handle_timeout(now);
    }

    pub fn on_input_closed(&mut self) {
        self.workers.values_mut().for_each(|worker| worker.on_input_closed());
    }

    pub fn fail_all(&mut self, failure: &Failure, anna: &mut Anna, record: &mut Record) {
        for (number, turn, call) in self.scheduler.handle_termination(failure) {
            self.worker(number).into_iter().for_each(|worker| worker.expire(turn));
            fail(call, failure.clone(), anna, record);
        }
    }

    pub fn close(&mut self, now: Instant) {
        self.scheduler.handle_shutdown(now);
    }

    /// Carries out all that the scheduler has decided.
    pub fn act(&mut self, launcher: &Launcher, anna: &mut Anna, record: &mut Record, now: Instant) {
        while let Some(action) = self.scheduler.poll_action(now) {
            match action {
                Action::Start { worker, version, folders } => {
                    record.note_start();
                    match launcher.start(worker, version, folders, now) {
                        Ok(started) => drop(self.workers.insert(worker, started.into())),
                        Err(failure) => {
                            record.note_error(&failure.message);
                            drop(self.scheduler.handle_end(worker, || failure, now));
                        }
                    }
                }
                Action::Run { worker, turn } => {
                    let both = self.workers.get_mut(&worker).zip(self.scheduler.call(worker, turn));
                    both.into_iter().for_each(|(worker, call)| worker.run(turn, call));
                }
                Action::Fail { call, failure } => fail(call, failure, anna, record),
                Action::Expire { worker, turn, call, limit, was_read, timing } => {
                    let printed_strays = self.worker(worker).is_some_and(|worker| worker.printed_strays());
                    let stage = if was_read { Stage::Running { printed_strays } } else { Stage::Unread };
                    let failure = explain::timeout(&self.config, limit, stage);
                    self.expire(worker, turn, &call, &failure, timing, now);
                    fail(call, failure, anna, record);
                }
                Action::Forget { worker, turn } => self.worker(worker).into_iter().for_each(|it| it.forget(turn)),
                Action::Close { worker } => self.worker(worker).into_iter().for_each(|worker| worker.close()),
                Action::Stop { worker, reason } => self.stop(worker, reason),
                Action::SuggestPool => {
                    let (name, fix) = (&self.config.name, explain::more_room(&self.config));
                    let hint = format!("a long call is blocking the other calls of module \"{name}\"; {fix}");
                    launcher.setup().log.once.warn(&hint);
                }
            }
        }
    }

    fn expire(&mut self, number: u64, turn: Turn, call: &Call, failure: &Failure, timing: Timing, now: Instant) {
        if let Some(worker) = self.workers.get_mut(&number) {
            // An outage is not the version's fault.
            if let Some(conduct) = self.conduct.as_mut().filter(|_| !worker.waits_for_others(turn)) {
                conduct.on_timeout(worker.version(), call, failure, timing, now);
            }
            worker.expire(turn);
        }
    }

    fn stop(&mut self, number: u64, reason: StopReason) {
        if reason == StopReason::Grace {
            let name = &self.config.name;
            tracing::warn!("an instance of module \"{name}\" did not unwind after a deadline, and is dropped");
        }
        let never_started = || explain::never_started(&self.config, scheduler::start_limit(&self.config));
        let verdict = (reason == StopReason::StartLimit).then(never_started);
        self.worker(number).into_iter().for_each(|worker| worker.stop(verdict.clone()));
    }

    fn on_end(&mut self, number: u64, end: &End, anna: &mut Anna, record: &mut Record, now: Instant) {
        let Some(worker) = self.workers.remove(&number) else {
            return;
        };
        if matches!(end.cause, Cause::BadSetting(_)) {
            return self.scheduler.handle_refusal(number, &worker.cause(end, None));
        }
        let Remains { lost, farewell } = self.scheduler.handle_end(number, || worker.cause(end, None), now);
        if let Some(conduct) = &mut self.conduct {
            let (version, failure) = (worker.version(), worker.cause(end, None));
            match farewell {
                Farewell::FailedStart => conduct.on_start(version, Some(&failure)),
                _ => conduct.on_lost(version, lost.iter().map(|job| &job.call), &failure),
            }
        }
        let is_untold = farewell == Farewell::Unexpected && lost.is_empty() && !end.is_clean_exit();
        if is_untold || farewell == Farewell::FailedStart {
            record.note_error(&worker.cause(end, None).message);
        }
        for job in lost {
            fail(job.call, worker.cause(end, Some(job.bytes)), anna, record);
        }
    }
}

fn pass_on_description(scheduler: &mut Scheduler<Call, Arc<Version>>, now: Instant) {
    if let Some(description) = scheduler.undescribed().and_then(|version| version.description()) {
        scheduler.handle_description(description.as_ref().ok().cloned(), now);
    }
}

pub fn fail(call: Call, failure: Failure, anna: &mut Anna, record: &mut Record) {
    record.note_failure(&failure);
    anna.refuse(call.id, failure);
}
