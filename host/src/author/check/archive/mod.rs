//! A release archive: unpacked as the Agent would, and started where this machine can.

mod layout;
mod unpack;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use self::layout::{ENTRYPOINT, LAYOUT, MODES, PLATFORM};
pub use self::unpack::{Format, Unpacked};
use super::behaviour::{self, Calling, Invocations, Judge, Plan};
use super::json::difference;
use super::report::Report;
use crate::agent::{Client, Process};
use crate::author::platform::Platform;
use crate::author::releasable;
use crate::config::{self, Config};
use crate::protocol::finding::{Finding, Findings, Rule, quote};
use crate::protocol::manifest_rules;

const UNPACKS: Rule = Rule("archive.unpacks");
const PATHS: Rule = Rule("archive.paths");
const MODULES: Rule = Rule("archive.modules");
const START: Rule = Rule("archive.start");
const CURRENT: Rule = Rule("archive.current");

const PACK_AGAIN: &str = "run `executa-wasm pack` again";

/// An entry of `binary_artifacts` whose file exists.
pub struct Listed {
    pub path: PathBuf,
    pub platform: Option<Platform>,
    pub entrypoint: Option<String>,
}

pub fn is_archive(path: &Path) -> bool {
    let name = path.to_string_lossy();
    Format::of(path).is_some() || [".tar.gz", ".tgz", ".zip"].iter().any(|end| name.ends_with(end))
}

/// An archive given by itself, whose name tells its platform.
pub fn examine_alone(path: &Path, invocations: &mut Invocations, report: &mut Report) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let words: Vec<_> = name.split(['-', '.']).collect();
    let platform = words.windows(2).rev().find_map(|pair| pair.join("-").parse::<Platform>().ok());
    let mut found = Findings::default();
    let seen = examine(&Listed { path: path.to_owned(), platform, entrypoint: None }, Some(invocations), &mut found);
    found.0.extend(manifest_rules::verdicts(seen.described.as_ref()).0);
    report.add(path.display(), found);
}

/// An archive that a project is about to publish with `manifest`.
pub fn examine_listed(listed: &Listed, manifest: Option<&Value>, report: &mut Report) {
    let mut found = Findings::default();
    let seen = examine(listed, None, &mut found);
    if let Some(manifest) = manifest {
        if let Some(difference) = seen.described.as_ref().and_then(|described| difference(described, manifest)) {
            found.add(CURRENT.fail(format!("in the archive's `describe` {difference} in the project's"), PACK_AGAIN));
        } else if let Some(version) = seen.version.filter(|version| *version != manifest["version"]) {
            let evidence =
                format!("the archive is version {}, and the tool is {}", quote(&version), quote(&manifest["version"]));
            found.add(CURRENT.fail(evidence, PACK_AGAIN));
        } else if seen.described.is_some() {
            found.add(CURRENT.pass("its version and its `describe` are the project's"));
        }
    }
    found.block_rest(&[CURRENT], "the archive or the project gives no manifest");
    report.add(listed.path.display(), found);
}

#[derive(Default)]
struct Seen {
    /// From the archive manifest.
    version: Option<Value>,
    described: Option<Value>,
}

fn examine(archive: &Listed, invocations: Option<&mut Invocations>, found: &mut Findings) -> Seen {
    let seen = match Unpacked::from(&archive.path, archive.platform) {
        Ok(unpacked) => {
            found.add(UNPACKS.pass(format!("it holds {} files", unpacked.files.len())));
            examine_unpacked(archive, &unpacked, invocations, found)
        }
        Err(error) => {
            found.add(UNPACKS.fail(format!("{error:#}"), PACK_AGAIN));
            None
        }
    };
    found.block_rest(&[PATHS, LAYOUT, ENTRYPOINT, MODES, PLATFORM, START], "an item above failed");
    seen.unwrap_or_default()
}

