//! All that depends on the modules' manifests: the way to a tool, `describe`, and approving a swap.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::anna::Anna;
use super::call::Call;
use super::catalog::{self, Entry, Routes};
use super::explain::{self, Stage};
use super::module::{Listing, Module};
use super::purpose::Purpose;
use super::scheduler::{Job, Queue};
use crate::config::Config;
use crate::grants::Form;
use crate::protocol::{ErrorCode, Failure, Json, Object, RpcError, code};

/// Anna waits 5 s for `describe`. Among several modules, one that has run this long
/// without giving its manifest is left out, so that the others load.
const DESCRIBE_PATIENCE: Duration = Duration::from_secs(3);
const MAX_WAITING_DESCRIBES: usize = 4096;

pub struct Router {
    config: Arc<Config>,
    purpose: Purpose,
    routes: Routes,
    form: Form,
    /// The ids of `describe` requests that wait for a plain module.
    describes: Vec<Json>,
    /// Invokes of tools that a module with no manifest yet may turn out to have.
    unrouted: Queue<Call>,
}

impl Router {
    pub fn new(config: Arc<Config>, purpose: Purpose) -> Self {
        let form = if purpose == Purpose::Ask { Form::default() } else { Form::of(&config) };
        Self { config, purpose, form, routes: Routes::new(), describes: Vec::new(), unrouted: Queue::default() }
    }

    pub fn holds_requests(&self) -> bool {
        !self.describes.is_empty() || !self.unrouted.is_empty()
    }

    /// The module that is known to serve a tool.
    pub fn find(&self, tool: &str) -> Option<usize> {
        if self.config.modules.len() == 1 { Some(0) } else { self.routes.get(tool)?.as_ref().ok().copied() }
    }

    pub fn refresh(&mut self, modules: &[Module]) {
        if modules.len() > 1 {
            self.routes = catalog::routes(&entries(modules));
        }
    }

    /// How the proposal of the module at `index` clashes with another module, if it does.
    pub fn conflict(&self, index: usize, modules: &[Module]) -> Option<String> {
        let proposed = Entry { index, config: modules[index].config(), manifest: modules[index].proposal()? };
        catalog::conflict(self.config.executa.as_ref()?, proposed, &entries(modules), &self.form)
    }

    /// Keeps a call that [`Self::find`] has no module for, if one may yet turn up, or else refuses it.
    pub fn hold(&mut self, job: Job<Call>, modules: &[Module], anna: &mut Anna) {
        if let Some(Err(conflict)) = self.routes.get(&job.tool) {
            return anna.refuse(job.call.id, unavailable(conflict.clone()));
        }
        let candidates = Vec::from_iter(modules.iter().filter(|module| may_have(module, &job.tool)));
        if candidates.iter().any(|module| matches!(module.listing(), Listing::Pending)) {
            return self.unrouted.push(job, 0).into_iter().for_each(|job| anna.refuse(job.call.id, still_loading()));
        }
        let mut prefixed = candidates.iter().filter(|module| !module.config().tool_prefix.is_empty());
        if let Some(failure) = prefixed.find_map(|module| unlisted(module)) {
            return anna.refuse(job.call.id, unavailable(failure.message));
        }
        let broken = candidates.iter().filter_map(|module| unlisted(module));
        let broken: String = broken.map(|failure| format!("; {}", failure.message)).collect();
        let message = format!("no module has a tool `{:.100}`{broken}", job.tool);
        anna.refuse(job.call.id, RpcError::new(code::METHOD_NOT_FOUND, message));
    }

    pub fn take_held_calls(&mut self) -> VecDeque<Job<Call>> {
        self.unrouted.take_all()
    }

    pub fn hold_describe(&mut self, id: Json, anna: &mut Anna) {
        if self.describes.len() >= MAX_WAITING_DESCRIBES {
            return anna.refuse(id, still_loading());
        }
        self.describes.push(id);
    }

