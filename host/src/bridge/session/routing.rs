//! All that depends on the modules' manifests: `describe`, the way to a tool, and approving a swap.

use std::mem;
use std::time::{Duration, Instant};

use super::Session;
use crate::bridge::Purpose;
use crate::bridge::call::Call;
use crate::bridge::catalog::{self, Entry};
use crate::bridge::explain::{self, Stage};
use crate::bridge::module::{Listing, Module};
use crate::protocol::{ErrorCode, Failure, Json, Object, RpcError, code};

/// Anna waits 5 s for `describe`. Among several modules, one that has run this long
/// without giving its manifest is left out, so that the others load.
const DESCRIBE_PATIENCE: Duration = Duration::from_secs(3);
const MAX_WAITING_DESCRIBES: usize = 4096;

impl Session {
    pub(super) fn describe(&mut self, id: Json) {
        if self.describes.len() >= MAX_WAITING_DESCRIBES {
            return self.link.refuse(id, still_loading());
        }
        self.describes.push(id);
        self.modules.iter_mut().for_each(|module| module.seek_manifest(&mut self.link));
        self.answer_describes(Instant::now());
    }

    pub(super) fn route(&mut self, call: Call) {
        let index = match self.routes.get(&call.tool) {
            _ if self.modules.len() == 1 => 0,
            Some(Ok(index)) => *index,
            Some(Err(conflict)) => return self.link.fail(call, unavailable(conflict.clone())),
            None => return self.route_unknown(call),
        };
        self.modules[index].submit(call, &mut self.link);
    }

    pub(super) fn on_news(&mut self) {
        for index in 0..self.modules.len() {
            let module = &self.modules[index];
            if let Some(manifest) = module.proposal() {
                let proposed = Entry { index, config: &module.config, manifest };
                let executa = self.config.executa.as_ref();
                let conflict =
                    executa.and_then(|executa| catalog::conflict(executa, proposed, &entries(&self.modules)));
                self.modules[index].settle_proposal(conflict, &mut self.link);
            }
        }
        if self.modules.len() > 1 {
            self.routes = catalog::routes(&entries(&self.modules));
        }
        self.answer_describes(Instant::now());
        for call in self.unrouted.take_all() {
            self.route(call);
        }
    }

    pub(super) fn check_waiting(&mut self, now: Instant) {
        for (call, limit) in self.unrouted.take_expired(now) {
            let pending = self.modules.iter().find(|module| may_have(module, &call)).unwrap_or(&self.modules[0]);
            let stage = if pending.version().is_some() { Stage::Starting } else { Stage::Compiling };
            self.link.fail(call, explain::timeout(&pending.config, limit, stage));
        }
        self.link.wake_at(self.unrouted.earliest_expiry());
        self.answer_describes(now);
    }

    fn route_unknown(&mut self, mut call: Call) {
        // A module that failed is tried again for a new call, but not again for the same one.
        if !mem::replace(&mut call.has_sought_manifests, true) {
            let candidates = self.modules.iter_mut().filter(|module| may_have(module, &call));
            candidates.for_each(|module| module.seek_manifest(&mut self.link));
        }
        let candidates: Vec<_> = self.modules.iter().filter(|module| may_have(module, &call)).collect();
        if candidates.iter().any(|module| matches!(module.listing(), Listing::Pending)) {
            if let Some(call) = self.unrouted.push(call, &mut self.link) {
                self.link.fail(call, still_loading());
            }
            return;
        }
        if let Some(failure) =
            candidates.iter().filter(|module| !module.config.tool_prefix.is_empty()).find_map(|module| unlisted(module))
        {
            return self.link.fail(call, unavailable(failure.message));
        }
        let broken: String = candidates
            .iter()
            .filter_map(|module| unlisted(module))
            .map(|failure| format!("; {}", failure.message))
            .collect();
        let message = format!("no module has a tool `{:.100}`{broken}", call.tool);
        self.link.refuse(call.id, RpcError::new(code::METHOD_NOT_FOUND, message));
    }

    fn answer_describes(&mut self, now: Instant) {
        let may_skip = self.modules.len() > 1 && self.link.purpose == Purpose::Serve;
        let is_late =
            |module: &Module| may_skip && module.starting_since().is_some_and(|since| now >= since + DESCRIBE_PATIENCE);
        let is_awaited = |module: &Module| matches!(module.listing(), Listing::Pending) && !is_late(module);
        if self.describes.is_empty() || self.modules.iter().any(is_awaited) {
            return;
        }
        let response = self.description();
        if response.is_ok() {
            self.modules.iter_mut().for_each(|module| module.described = module.manifest().cloned());
        }
        for id in mem::take(&mut self.describes) {
            let too_large = |size| explain::too_large(&self.modules[0].config.name, Some(size as u64));
            if let Err(failure) = response.clone().and_then(|body| self.link.try_respond(&id, body).map_err(too_large))
            {
                self.link.refuse(id, failure);
            }
        }
    }

    fn description(&self) -> Result<Object, Failure> {
        let entries = entries(&self.modules);
        let result = |manifest| Object::default().with("result", manifest);
        if let [lone] = &self.modules[..] {
            return match lone.listing() {
                Listing::Undescribed(undescribed) => Ok(undescribed.response.clone()),
                _ => unlisted(lone).map_or_else(|| Ok(result(catalog::lone(entries[0]))), Err),
            };
        }
        for failure in self.modules.iter().filter_map(unlisted) {
            // A command that reports or publishes the manifest must not pass off a part as the whole.
            if entries.is_empty() || self.link.purpose == Purpose::Describe {
                return Err(failure);
            }
            tracing::warn!("`describe` leaves out a module's tools, since {}", failure.message);
        }
        let executa =
            self.config.executa.as_ref().ok_or_else(|| unavailable("several modules need [executa]".into()))?;
        catalog::merge(executa, &entries).map(result).map_err(unavailable)
    }
}

fn entries(modules: &[Module]) -> Vec<Entry<'_>> {
    let known = modules.iter().enumerate().filter_map(|(index, module)| Some((index, module, module.manifest()?)));
    known.map(|(index, module, manifest)| Entry { index, config: &module.config, manifest }).collect()
}

/// Whether a module has no manifest, and the tool's name does not rule it out.
fn may_have(module: &Module, call: &Call) -> bool {
    module.manifest().is_none() && call.tool.starts_with(&module.config.tool_prefix)
}

/// Why a module has no manifest.
fn unlisted(module: &Module) -> Option<Failure> {
    let name = &module.config.name;
    match module.listing() {
        Listing::Known(_) => None,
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
