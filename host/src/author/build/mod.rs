//! `build`: from a project's source to a sealed module, and the manifest that Anna's CLI publishes.

mod c;
mod compiled;
mod custom;
mod discovery;
mod entries;
mod files;
mod go;
mod inputs;
mod job;
mod js;
mod kept;
mod launch;
mod modules;
pub(super) mod outputs;
mod paths;
mod project;
mod python;
mod rust;
mod seal;
mod settings;
mod step;
mod symbols;
mod toolchain;
mod trees;

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};
use std::{fs, mem, panic, thread};

use anyhow::{Context, Result, bail};
use indicatif::HumanBytes;

use super::language::Language;
use super::{UsageError, naming, sdk};
use crate::agent::{self, Until};
use crate::artifact::{self, Artifact};
use crate::config::{self, Config, ModuleConfig};
use crate::protocol::Json;
use crate::sandbox::Haste;
use compiled::Compiled;
pub(super) use discovery::open as open_folder;
pub use inputs::Inputs;
use job::Job;
use project::{Compiler, Project};
pub use seal::seal;
use settings::Start;
pub(super) use step::Step;
use symbols::DebugInfo;

/// Which modules to build.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// Those that have a source, or else the one that is named.
    Asked { module: Option<&'a str>, entry: Option<&'a str> },
    /// Those whose source has changed.
    Stale,
}

/// One run of the command.
struct Build<'a> {
    /// As it was typed.
    dir: &'a Path,
    config: Config,
    manifest_path: PathBuf,
    /// The config is not written yet, and has only [`settings::first_lines`].
    is_first: bool,
    haste: Haste,
    until: &'a Until,
}

/// A module that is in its place.
struct Built {
    manifest: Json,
    names_manifest_file: bool,
}

/// `until` ends the wait for a module's manifest.
pub fn build(dir: &Path, wanted: Wanted<'_>, until: &Until) -> Result<()> {
    let haste = if matches!(wanted, Wanted::Stale) { Haste::Always } else { Haste::IfLarge };
    let build = Build { haste, ..Build::open(dir, until)? };
    let modules = build.modules(wanted).map_err(UsageError)?;
    let built = build.each(&modules)?;
    let manifest = match (&build.config.modules[..], &built[..]) {
        (_, []) => return Ok(()),
        ([only], [built]) if only.tool_prefix.is_empty() && only.settings().next().is_none() => {
            Ok(built.manifest.clone())
        }
        // What was just built is not signed yet, and nothing here runs a call.
        _ => agent::describe(Config { trust: None, ..build.config.clone() }),
    };
    let (manifest_path, is_source) = (&build.manifest_path, built.iter().any(|built| built.names_manifest_file));
    match manifest {
        Err(error) => note!("warning: {} was not written: {error:#}", manifest_path.display()),
        Ok(manifest) if is_source && manifest_path.exists() => outputs::compare_manifest(manifest_path, &manifest),
        Ok(manifest) => {
            outputs::write_manifest(manifest_path, &manifest)?;
            if is_source && manifest_path.is_file() {
                note!("The source names {}, which is new, so the build runs again", paths::name(manifest_path));
                return Build { haste, ..Build::open(dir, until)? }.each(&modules).map(drop);
            }
        }
    }
    Ok(())
}

/// What each module of the project in `dir` is built from.
pub fn inputs(dir: &Path) -> Result<Vec<Inputs>> {
    inputs_of(&Build::open(dir, &Until::Answered)?.config)
}

pub fn inputs_of(config: &Config) -> Result<Vec<Inputs>> {
    let manifest_path = outputs::manifest_path(config.folder()).unwrap_or_default();
    Ok(modules::with_sources(config)?.iter().map(|module| Inputs::of(config, module, &manifest_path)).collect())
}

