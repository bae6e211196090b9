//! A scheduler among make-believe workers, on a clock that moves only when a test says so.
//! The rig checks the rules that hold always, and keeps a log for each test to check the rest.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::bridge::ids::Turn;
use crate::bridge::scheduler::{Action, Condition, Job, Scheduler, Status};
use crate::config::{Mode, ModuleConfig};
use crate::grants::ChosenFolders;
use crate::protocol::{ErrorCode, Failure, Manifest};

/// Calls and versions are numbers, counted from 1.
pub struct Rig {
    pub scheduler: Scheduler<usize, u32>,
    pub workers: BTreeMap<u64, Worker>,
    config: Arc<ModuleConfig>,
    epoch: Instant,
    now: Instant,
    version: u32,
    /// Those of the calls to come.
    folders: ChosenFolders,
    calls: Vec<Call>,
    log: Vec<String>,
}

#[derive(Default)]
pub struct Worker {
    pub is_ready: bool,
    /// It was closed or stopped.
    pub is_leaving: bool,
    /// The calls that it has yet to answer, overdue ones too.
    pub owed: BTreeMap<Turn, usize>,
    version: u32,
    folders: ChosenFolders,
    given: Turn,
    read: Turn,
    unread_bytes: usize,
}

#[derive(Default)]
struct Call {
    folders: ChosenFolders,
    bytes: usize,
    deadline: Option<Instant>,
    was_read: bool,
    outcome: Option<String>,
}

impl Rig {
    /// Has no version yet.
    pub fn compiling(mode: Mode, instances: usize, timeout_ms: Option<u64>) -> Self {
        let timeout = timeout_ms.map(Duration::from_millis);
        let config =
            ModuleConfig { mode, instances, timeout, ..ModuleConfig::with_defaults("m".into(), "m.wasm".into()) };
        let (config, now) = (Arc::new(config), Instant::now());
        let scheduler = Scheduler::new(config.clone());
        Self {
            scheduler,
            workers: BTreeMap::new(),
            config,
            epoch: now,
            now,
            version: 0,
            folders: ChosenFolders::default(),
            calls: Vec::new(),
            log: Vec::new(),
        }
    }

    /// Has a sealed version, whose worker 1 has answered call 1.
    pub fn warm(mode: Mode, instances: usize) -> Self {
        let mut rig = Self::compiling(mode, instances, None);
        rig.swap(true).call(None).ready(1).answer(1, 1).log();
        rig
    }

