//! Starts one module's workers.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde_json::json;

use super::event::{Event, Events};
use super::explain;
use super::gate::{Gate, Runs};
use super::guest::{Guest, Handshake};
use super::ids::{TRIAL, WorkerId};
use super::version::Version;
use super::worker::Worker;
use crate::grants::{ChosenFolders, MountRules};
use crate::protocol::{Failure, Json, Object, default_initialize_params};
use crate::sandbox::{Instance, Setup, Tenant};

pub struct Launcher {
    module: usize,
    setup: Arc<Setup>,
    rules: Arc<MountRules>,
    /// `None` for a scratch one.
    home: Option<PathBuf>,
    initialize_params: Json,
    runs: Runs,
    events: Events,
}

impl Launcher {
    pub fn new(
        module: usize,
        setup: Arc<Setup>,
        rules: Arc<MountRules>,
        home: Option<PathBuf>,
        runs: Runs,
        events: Events,
    ) -> Self {
        Self { module, setup, rules, home, initialize_params: default_initialize_params(), runs, events }
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// What new instances get as the `params` of their `initialize`.
    pub fn set_initialize_params(&mut self, params: Json) {
        self.initialize_params = params;
    }

    pub fn start(
        &self,
        number: u64,
        version: Arc<Version>,
        folders: ChosenFolders,
        now: Instant,
    ) -> Result<Worker, Failure> {
        let handshake = version.description().map_or(Handshake::InitializeAndDescribe, |_| Handshake::Initialize);
        self.launch(number, version, self.home.as_deref(), folders, handshake, now)
    }

    /// A worker that can change nothing that lasts.
    pub fn start_trial(&self, version: Arc<Version>, now: Instant) -> Result<Worker, Failure> {
        self.launch(TRIAL, version, None, ChosenFolders::default(), Handshake::InitializeAndDescribe, now)
    }

    fn launch(
        &self,
        number: u64,
        version: Arc<Version>,
        home: Option<&Path>,
        folders: ChosenFolders,
        handshake: Handshake,
        now: Instant,
    ) -> Result<Worker, Failure> {
        let (id, events) = (WorkerId { module: self.module, number }, self.events.clone());
        let on_output = move || drop(events.send(Event::Output(id)));
        let tenant = Tenant { rules: self.rules.clone(), folders };
        let instance = Instance::start(version.program(), &self.setup, home, Some(tenant), on_output)
            .map_err(|error| explain::unavailable(&self.setup.config.name, format!("{error:#}")))?;
        let log = instance.log.clone();
        log.trace("start", || Object::default().with("digest", version.digest()).with("trial", json!(number == TRIAL)));
        let guest = Guest::greet(instance, self.setup.clone(), self.initialize_params.clone(), handshake);
        let gate = Gate::new(id, version.clone(), log, self.runs.clone(), self.events.clone());
        Ok(Worker::new(version, guest, gate, now))
    }
}