/// That of each module with a source, or `None` where the config names the compiler.
pub fn languages(config: &Config) -> Result<Vec<Option<Language>>> {
    let manifest_path = outputs::manifest_path(config.folder())?;
    let language = |module| match discovery::find(config.folder(), &module, &manifest_path, false)?.compiler {
        Compiler::For(language) => Ok(Some(language)),
        Compiler::Custom(_) => Ok(None),
    };
    modules::with_sources(config)?.into_iter().map(language).collect()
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

impl<'a> Build<'a> {
    fn open(dir: &'a Path, until: &'a Until) -> Result<Self> {
        let folder = discovery::open(dir).map_err(UsageError)?;
        let file = folder.join(config::FILE_NAME);
        let is_first = file.symlink_metadata().is_err();
        let config = if is_first {
            Config::parse(settings::first_lines(&naming::for_folder(dir)?).as_bytes(), &file)?
        } else {
            Config::load(dir)?
        };
        Ok(Self {
            dir,
            config,
            manifest_path: outputs::manifest_path(&folder).map_err(UsageError)?,
            is_first,
            haste: Haste::IfLarge,
            until,
        })
    }

    /// Each with an entry that its config lacks.
    fn modules(&self, wanted: Wanted<'_>) -> Result<Vec<(ModuleConfig, Option<String>)>> {
        let config = &self.config;
        let modules = match wanted {
            Wanted::Asked { module, entry } => {
                let chosen = modules::chosen(config, module, entry.is_some())?;
                for other in
                    config.modules.iter().filter(|it| module.is_none() && chosen.iter().all(|own| own.name != it.name))
                {
                    note!("Leaving {} as it is, since it has no `dir`, `entry` or `build`", other.table());
                }
                let entry = entry.map(|entry| from_project(config.folder(), entry));
                Vec::from_iter(chosen.into_iter().map(|module| (module, entry.clone())))
            }
            Wanted::Stale => {
                let stale = modules::with_sources(config)?.into_iter().filter_map(|module| {
                    let inputs = Inputs::of(config, &module, &self.manifest_path);
                    let dir = module.source.dir.as_deref().unwrap_or(config.folder());
                    let can_be_built = || {
                        !module.path.exists()
                            || inputs.was_built_here()
                            || module.source.build.is_some()
                            || discovery::has_source(dir)
                    };
                    (self.is_first || inputs.need_a_build() && can_be_built()).then(|| (module, inputs.entry()))
                });
                stale.collect()
            }
        };
        modules.iter().try_for_each(|(module, _)| outputs::check_module_path(module))?;
        Ok(modules)
    }

    /// One that fails does not keep the others from being built.
    fn each(&self, modules: &[(ModuleConfig, Option<String>)]) -> Result<Vec<Built>> {
        let (mut built, mut failed) = (Vec::new(), Vec::new());
        for (module, entry) in modules {
            match self.module(module, entry.as_deref()) {
                Ok(done) => built.push(done),
                Err(error) if modules.len() == 1 || self.until.has_come() => return Err(error),
                Err(error) => {
                    note!("error: {}: {error:#}", module.table());
                    failed.push((module.name.as_str(), error.is::<UsageError>()));
                }
            }
        }
        let (names, are_misuse): (Vec<_>, Vec<_>) = failed.into_iter().unzip();
        let error = || anyhow::anyhow!("not built: {}", names.join(", "));
        match are_misuse.first() {
            None => Ok(built),
            Some(true) => Err(UsageError(error()).into()),
            Some(false) => Err(error()),
        }
    }

    fn module(&self, configured: &ModuleConfig, entry: Option<&str>) -> Result<Built> {
        let (started, began) = (Instant::now(), SystemTime::now());
        let (mut module, entry) = (configured.clone(), entry.map(str::to_owned));
        module.source.entry = entry.clone().or(module.source.entry);
        let project =
            discovery::find(self.config.folder(), &module, &self.manifest_path, self.is_first).map_err(UsageError)?;
        let job = Job::new(project.dir.clone(), module.name.clone())?;
        let used = || mem::take(&mut *crate::lock(&project.used));
        let inputs = |module| Inputs::of(&self.config, module, &self.manifest_path);
        let (Compiled { wasm, needs, names_manifest_file, symbols }, start) =
            compile(&job, &project).inspect_err(|_| inputs(configured).note_failure(used()))?;
        let start = Start { entry: entry.clone().or(start.entry), ..start };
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
        if let Some(as_compiled) = symbols {
            // Before it runs, so that a trap at its start names a line too.
            symbols::keep(&Artifact::read(&asked.path)?, as_compiled, &project.dir);
        }
        // An interpreter takes a while to read and hash, so that is done while the module starts.
        let (manifest, read) = thread::scope(|scope| {
            let reader = scope.spawn(|| (fs::read(&asked.path), Artifact::read(&module.path).ok()));
            (seal::ask_manifest(&asked, self.haste, self.until), reader.join())
        });
        let manifest = manifest.inspect_err(|_| {
            inputs(configured).note_failure(used());
            print_lacking(Vec::new());
        })?;
        let (unsealed, old) = read.unwrap_or_else(|cause| panic::resume_unwind(cause));
        let unsealed = unsealed.with_context(|| format!("cannot read {}", asked.path.display()))?;
        let sealed = Artifact::parse(artifact::seal(&unsealed, &manifest.json.to_bytes())?)?;

        let file = outputs::write_module(&module.path, old, sealed)?;
        if self.is_first {
            outputs::write_first_config(&self.config.target, &settings::first_config(&module, &needs, &manifest))?;
        }
        let noted = if self.is_first { Config::load(self.dir)?.modules[0].clone() } else { configured.clone().into() };
        inputs(&noted).note_build(began, entry, project.dir.clone(), used());
        print_lacking(settings::granting_lines(configured, &manifest, self.config.modules.len() == 1));
        self.announce(&module, &file, started);
        if sdk::Copy::in_project(&project.dir).is_some_and(|copy| copy.is_older()) {
            let dir = naming::shell_word(&self.as_typed(&project.dir));
            note!(
                "The project's copy of the SDK is older than this program's. To refresh it: executa-wasm upgrade {dir}"
            );
        }
        Ok(Built { manifest: manifest.json, names_manifest_file })
    }

    fn as_typed(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.config.folder()).map_or(path.to_owned(), |path| self.dir.iter().chain(path).collect())
    }

    fn announce(&self, module: &ModuleConfig, file: &Artifact, started: Instant) {
        let (path, size) = (naming::shell_word(&self.as_typed(&module.path)), HumanBytes(file.bytes().len() as u64));
        note!("Built {path} ({size}) in {:.1} s", started.elapsed().as_secs_f64());
        if self.config.trust.as_ref().is_some_and(|trust| file.verify(&module.name, trust).is_err()) {
            let name = &module.name;
            note!("The config has [trust], so sign it next: executa-wasm sign {path} --name {name} --key KEYFILE");
        }
    }
}

fn compile(job: &Job, project: &Project) -> Result<(Compiled, Start)> {
    let compiled = match &project.compiler {
        Compiler::For(Language::Python) => python::compile(job, project),
        Compiler::For(Language::Js | Language::Ts) => js::compile(job, project),
        Compiler::For(Language::Go) => return go::compile(job, project),
        Compiler::For(Language::Rust) => rust::compile(job, project),
        Compiler::For(Language::C) if project.entry.is_some() => {
            bail!("a C project is all of its .c files, so it takes no `entry`; remove it")
        }
        Compiler::For(Language::C) => {
            Compiled::by_compiler(job, project, &c::compile(job, project)?, DebugInfo::Removed)
        }
        Compiler::Custom(_) if project.entry.is_some() => {
            bail!("with `build` in the config, the command names the program; leave `--entry` out")
        }
        Compiler::Custom(command) => {
            Compiled::by_compiler(job, project, &custom::compile(job, project, command)?, DebugInfo::AsCompiled)
        }
    };
    Ok((compiled?, Start::default()))
}