    /// What has happened since the last look, each with its time in milliseconds.
    pub fn log(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log)
    }

    /// "answered", or the message that the call failed with.
    pub fn outcome(&self, call: usize) -> &str {
        self.calls[call - 1].outcome.as_deref().unwrap_or("open")
    }

    pub fn open_calls(&self) -> usize {
        self.calls.iter().filter(|call| call.outcome.is_none()).count()
    }

    pub fn last_call(&self) -> usize {
        self.calls.len()
    }

    pub fn swap(&mut self, is_sealed: bool) -> &mut Self {
        self.version += 1;
        self.scheduler.handle_version(self.version, self.now);
        if is_sealed {
            self.describe();
        }
        self.settle()
    }

    pub fn seek_manifest(&mut self) -> &mut Self {
        self.scheduler.handle_manifest_wanted(self.now);
        self.settle()
    }

    /// Later calls name this folder in a setting, or none if it is empty.
    pub fn choose(&mut self, folder: &str) -> &mut Self {
        self.folders = ChosenFolders::new(vec![(!folder.is_empty()).then(|| folder.into())], Vec::new());
        self
    }

    pub fn refuse_folder(&mut self, number: u64) -> &mut Self {
        assert!(!self.workers.remove(&number).unwrap().is_ready);
        self.scheduler.handle_refusal(number, &Failure { code: ErrorCode::BadSetting, message: "no folder".into() });
        self.settle()
    }

    pub fn call(&mut self, time_left_ms: Option<u64>) -> &mut Self {
        self.call_with("do", 100, time_left_ms)
    }

    /// The tool `hasty` has a timeout of 2 s.
    pub fn call_with(&mut self, tool: &str, bytes: usize, time_left_ms: Option<u64>) -> &mut Self {
        let time_left = time_left_ms.map(Duration::from_millis);
        let (folders, deadline) = (self.folders.clone(), time_left.map(|left| self.now + left));
        self.calls.push(Call { folders, bytes, deadline, ..Call::default() });
        let job = Job::new(self.calls.len(), tool.into(), bytes, time_left, self.now);
        self.scheduler.handle_call(Job { folders: self.folders.clone(), ..job }, self.now);
        self.settle()
    }

    pub fn ready(&mut self, number: u64) -> &mut Self {
        let worker = self.workers.get_mut(&number).unwrap();
        worker.is_ready = true;
        self.scheduler.handle_ready(number, self.now);
        if self.scheduler.undescribed() == Some(&worker.version) {
            self.describe();
        }
        self.settle()
    }

    /// The worker reads all that it has been sent.
    pub fn read(&mut self, number: u64) -> &mut Self {
        self.report(number, Condition::Fit, true).settle()
    }

    pub fn go_stale(&mut self, number: u64) -> &mut Self {
        self.report(number, Condition::Stale, false).settle()
    }

    pub fn progress(&mut self, number: u64, turn: Turn) -> &mut Self {
        self.scheduler.handle_life(number, turn, self.now);
        self.read(number)
    }

    pub fn answer(&mut self, number: u64, turn: Turn) -> &mut Self {
        self.report(number, Condition::Fit, true);
        let owed = self.workers.get_mut(&number).unwrap().owed.remove(&turn).unwrap();
        if let Some(call) = self.scheduler.handle_answer(number, turn, self.now) {
            assert_eq!(call, owed);
            self.resolve(call, "answered".into());
        }
        self.settle()
    }

    pub fn end(&mut self, number: u64) -> &mut Self {
        self.workers.remove(&number).unwrap();
        let cause = || Failure { code: ErrorCode::GuestTrap, message: "it crashed".into() };
        let remains = self.scheduler.handle_end(number, cause, self.now);
        self.note(format!("end {number} {:?}", remains.farewell));
        for job in remains.lost {
            assert!(self.calls[job.call - 1].was_read, "call {} could have run elsewhere", job.call);
            self.resolve(job.call, cause().message);
        }
        self.settle()
    }

    /// Wakes the scheduler only when it has asked to be.
    pub fn wait(&mut self, millis: u64) -> &mut Self {
        let until = self.now + Duration::from_millis(millis);
        while let Some(alarm) = self.scheduler.alarm().filter(|&alarm| alarm <= until) {
            self.now = self.now.max(alarm);
            self.scheduler.handle_timeout(self.now);
            self.settle();
            assert!(self.scheduler.alarm().is_none_or(|next| next > self.now), "the alarm would ring without end");
        }
        self.now = until;
        let is_late = |call: &Call| call.outcome.is_none() && call.deadline.is_some_and(|at| at <= until);
        assert_eq!(self.calls.iter().position(is_late), None, "Anna has given up on a call");
        self
    }

    /// Time passes with the whole host stopped.
    pub fn freeze(&mut self, millis: u64) -> &mut Self {
        self.now += Duration::from_millis(millis);
        self.scheduler.handle_stall(Duration::from_millis(millis), self.now);
        self.wait(0)
    }

    fn describe(&mut self) {
        let manifest = json!({ "tools": [{ "name": "hasty", "timeout": 2 }] }).to_string();
        self.scheduler.handle_description(Some(Manifest::parse(manifest.as_bytes()).unwrap().into()), self.now);
    }

    fn report(&mut self, number: u64, condition: Condition, reads: bool) -> &mut Self {
        let worker = self.workers.get_mut(&number).unwrap();
        if reads {
            (worker.read, worker.unread_bytes) = (worker.given, 0);
            worker.owed.values().for_each(|call| self.calls[call - 1].was_read = true);
        }
        let status = Status { read: worker.read, unread_bytes: worker.unread_bytes, condition };
        self.scheduler.handle_status(number, status, self.now);
        self
    }

    fn settle(&mut self) -> &mut Self {
        while let Some(action) = self.scheduler.poll_action(self.now) {
            let entry = match action {
                Action::Start { worker, version, folders } => self.start(worker, version, folders),
                Action::Run { worker, turn } => self.run(worker, turn),
                Action::Fail { call, failure } => {
                    self.resolve(call, failure.message);
                    format!("fail {call} {}", failure.code.name())
                }
                Action::Expire { call, limit, was_read, .. } => {
                    assert_eq!(was_read, self.calls[call - 1].was_read);
                    self.resolve(call, format!("{limit:?}"));
                    format!("expire {call}")
                }
                Action::Forget { worker, turn } => {
                    format!("forget {}", self.workers.get_mut(&worker).unwrap().owed.remove(&turn).unwrap())
                }
                Action::Close { worker } => self.dismiss(worker, format!("close {worker}")),
                Action::Stop { worker, reason } => self.dismiss(worker, format!("stop {worker} {reason:?}")),
                Action::SuggestPool => "suggest".into(),
            };
            self.note(entry);
        }
        assert_eq!(self.scheduler.queued() + self.scheduler.running(), self.open_calls());
        self
    }

    fn start(&mut self, number: u64, version: u32, folders: ChosenFolders) -> String {
        assert_eq!(version, self.version);
        let staying = self.workers.values().filter(|worker| worker.version == version && !worker.is_leaving);
        assert!(staying.filter(|worker| worker.owed.is_empty()).count() < self.config.instances);
        assert!(self.workers.is_empty() || !self.config.mode.has_one_instance(), "two would share /home");
        assert!(self.workers.insert(number, Worker { version, folders, ..Worker::default() }).is_none());
        format!("start {number}")
    }

    fn run(&mut self, number: u64, turn: Turn) -> String {
        let (call, mode) = (*self.scheduler.call(number, turn).unwrap(), self.config.mode);
        let worker = self.workers.get_mut(&number).unwrap();
        assert!(worker.is_ready && !worker.is_leaving && turn == worker.given + 1);
        assert!(mode == Mode::Shared || (worker.owed.is_empty() && worker.version == self.version));
        assert_eq!(worker.folders, self.calls[call - 1].folders, "call {call} would see another's folder");
        assert!(mode != Mode::Fresh || turn == 1);
        assert!(!self.calls[call - 1].was_read, "call {call} would run twice");
        worker.owed.insert(turn, call);
        (worker.given, worker.unread_bytes) = (turn, worker.unread_bytes + self.calls[call - 1].bytes);
        format!("run {call} on {number}")
    }

    fn dismiss(&mut self, number: u64, entry: String) -> String {
        let worker = self.workers.get_mut(&number).unwrap();
        let is_at_work = |call: &usize| self.calls[call - 1].was_read && self.calls[call - 1].outcome.is_none();
        assert!(!worker.owed.values().any(is_at_work), "{entry} would cost a live call");
        worker.is_leaving = true;
        entry
    }

    fn resolve(&mut self, call: usize, outcome: String) {
        assert_eq!(self.calls[call - 1].outcome.replace(outcome), None, "call {call} has two answers");
    }

    fn note(&mut self, entry: String) {
        self.log.push(format!("{}: {entry}", (self.now - self.epoch).as_millis()));
    }
}
