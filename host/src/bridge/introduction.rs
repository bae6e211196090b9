//! The answer to `initialize`.

use super::module::Module;
use crate::config::Config;
use crate::protocol::{Json, Object, initialize_result};

pub fn answer(params: &Object, config: &Config, modules: &[Module]) -> Json {
    let may_use = |module: &Module, capability: &str| {
        let listed = module.config().capabilities.iter().flatten();
        module.manifest().is_none_or(|it| it.wanted_capabilities.iter().chain(listed).any(|name| name == capability))
    };
    let lone = &modules[0];
    let (name, version) = match (&config.executa, lone.manifest()) {
        (Some(executa), _) => (Some(&executa.name), Some(&executa.version)),
        (_, manifest) => (manifest.and_then(|it| it.name.as_ref()), manifest.and_then(|it| it.version.as_ref())),
    };
    let (name, version) = (name.unwrap_or(&lone.config().name), version.map_or("0.0.0", String::as_str));
    initialize_result(params, name, version, |capability| modules.iter().any(|module| may_use(module, capability)))
}
