//! `build`: from a project's source to a sealed module, and the manifest that Anna's CLI publishes.

mod c;
mod compiled;
mod discovery;
mod entries;
mod files;
mod go;
mod job;
mod js;
mod kept;
mod launch;
pub(super) mod outputs;
mod paths;
mod project;
mod python;
mod rust;
mod settings;
mod step;
mod toolchain;
mod trees;

use std::path::Path;
use std::time::Instant;
use std::{fs, panic, thread};

use anyhow::{Context, Result, bail};
use indicatif::HumanBytes;

use super::language::Language;
use super::{UsageError, naming};
use crate::artifact::{self, Artifact};
use crate::config::{self, Config, ModuleConfig};
use crate::protocol::{Json, Manifest, manifest_rules};
use crate::{agent, log};
use compiled::Compiled;
use job::Job;
use project::Project;
use settings::Start;
use step::Step;

/// One run of the command.
struct Build<'a> {
    /// As it was typed.
    dir: &'a Path,
    entry: Option<String>,
    config: Config,
    /// The config is not written yet, and has only [`settings::first_lines`].
    is_first: bool,
}

/// A module that is in its place.
struct Built {
    manifest: Json,
    names_manifest_file: bool,
}

pub fn build(dir: &Path, entry: Option<&str>) -> Result<()> {
    let folder = discovery::open(dir).map_err(UsageError)?;
    let is_first = folder.join(config::FILE_NAME).symlink_metadata().is_err();
    let config = if is_first {
        Config::parse(settings::first_lines(&naming::for_folder(dir)?).as_bytes(), &folder.join(config::FILE_NAME))?
    } else {
        Config::load(dir)?
    };
    let build = Build { dir, entry: entry.map(|entry| from_project(&folder, entry)), config, is_first };
    let modules = build.modules().map_err(UsageError)?;
    let manifest_path = outputs::manifest_path(&folder).map_err(UsageError)?;
    let built = modules.iter().map(|module| build.module(module, &manifest_path)).collect::<Result<Vec<_>>>()?;

    let manifest = match (&build.config.modules[..], &built[..]) {
        ([only], [built]) if only.tool_prefix.is_empty() => Ok(built.manifest.clone()),
        // What was just built is not signed yet, and nothing here runs a call.
        _ => agent::describe(Config { trust: None, ..build.config.clone() }),
    };
    let is_source = built.iter().any(|built| built.names_manifest_file);
    match manifest {
        Err(error) => note!("warning: {} was not written: {error:#}", manifest_path.display()),
        Ok(manifest) if is_source && manifest_path.exists() => outputs::compare_manifest(&manifest_path, &manifest),
        Ok(manifest) => {
            outputs::write_manifest(&manifest_path, &manifest)?;
            if is_source && manifest_path.is_file() {
                note!("The source names {}, which is new, so the build runs again", paths::name(&manifest_path));
                return self::build(dir, entry);
            }
        }
    }
    Ok(())
}

/// A shell completes a path from where the command is typed, and an entry's starts at the project.
fn from_project(folder: &Path, entry: &str) -> String {
    match Path::new(entry).canonicalize() {
        Ok(real) if real.starts_with(folder) && (Path::new(entry).is_absolute() || !folder.join(entry).exists()) => {
            paths::way(folder, &real)
        }
        _ => entry.to_owned(),
    }
}

