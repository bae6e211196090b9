//! A tool's folder, config or bare module: its modules first, then what it publishes.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::behaviour::{self, Calling, Invocations, Judge, Plan};
use super::json::difference;
use super::publication;
use super::report::Report;
use crate::agent::{Client, Sandboxed};
use crate::artifact;
use crate::author::{releasable, settings};
use crate::config::{self, Config, Folder, ModuleConfig, Places};
use crate::grants::{BadSetting, Form, MountError, MountRules};
use crate::protocol::finding::{Findings, Rule};
use crate::protocol::manifest_rules;

const CONFIG: Rule = Rule("project.config");
const MOUNTS: Rule = Rule("project.mounts");
const SETTINGS: Rule = Rule("project.settings");
const DESCRIBE: Rule = Rule("project.describe");
const LOADS: Rule = Rule("module.loads");
const SEAL: Rule = Rule("module.seal");

/// Every name that Anna fills from a connected account ends so.
const ACCOUNT_ENDINGS: [&str; 2] = ["_TOKEN", "_API_KEY"];

pub fn examine(target: &Path, invocations: &mut Invocations, report: &mut Report) {
    let mut found = Findings::default();
    if target.is_dir() && !target.join(config::FILE_NAME).exists() {
        let evidence = format!("there is no {}, so nothing was run", config::FILE_NAME);
        found.add(CONFIG.blocked(evidence, "try this tool with the tools of its own language"));
        report.add(target.display(), found);
        return publication::examine(target, None, report);
    }
    // No guest may run with a mount that the host would refuse.
    let loaded = Config::load(target).and_then(|written| {
        let config = Arc::new(written.for_any_user());
        Ok((MountRules::new(config.clone(), Places::from_environment())?, config, written))
    });
    let (rules, config, written) = match loaded {
        Ok(loaded) => loaded,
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
        let (answers, found) = examine_module(&config, module, &rules, invocations);
        report.add(shown.display(), found);
        all_answer &= answers;
    }
    if config.is_bare {
        return;
    }

    found.add(CONFIG.pass("every key is known and valid"));
    mounts(&written, &mut found);
    form(&config, &mut found);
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
    for mount in config.mounts() {
        if let Err(error) = releasable::mount(config, mount) {
            let fix = "mount a read-only folder of the project, or let the user name one in a `setting`";
            found.add(MOUNTS.fail(format!("{error:#}"), fix));
        } else if matches!(mount.folder, Folder::Expanded { .. }) && !mount.optional {
            let evidence = format!("the tool will not start for a user who has no {}", mount.folder);
            found.add(MOUNTS.note(evidence, "add optional = true"));
        }
    }
    found.otherwise_pass(MOUNTS, "no mount exists only on this machine");
}

/// Only for a config that has settings.
fn form(config: &Config, found: &mut Findings) {
    let form = Form::of(config);
    for name in form.names().filter(|name| ACCOUNT_ENDINGS.iter().any(|ending| name.ends_with(ending))) {
        let evidence = format!("Anna may fill {name} from a connected account, in place of what the user typed");
        found.add(SETTINGS.fail(evidence, "give the setting another name"));
    }
    let manifests =
        config.modules.iter().filter_map(|module| artifact::peek_manifest(&module.path).ok()??.json.to_object());
    for entry in manifests.flat_map(|manifest| manifest.objects("credentials")) {
        if let Some(name) = entry.decode::<String>("name").filter(|name| form.has(name))
            && entry.get("default").is_some_and(|default| !default.is_null())
        {
            let evidence = format!("the `default` of {name} is left out, as only the user may choose a setting");
            found.add(SETTINGS.note(evidence, "remove it from the module's manifest"));
        }
    }
    if !form.is_empty() {
        found.otherwise_pass(SETTINGS, format!("Anna's form asks for {}", Vec::from_iter(form.names()).join(", ")));
    }
}

/// Also says whether the module gave a manifest with no failure.
fn examine_module(
    config: &Config,
    module: &Arc<ModuleConfig>,
    rules: &Arc<MountRules>,
    invocations: &mut Invocations,
) -> (bool, Findings) {
    let (mut found, mut credentials) = (Findings::default(), invocations.credentials.clone());
    settings::anchor_folders(config, &mut credentials, Path::new("."));
    let started = releasable::trusted(config, module).and_then(|artifact| {
        let sealed = artifact.manifest.as_ref().and_then(|manifest| manifest.json.decode::<Value>());
        let (sandboxed, credentials) = Sandboxed::start(config, module, artifact, rules.clone(), credentials)?;
        Ok((Client::new(sandboxed, Judge::default())?, sealed, credentials))
    });
    let (plugin, sealed, credentials) = match started {
        Ok(started) => started,
        Err(error) => {
            let is_a_settings =
                error.is::<BadSetting>() || matches!(error.downcast_ref(), Some(MountError::Setting(_)));
            let fix = if is_a_settings {
                "correct --setting"
            } else {
                "build the module, and sign it if the config has [trust]"
            };
            found.add(LOADS.fail(format!("{error:#}"), fix));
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
    let unset_setting = module.settings().find(|name| credentials.get(name).is_none());
    let calling = Calling { invocations, tool_prefix: &module.tool_prefix, credentials, unset_setting };
    let plan = Plan { awaits_health: false, calling: Some(calling) };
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
