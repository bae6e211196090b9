//! `build`: from a project's source to a sealed module, and the manifest that Anna's CLI publishes.

mod c;
mod go;
mod job;
mod js;
pub(super) mod outputs;
mod python;
mod rust;
mod step;
mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanBytes;

use super::language::Language;
use super::{UsageError, naming};
use crate::artifact::{self, Artifact};
use crate::config::{self, Config, ModuleConfig};
use crate::protocol::{Json, manifest_rules};
use crate::{bridge, log};
use job::Job;
use step::Step;

pub fn build(dir: &Path) -> Result<()> {
    let started = Instant::now();
    let language = language(dir).map_err(UsageError)?;
    let (config, first_config) = load_config(dir)?;
    let module = module_to_build(&config).map_err(UsageError)?;
    outputs::check_module_path(module).map_err(UsageError)?;
    let manifest_path = outputs::manifest_path(config.folder()).map_err(UsageError)?;

    let job = Job::new(config.folder().to_owned(), module.name.clone())?;
    let wasm = compile(language, &job)?;
    let built = Artifact::read(&wasm).with_context(|| format!("cannot use {}", wasm.display()))?;
    let manifest = ask_manifest(module, wasm)?;
    let sealed = Artifact::parse(artifact::seal(built.bytes(), &manifest.to_bytes())?)?;

    let module_file = outputs::write_module(&module.path, sealed)?;
    if let Some(text) = first_config {
        outputs::write_first_config(&config.target, &text)?;
    }
    match &config.modules[..] {
        [only] if only.tool_prefix.is_empty() => outputs::write_manifest(&manifest_path, &manifest)?,
        // The module that was just built is not signed yet, and nothing here runs a call.
        _ => match bridge::describe(Config { trust: None, ..config.clone() }) {
            Ok(served) => outputs::write_manifest(&manifest_path, &served)?,
            Err(error) => job.warn(&format!("{} was not written: {error:#}", manifest_path.display())),
        },
    }

    let path = module.path.strip_prefix(config.folder()).map_or(module.path.clone(), |path| dir.join(path));
    let (path, size) = (naming::shell_word(&path), HumanBytes(module_file.bytes().len() as u64));
    note!("Built {path} ({size}) in {:.1} s", started.elapsed().as_secs_f64());
    if config.trust.as_ref().is_some_and(|trust| module_file.verify(&module.name, trust).is_err()) {
        let name = &module.name;
        note!("The config has [trust], so sign it next: executa-wasm sign {path} --name {name} --key KEYFILE");
    }
    Ok(())
}

/// Runs the language's toolchain, and gives the path of the unsealed module.
fn compile(language: Language, job: &Job) -> Result<PathBuf> {
    match language {
        Language::Rust => rust::compile(job),
        Language::Go => go::compile(job),
        Language::C => c::compile(job),
        Language::Python => python::compile(job),
        Language::Js => js::compile(job),
    }
}

fn language(dir: &Path) -> Result<Language> {
    fs::read_dir(dir).with_context(|| format!("cannot open the project folder {}", dir.display()))?;
    Language::of_project(dir).ok_or_else(|| {
        let markers = Language::MARKERS.map(|(file, _)| file).join(", ");
        anyhow!(
            "{} holds none of {markers}; name a project's folder, or start one with `executa-wasm new`",
            dir.display()
        )
    })
}

/// For a project that has no config, also gives the text of its first.
fn load_config(dir: &Path) -> Result<(Config, Option<String>)> {
    if dir.join(config::FILE_NAME).symlink_metadata().is_ok() {
        return Ok((Config::load(dir)?, None));
    }
    let name = naming::for_folder(dir)?;
    let text = format!("[modules.{name}]\npath = \"{name}.wasm\"\n");
    Ok((Config::parse(text.as_bytes(), &dir.canonicalize()?.join(config::FILE_NAME))?, Some(text)))
}

/// Of several modules, the project's own is the one that is named after its folder.
fn module_to_build(config: &Config) -> Result<&ModuleConfig> {
    if let [module] = &config.modules[..] {
        return Ok(module);
    }
    let name = naming::for_folder(config.folder())?;
    let is_namesake = |module: &str| module == name || config.folder().ends_with(module);
    let namesake = config.modules.iter().find(|module| is_namesake(&module.name));
    namesake.map(|module| &**module).with_context(|| {
        format!(
            "{} has several modules; name the one that this folder builds [modules.{name}]",
            config.target.display()
        )
    })
}

fn ask_manifest(module: &ModuleConfig, wasm: PathBuf) -> Result<Json> {
    let step = Step::begin("Asking the module for its manifest");
    let manifest = bridge::ask_manifest(&ModuleConfig { path: wasm, ..module.clone() });
    drop(step);
    let manifest = manifest.context("the module did not answer `describe`, so nothing was written")?;
    let value = serde_json::from_slice(&manifest.to_bytes()).context("cannot read the module's manifest")?;
    let findings = manifest_rules::findings(&value);
    for finding in &findings {
        note!("{}: {}", if finding.is_failure() { "error" } else { "warning" }, log::clean(&finding.to_string()));
    }
    ensure!(!findings.iter().any(|finding| finding.is_failure()), "the manifest is invalid, so nothing was written");
    Ok(manifest)
}
