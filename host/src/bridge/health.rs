//! The answer to `health`.

use serde_json::{Map, Value, json};

use super::module::{Listing, Module};
use super::pool::Load;
use super::record::Totals;
use crate::log;
use crate::protocol::Json;

pub fn report(modules: &[Module]) -> Json {
    let details: Map<_, _> = modules.iter().map(|module| (module.config().name.clone(), details(module))).collect();
    let troubles: Vec<_> =
        modules.iter().filter_map(Module::trouble).map(|failure| log::clean(&failure.message)).collect();
    let (status, message) = if !troubles.is_empty() {
        ("error", troubles.join("; "))
    } else if modules.iter().any(is_initializing) {
        ("initializing", "a module is still compiling or starting".into())
    } else {
        let rollbacks = modules.iter().filter_map(Module::rollback).map(|it| format!("; {}", log::clean(&it)));
        ("ready", format!("every module is ready{}", String::from_iter(rollbacks)))
    };
    json!({ "status": status, "message": message, "details": { "modules": details } }).into()
}

fn details(module: &Module) -> Value {
    let status = match module.trouble() {
        Some(_) => "error",
        None if is_initializing(module) => "initializing",
        None => "ready",
    };
    let Load { queued, running, instances, old_instances } = module.load();
    let Totals { calls, failures, starts, swaps } = module.record().totals();
    let is_optimising = module.version().is_some_and(|version| version.program().is_optimising());
    json!({
        "status": status,
        "compiling": module.is_loading().then_some("loading").or(is_optimising.then_some("optimising")),
        "version": module.manifest().and_then(|manifest| manifest.version.as_ref()),
        "digest": module.version().map(|version| version.digest()),
        "calls": calls,
        "failures": failures,
        "queued": queued,
        "running": running,
        "instances": instances,
        "old_instances": old_instances,
        "starts": starts,
        "swaps": swaps,
        "on_probation": module.is_on_probation(),
        "rolled_back": module.version().and_then(|version| version.standing().in_place_of.as_ref()),
        "last_error": module.record().last_error(),
    })
}

fn is_initializing(module: &Module) -> bool {
    module.version().is_none() || matches!(module.listing(), Listing::Pending)
}