impl Build<'_> {
    /// Of several modules, those that have a `dir` and the one that is named after the config's folder.
    fn modules(&self) -> Result<Vec<&ModuleConfig>> {
        let config = &self.config;
        let name = naming::for_folder(config.folder())?;
        let namesake =
            config.modules.iter().position(|module| module.name == name || config.folder().ends_with(&module.name));
        let mut modules = Vec::new();
        for (index, module) in config.modules.iter().enumerate() {
            if config.modules.len() == 1 || module.source.dir.is_some() || namesake == Some(index) {
                outputs::check_module_path(module)?;
                modules.push(&**module);
            }
        }
        match modules.len() {
            0 => bail!(
                "{} has several modules; name the one that this folder builds [modules.{name}], or give each a `dir`",
                config.target.display()
            ),
            2.. if self.entry.is_some() => {
                bail!("`--entry` cannot serve several modules; give each an `entry` in the config")
            }
            _ => Ok(modules),
        }
    }

    fn module(&self, configured: &ModuleConfig, manifest_path: &Path) -> Result<Built> {
        let started = Instant::now();
        let mut module = configured.clone();
        module.source.entry = self.entry.clone().or(module.source.entry);
        let project =
            discovery::find(self.config.folder(), &module, manifest_path, self.is_first).map_err(UsageError)?;
        let job = Job::new(project.dir.clone(), module.name.clone())?;
        let (Compiled { wasm, needs, names_manifest_file }, start) = compile(&job, &project)?;
        let start = Start { entry: self.entry.clone().or(start.entry), ..start };
        if self.is_first {
            (module.source.entry, module.args) = (start.entry.clone(), start.args.clone());
        }

        let print_lacking = |granting| {
            if !self.is_first {
                settings::print_lacking(configured, &start, &needs, granting);
            }
        };
        let asked = ModuleConfig {
            path: wasm,
            cwd: module.cwd.clone().or_else(|| (self.is_first && needs.has_files).then(|| settings::APP.to_owned())),
            threads: module.threads || needs.starts_threads,
            env: [&module.env[..], if self.is_first { &needs.env } else { &[] }].concat(),
            ..module.clone()
        };
        // An interpreter takes a while to read and hash, so that is done while the module starts.
        let (manifest, read) = thread::scope(|scope| {
            let reader = scope.spawn(|| (fs::read(&asked.path), Artifact::read(&module.path).ok()));
            (ask_manifest(&asked), reader.join())
        });
        let manifest = manifest.inspect_err(|_| print_lacking(Vec::new()))?;
        let (unsealed, old) = read.unwrap_or_else(|cause| panic::resume_unwind(cause));
        let unsealed = unsealed.with_context(|| format!("cannot read {}", asked.path.display()))?;
        let sealed = Artifact::parse(artifact::seal(&unsealed, &manifest.json.to_bytes())?)?;

        let file = outputs::write_module(&module.path, old, sealed)?;
        if self.is_first {
            outputs::write_first_config(&self.config.target, &settings::first_config(&module, &needs, &manifest))?;
        }
        print_lacking(settings::granting_lines(configured, &manifest, self.config.modules.len() == 1));
        self.announce(&module, &file, started);
        Ok(Built { manifest: manifest.json, names_manifest_file })
    }

    fn announce(&self, module: &ModuleConfig, file: &Artifact, started: Instant) {
        let path =
            module.path.strip_prefix(self.config.folder()).map_or(module.path.clone(), |path| self.dir.join(path));
        let (path, size) = (naming::shell_word(&path), HumanBytes(file.bytes().len() as u64));
        note!("Built {path} ({size}) in {:.1} s", started.elapsed().as_secs_f64());
        if self.config.trust.as_ref().is_some_and(|trust| file.verify(&module.name, trust).is_err()) {
            let name = &module.name;
            note!("The config has [trust], so sign it next: executa-wasm sign {path} --name {name} --key KEYFILE");
        }
    }
}

fn compile(job: &Job, project: &Project) -> Result<(Compiled, Start)> {
    let entry = project.entry.as_deref();
    let wasm = match project.language {
        Language::Python => return Ok((python::compile(job, project)?, Start::default())),
        Language::Js | Language::Ts => return Ok((js::compile(job, project)?, Start::default())),
        Language::Go => return go::compile(job, project),
        Language::Rust => rust::compile(job, entry)?,
        Language::C if entry.is_some() => {
            bail!("a C project is all of its .c files, so it takes no `entry`; remove it")
        }
        Language::C => c::compile(job)?,
    };
    Ok((Compiled::by_compiler(job, project, wasm)?, Start::default()))
}

/// Anna loads a manifest that breaks her rules as well, so only one that the host cannot serve is refused.
fn ask_manifest(module: &ModuleConfig) -> Result<Manifest> {
    let step = Step::begin("Asking the module for its manifest");
    let manifest = agent::ask_manifest(module);
    drop(step);
    let manifest = manifest.context("the module did not answer `describe`, so nothing was written")?.to_bytes();
    let findings =
        manifest_rules::findings(&serde_json::from_slice(&manifest).context("cannot read the module's manifest")?);
    for finding in &findings {
        note!("warning: {}", log::clean(&finding.to_string()));
    }
    let manifest = Manifest::parse(&manifest).context("the manifest is unusable, so nothing was written")?;
    if findings.iter().any(|finding| finding.is_failure()) {
        note!("warning: the manifest breaks Anna's rules. It is sealed as it is, and `executa-wasm check` fails it");
    }
    Ok(manifest)
}
