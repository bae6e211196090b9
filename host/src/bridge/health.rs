//! The answer to `health`.

use serde_json::{Map, Value, json};

use super::link::Record;
use super::module::{Listing, Load, Module};
use crate::log;
use crate::protocol::Json;

pub fn report(modules: &[Module], records: &[Record]) -> Json {
    let details: Map<_, _> = modules
        .iter()
        .zip(records)
        .map(|(module, record)| (module.config.name.clone(), details(module, record)))
        .collect();
    let troubles: Vec<_> =
        modules.iter().filter_map(Module::trouble).map(|failure| log::clean(&failure.message)).collect();
    let (status, message) = if !troubles.is_empty() {
        ("error", troubles.join("; "))
    } else if modules.iter().any(is_initializing) {
        ("initializing", "a module is still compiling or starting".into())
    } else {
        ("ready", "every module is ready".into())
    };
    json!({ "status": status, "message": message, "details": { "modules": details } }).into()
}

fn details(module: &Module, record: &Record) -> Value {
    let status = match module.trouble() {
        Some(_) => "error",
        None if is_initializing(module) => "initializing",
        None => "ready",
    };
    let Load { queued, running, instances, old_instances } = module.load();
    json!({
        "status": status,
        "version": module.manifest().and_then(|manifest| manifest.version.as_ref()),
        "digest": module.version().map(|version| &version.digest),
        "calls": record.calls,
        "failures": record.failures,
        "queued": queued,
        "running": running,
        "instances": instances,
        "old_instances": old_instances,
        "starts": record.starts,
        "swaps": record.swaps,
        "last_error": record.last_error,
    })
}

fn is_initializing(module: &Module) -> bool {
    module.version().is_none() || matches!(module.listing(), Listing::Pending)
}
