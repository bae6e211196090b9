//! Compiles the large modules for each archive's platform, so that no user's first call waits for a compiler.

use std::collections::BTreeMap;

use crate::artifact::Artifact;
use crate::author::build::Step;
use crate::author::platform::{self, Platform};
use crate::config::{HOST_FOLDER, ModuleConfig, Places};
use crate::sandbox::Precompilable;

const WAITS: &str = "the first call after an install will wait for the compiler";

/// The distinct code of the modules. Whatever cannot be compiled is left out, as the archive works without it.
#[derive(Default)]
pub struct Code {
    /// By file name, each with the first module that has it.
    wanted: BTreeMap<String, (String, Precompilable)>,
}

/// Files by their path in one archive.
pub type Files = Vec<(String, Vec<u8>)>;

impl Code {
    pub fn add(&mut self, module: &ModuleConfig, artifact: &Artifact, warnings: &mut Vec<String>) {
        match Precompilable::of(artifact, module) {
            Ok(Some(code)) => _ = self.wanted.entry(code.file_name.clone()).or_insert((module.name.clone(), code)),
            Ok(None) => {}
            Err(error) => warnings.push(format!("module \"{}\" is packed with no compiled code: {error}", module.name)),
        }
    }

    /// The files for each of `hosts`. One compile runs at a time, since each uses every core.
    pub fn compile(&self, hosts: &[(Platform, Vec<u8>)], warnings: &mut Vec<String>) -> Vec<Files> {
        if self.wanted.is_empty() {
            return vec![Files::new(); hosts.len()];
        }
        let mut other_releases = Vec::new();
        let files_for = |(platform, host): &(Platform, Vec<u8>)| {
            if Precompilable::suits(host) {
                return self.compile_for(*platform, warnings);
            }
            other_releases.push(*platform);
            Files::new()
        };
        let files = hosts.iter().map(files_for).collect();
        if !other_releases.is_empty() {
            warnings.push(format!(
                "the hosts for {} are of another release and would not load code that this one compiles, so {WAITS}; \
                 give --hosts the release of this executa-wasm",
                platform::keys(&other_releases)
            ));
        }
        files
    }

    fn compile_for(&self, platform: Platform, warnings: &mut Vec<String>) -> Files {
        let Some(target) = platform.target() else {
            warnings.push(format!("no code can be compiled for {platform}, so there {WAITS}"));
            return Files::new();
        };
        let (cache, mut files) = (Places::from_environment().cache, Files::new());
        for (file_name, (module, code)) in &self.wanted {
            let step = || Step::begin(&format!("Compiling {module} for {platform}, which later packs reuse"));
            match code.compile(target, &cache, step) {
                Ok(bytes) => files.push((format!("{HOST_FOLDER}/{file_name}"), bytes)),
                Err(error) => warnings
                    .push(format!("module \"{module}\" is packed with no compiled code for {platform}: {error}")),
            }
        }
        files
    }
}