fn examine_unpacked(
    archive: &Listed,
    unpacked: &Unpacked,
    invocations: Option<&mut Invocations>,
    found: &mut Findings,
) -> Option<Seen> {
    for refused in &unpacked.refused {
        found.add(PATHS.fail(refused, "remove or rename that entry, as the Agent cannot unpack it"));
    }
    found.otherwise_pass(PATHS, "no entry leads out of the archive");
    let manifest = layout::manifest(unpacked, found)?;
    let entrypoint = layout::entrypoint(unpacked, &manifest, archive.platform, archive.entrypoint.as_deref(), found)?;
    layout::modes(unpacked, &manifest, &entrypoint, found);
    let runs_here = layout::platform(unpacked, &entrypoint, archive.platform, found);
    let mut described = modules(unpacked, found);
    if !found.0.iter().any(Finding::is_failure) {
        if runs_here {
            described = start(unpacked, &entrypoint, invocations, found).or(described);
        } else {
            found.add(START.blocked("this machine cannot run it", "run `executa-wasm check` on that platform"));
        }
    }
    Some(Seen { version: manifest.get("version").cloned(), described })
}

/// What the archive's host would answer to `describe`, which any machine can work out.
/// An archive with no config is some other kind of Executa, and the rule does not apply.
fn modules(unpacked: &Unpacked, found: &mut Findings) -> Option<Value> {
    let has_modules = unpacked.files.keys().any(|path| path.starts_with("modules/") && path.ends_with(".wasm"));
    let Some(path) = unpacked.config() else {
        if has_modules {
            found.add(MODULES.fail(format!("there are modules but no {}", config::FILE_NAME), PACK_AGAIN));
        }
        return None;
    };
    let describe = || {
        let config = Config::load(&path)?;
        let root = unpacked.root().canonicalize()?;
        for module in &config.modules {
            let is_packed = module.path.canonicalize().is_ok_and(|real| real.starts_with(&root));
            anyhow::ensure!(is_packed, "module \"{}\" is not in the archive", module.name);
            releasable::module(&config, module)?;
            module.mounts.iter().try_for_each(|mount| releasable::mount(&config, mount).map(drop))?;
        }
        releasable::describe(&config).map(|(_, manifest)| manifest)
    };
    describe()
        .inspect(|_| found.add(MODULES.pass("the config loads, and its modules and mounts are in the archive")))
        .inspect_err(|error| found.add(MODULES.fail(format!("{error:#}"), PACK_AGAIN)))
        .ok()
}

fn start(
    unpacked: &Unpacked,
    entrypoint: &str,
    invocations: Option<&mut Invocations>,
    found: &mut Findings,
) -> Option<Value> {
    let process =
        match launch(unpacked.root(), entrypoint) {
            Ok(process) => process,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                found.add(START.blocked(
                    format!("the temporary folder allows no programs: {error}"),
                    "set TMPDIR to one that does",
                ));
                return None;
            }
            Err(error) => {
                found.add(START.fail(format!("{entrypoint} does not start: {error}"), PACK_AGAIN));
                return None;
            }
        };
    let shows_invokes = invocations.is_some();
    let calling = invocations.map(|invocations| {
        let credentials = invocations.credentials.clone();
        Calling { invocations, tool_prefix: "", credentials, unset_setting: None }
    });
    let (behaviour, described) = behaviour::probe(process, Plan { awaits_health: true, calling });
    for finding in behaviour.0 {
        if finding.rule == behaviour::INVOKE && shows_invokes {
            found.add(finding);
        } else if finding.is_failure() {
            found.add(Finding { rule: START, ..finding });
        }
    }
    found.otherwise_pass(START, "started with no arguments, it answers, becomes ready and exits at EOF");
    described
}

/// Starts the entrypoint as the Agent does.
fn launch(root: &Path, entrypoint: &str) -> io::Result<Client<Judge>> {
    let program = root.join(entrypoint);
    #[cfg(unix)]
    std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    let mut command = Command::new(program);
    command.current_dir(root).env("EXECUTA_HOME", root);
    Client::new(Process::start(command)?, Judge::default())
}
