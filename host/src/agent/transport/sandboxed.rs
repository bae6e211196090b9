//! One instance of a module, with a scratch `/home` and no bridge in front of it.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use tokio::runtime::Runtime;
use tokio::sync::Notify;

use super::interface::{Ending, Event, Transport};
use super::runtime::runtime_for_guests;
use crate::artifact::Artifact;
use crate::config::{Config, ModuleConfig, Places};
use crate::grants::{Chooser, Chosen, Grants, MountRules, Secret};
use crate::http::Permit;
use crate::log;
use crate::protocol::{Object, Wire};
use crate::sandbox::{Instance, Instruments, Output, Program, Scratch, Setup, Tenant};

pub struct Sandboxed {
    permit: Option<Arc<Permit>>,
    secrets: Vec<Secret>,
    chosen: Arc<Chosen>,
    // Before the runtime, which waits for a busy guest unless that was stopped first.
    instance: Instance,
    _runtime: Runtime,
    has_output: Arc<Notify>,
    collected: VecDeque<Output>,
}

impl Sandboxed {
    /// Also gives `credentials` as the module may see them. Every invoke has what they grant.
    pub fn start(
        config: &Config,
        module: &Arc<ModuleConfig>,
        artifact: Artifact,
        rules: Arc<MountRules>,
        credentials: Object,
    ) -> Result<(Self, Object)> {
        let mut params = Object::default().with("context", Object::default().with("credentials", credentials));
        let (places, chosen) = (Places::from_environment(), Chooser::new(config, module.clone()).choose(&mut params)?);
        // Here a refusal has its own words, and is not taken for the guest's exit.
        rules.open(module, &chosen.folders)?;
        let tenant = Tenant { rules, folders: chosen.folders.clone() };
        let grants = Grants::new(module.clone(), artifact.manifest.as_ref(), config.modules.len() == 1);
        let disclosure = grants.filter_invoke(&mut params, Some(&chosen));
        disclosure.values.iter().for_each(|(name, value)| log::hide_credential(name, value));

        let program = Program::compile(artifact, module, &places.cache, Default::default(), &Default::default())?;
        let setup = Setup::new(Arc::clone(module), Scratch::new(places.scratch()), Instruments::default());
        let runtime = runtime_for_guests()?;
        let has_output = Arc::new(Notify::new());
        let signal = Arc::clone(&has_output);
        let instance = runtime
            .block_on(async { Instance::start(&program, &setup, None, Some(tenant), move || signal.notify_one()) })?;
        let (secrets, collected) = (disclosure.secrets, VecDeque::new());
        let sandboxed = Self { permit: None, secrets, chosen, instance, _runtime: runtime, has_output, collected };
        Ok((sandboxed, params.open("context").and_then(|it| it.open("credentials")).cloned().unwrap_or_default()))
    }
}

#[async_trait(?Send)]
impl Transport for Sandboxed {
    fn send(&mut self, line: Wire) {
        self.instance.send(line);
    }

    fn close_stdin(&mut self) {
        self.instance.close_stdin();
    }

    async fn next(&mut self) -> Event {
        loop {
            match self.collected.pop_front() {
                Some(Output::Line(line)) => return Event::Line(line),
                Some(Output::Ended(end)) => {
                    return Event::Ended(Ending::new(end.is_clean_exit(), end.cause.to_string(), &end.last_words.text));
                }
                None => {
                    self.has_output.notified().await;
                    self.collected.extend(self.instance.collect());
                }
            }
        }
    }

    fn allow_invokes(&mut self) {
        self.permit.get_or_insert_with(|| {
            self.instance.http.begin_invoke("", self.secrets.clone(), Some(self.chosen.clone()))
        });
    }
}
