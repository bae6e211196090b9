//! A tool's folder, config or bare module: its modules first, then what it publishes.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::behaviour::{self, Invocations, Judge, Plan};
use super::json::difference;
use super::publication;
use super::report::Report;
use crate::agent::{Client, Sandboxed};
use crate::author::releasable;
use crate::config::{self, Config, ModuleConfig, Places};
use crate::grants;
use crate::protocol::finding::{Findings, Rule};
use crate::protocol::manifest_rules;

const CONFIG: Rule = Rule("project.config");
const MOUNTS: Rule = Rule("project.mounts");
const DESCRIBE: Rule = Rule("project.describe");
const LOADS: Rule = Rule("module.loads");
const SEAL: Rule = Rule("module.seal");

pub fn examine(target: &Path, invocations: &mut Invocations, report: &mut Report) {
    let mut found = Findings::default();
    if target.is_dir() && !target.join(config::FILE_NAME).exists() {
        let evidence = format!("there is no {}, so nothing was run", config::FILE_NAME);
        found.add(CONFIG.blocked(evidence, "try this tool with the tools of its own language"));
        report.add(target.display(), found);
        return publication::examine(target, None, report);
    }
    // No guest may run with a mount that the host would refuse.
    let loaded = Config::load(target)
        .and_then(|config| grants::check_mounts(&config, &Places::from_environment()).map(|()| config));
    let config = match loaded {
        Ok(config) => config,
        Err(error) => {
            found.add(CONFIG.fail(error.to_string(), "correct the config"));
            found.block_rest(&[MOUNTS, LOADS, DESCRIBE], "the config does not load");
            return report.add(target.display(), found);
        }
    };
    // Paths are shown as the user gave them.
    let folder = if target.is_dir() { target } else { target.parent().unwrap_or(target) };
    let mut all_answer = true;
    for module in &config.modules {
        let shown = folder.join(module.path.strip_prefix(config.folder()).unwrap_or(&module.path));
        let (answers, found) = examine_module(&config, module, invocations);
        report.add(shown.display(), found);
        all_answer &= answers;
    }
    if config.is_bare {
        return;
    }

    found.add(CONFIG.pass("every key is known and valid"));
    mounts(&config, &mut found);
    let manifest = all_answer.then(|| releasable::describe(&config).map(|(_, manifest)| manifest));
    match &manifest {
        Some(Ok(_)) => found.add(DESCRIBE.pass("the host answers `describe` for this config")),
        Some(Err(error)) => found.add(DESCRIBE.fail(format!("{error:#}"), "correct the config")),
        None => found.block_rest(&[DESCRIBE], "a module gives no usable manifest"),
    }
    report.add(folder.join(config.target.file_name().unwrap_or_default()).display(), found);
    publication::examine(folder, manifest.and_then(Result::ok).as_ref(), report);
}

fn mounts(config: &Config, found: &mut Findings) {
    for mount in config.modules.iter().flat_map(|module| &module.mounts) {
        if let Err(error) = releasable::mount(config, mount) {
            found.add(MOUNTS.fail(format!("{error:#}"), "mount only read-only folders of the project"));
        }
    }
    found.otherwise_pass(MOUNTS, "no mount exists only on this machine");
}

/// Also says whether the module gave a manifest with no failure.
fn examine_module(config: &Config, module: &Arc<ModuleConfig>, invocations: &mut Invocations) -> (bool, Findings) {
    let mut found = Findings::default();
    let started = releasable::trusted(config, module).and_then(|artifact| {
        let sealed = artifact.manifest.as_ref().and_then(|manifest| manifest.json.decode::<Value>());
        Ok((Client::new(Sandboxed::start(module, artifact)?, Judge::default())?, sealed))
    });
    let (plugin, sealed) = match started {
        Ok(started) => started,
        Err(error) => {
            found.add(LOADS.fail(format!("{error:#}"), "build the module, and sign it if the config has [trust]"));
            found.block_rest(&behaviour::RULES, "the module does not load");
            found.0.extend(manifest_rules::verdicts(None).0);
            return (false, found);
        }
    };
    found.add(LOADS.pass(if config.trust.is_some() {
        "it is signed by a trusted key, and compiles"
    } else {
        "it compiles"
    }));
    let plan = Plan { awaits_health: false, invocations: Some(invocations), tool_prefix: &module.tool_prefix };
    let (behaviour, answered) = behaviour::probe(plugin, plan);

    let build = "run `executa-wasm build`";
    match (&sealed, &answered) {
        (Some(sealed), Some(answered)) => found.add(match difference(sealed, answered) {
            Some(difference) => {
                SEAL.fail(format!("in the sealed manifest {difference} from the running module"), build)
            }
            None => SEAL.pass("the sealed manifest is what the running module answers"),
        }),
        (None, _) => found.add(SEAL.blocked("the module is not sealed, which `pack` needs", build)),
        (_, None) => found.block_rest(&[SEAL], "the module did not answer `describe`"),
    }
    // Without a seal the host would have to ask the module, and would only meet the same faults.
    let misbehaves = behaviour.0.iter().any(|finding| finding.is_failure() && finding.rule != behaviour::INVOKE);
    let can_be_asked = sealed.is_some() || !misbehaves;
    let manifest = answered.or(sealed);
    let verdicts = manifest_rules::verdicts(manifest.as_ref());
    let is_usable = can_be_asked && manifest.is_some() && !verdicts.0.iter().any(|finding| finding.is_failure());
    found.0.extend(behaviour.0.into_iter().chain(verdicts.0));
    (is_usable, found)
}