    /// Answers the `describe` requests unless they must wait longer. Says whether Anna was given a manifest.
    pub fn answer_describes(&mut self, modules: &[Module], anna: &mut Anna, now: Instant) -> bool {
        let is_pending = |module: &&Module| matches!(module.listing(), Listing::Pending);
        let is_awaited = |module| self.patience_end(module).is_none_or(|end| now < end);
        if self.describes.is_empty() || modules.iter().filter(is_pending).any(is_awaited) {
            return false;
        }
        let response = self.description(modules);
        let too_large = |size| explain::too_large(&modules[0].config().name, Some(size as u64));
        for id in mem::take(&mut self.describes) {
            if let Err(failure) = response.clone().and_then(|body| anna.respond(&id, body).map_err(too_large)) {
                anna.refuse(id, failure);
            }
        }
        response.is_ok()
    }

    pub fn alarm(&self, modules: &[Module], now: Instant) -> Option<Instant> {
        let ends = modules.iter().filter(|_| !self.describes.is_empty()).filter_map(|module| self.patience_end(module));
        ends.filter(|&end| now < end).chain(self.unrouted.earliest_expiry()).min()
    }

    pub fn on_timeout(&mut self, modules: &[Module], anna: &mut Anna, now: Instant) {
        for (job, limit) in self.unrouted.take_expired(now) {
            let pending = modules.iter().find(|module| may_have(module, &job.tool)).unwrap_or(&modules[0]);
            let stage = if pending.version().is_some() { Stage::Starting } else { Stage::Compiling };
            anna.refuse(job.call.id, explain::timeout(pending.config(), limit, stage));
        }
    }

    pub fn fail_all(&mut self, why: &str, anna: &mut Anna) {
        let calls = self.unrouted.take_all().into_iter().map(|job| job.call.id);
        for id in calls.chain(mem::take(&mut self.describes)) {
            anna.refuse(id, explain::unavailable(&self.config.modules[0].name, why));
        }
    }

    fn patience_end(&self, module: &Module) -> Option<Instant> {
        let may_skip = self.config.modules.len() > 1 && self.purpose == Purpose::Serve;
        module.starting_since().filter(|_| may_skip).map(|since| since + DESCRIBE_PATIENCE)
    }

    fn description(&self, modules: &[Module]) -> Result<Object, Failure> {
        let entries = entries(modules);
        let result = |manifest| Object::default().with("result", manifest);
        if let [lone] = modules {
            return match lone.listing() {
                // Anna might load what the host cannot read, and find a default for a setting in it.
                Listing::Undescribed(undescribed) if self.form.is_empty() => Ok(undescribed.response.clone()),
                _ => unlisted(lone).map_or_else(|| Ok(result(catalog::lone(entries[0], &self.form))), Err),
            };
        }
        for failure in modules.iter().filter_map(unlisted) {
            // A command that reports or publishes the manifest must not pass off a part as the whole.
            if entries.is_empty() || self.purpose == Purpose::Describe {
                return Err(failure);
            }
            tracing::warn!("`describe` leaves out a module's tools, since {}", failure.message);
        }
        let executa =
            self.config.executa.as_ref().ok_or_else(|| unavailable("several modules need [executa]".into()))?;
        catalog::merge(executa, &entries, &self.form).map(result).map_err(unavailable)
    }
}

/// Whether a module has no manifest, and the tool's name does not rule it out.
pub fn may_have(module: &Module, tool: &str) -> bool {
    module.manifest().is_none() && tool.starts_with(&module.config().tool_prefix)
}

fn entries(modules: &[Module]) -> Vec<Entry<'_>> {
    let known = modules.iter().enumerate().filter_map(|(index, module)| Some((index, module, module.manifest()?)));
    known.map(|(index, module, manifest)| Entry { index, config: module.config(), manifest }).collect()
}

/// Why a module has no manifest.
fn unlisted(module: &Module) -> Option<Failure> {
    let name = &module.config().name;
    match module.listing() {
        Listing::Known => None,
        Listing::Pending => {
            Some(explain::unavailable(name, "it has yet to give its manifest; seal it with `executa-wasm build`"))
        }
        Listing::Undescribed(undescribed) => Some(explain::unavailable(name, &undescribed.why)),
        Listing::Failed(failure) => Some(failure.clone()),
    }
}

fn unavailable(message: String) -> Failure {
    Failure { code: ErrorCode::ModuleUnavailable, message }
}

fn still_loading() -> Failure {
    let message = "too many requests wait for a module's manifest; seal the modules with `executa-wasm build`";
    Failure { code: ErrorCode::HostBusy, message: message.into() }
}
