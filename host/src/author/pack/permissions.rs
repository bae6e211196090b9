//! Writes out the rights that a module takes from its own manifest, so that a later
//! version of the module cannot widen them.

use std::sync::Arc;

use crate::config::{Config, ModuleConfig};
use crate::grants::Grants;
use crate::protocol::{Manifest, Object, methods};

pub fn spell_out(
    config: &Config,
    module: &Arc<ModuleConfig>,
    manifest: Option<&Manifest>,
    table: &mut toml::Table,
    warnings: &mut Vec<String>,
) {
    let grants = Grants::new(Arc::clone(module), manifest, config.modules.len() == 1);
    let mut derived = Vec::new();
    for capability in manifest.iter().flat_map(|manifest| &manifest.wanted_capabilities) {
        let (granted, refused): (Vec<_>, Vec<_>) =
            methods_of(capability).partition(|method| grants.check_reverse(method, &Object::default()).is_ok());
        match (granted.is_empty(), refused.is_empty()) {
            (true, true) => {}
            (false, true) => derived.push(capability.clone()),
            // In a config, the capability's name would also grant the methods that are refused now.
            (false, false) => derived.extend(granted),
            (true, false) => warnings.push(format!(
                "module \"{}\" declares {capability}, which the config does not grant; \
                 to allow it, add it to `capabilities` under {}",
                module.name,
                module.table()
            )),
        }
    }
    derived.sort();
    derived.dedup();
    table.entry("capabilities").or_insert(derived.into());
    table.entry("credentials").or_insert(grants.credentials().to_vec().into());
}

fn methods_of(capability: &str) -> impl Iterator<Item = String> {
    methods::names().filter(move |name| methods::find(name).is_some_and(|it| it.capabilities.contains(&capability)))
}
