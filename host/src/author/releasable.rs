//! What a module and a mount must be to work on a user's machine. `pack` and `check` agree on it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::agent;
use crate::artifact::Artifact;
use crate::config::{Config, Folder, ModuleConfig, Mount};
use crate::protocol::Json;

/// A module that the config would load.
pub fn trusted(config: &Config, module: &ModuleConfig) -> Result<Artifact> {
    Artifact::read_trusted(&module.path, config, module)
        .with_context(|| format!("module \"{}\" ({})", module.name, module.path.display()))
}

/// A trusted module that can also answer `describe` without being compiled.
pub fn module(config: &Config, module: &ModuleConfig) -> Result<Artifact> {
    let artifact = trusted(config, module)?;
    ensure!(
        artifact.manifest.is_some(),
        "module \"{}\" ({}) is not sealed, so a first `describe` would wait for the compiler; \
         seal it with `executa-wasm build` or `executa-wasm sign`",
        module.name,
        module.path.display()
    );
    Ok(artifact)
}

/// The real path of a mount that travels in an archive, or `None` for one that each user's machine supplies.
pub fn mount(config: &Config, mount: &Mount) -> Result<Option<PathBuf>> {
    let shown = &mount.folder;
    let path = match &mount.folder {
        Folder::Fixed(path) if path.starts_with(config.folder()) || !mount.optional => path,
        Folder::Expanded { written, .. }
            if !written.starts_with(['~', '$', '/']) && Path::new(written).is_relative() =>
        {
            bail!(
                "the mount {shown} is a different folder of the project on each machine; mount the one that holds them all"
            )
        }
        _ => return Ok(None),
    };
    ensure!(
        !mount.write,
        "the mount {shown} is writable, and an upgrade replaces the install folder; \
         keep what the tool writes in /home, and remove `write`"
    );
    let real = path.canonicalize().with_context(|| format!("cannot open the mount {shown}"))?;
    ensure!(real.is_dir(), "the mount {shown} is not a folder; mount the folder that holds it");
    ensure!(
        real.starts_with(config.folder()),
        "the mount {shown} lies outside the project, so it exists only on this machine; \
         move it into the project, or let the user name it: {{ setting = \"NAME\", guest = {:?} }}",
        mount.guest
    );
    ensure!(
        real != config.folder(),
        "the mount {shown} is the whole project, sources and keys included; mount a subfolder"
    );
    Ok(Some(real))
}

/// The host's answer to `describe`, exactly and as a value.
pub fn describe(config: &Config) -> Result<(Json, Value)> {
    // The project's own files are released, not what `update` has fetched on this machine.
    let modules = config.modules.iter().map(|module| ModuleConfig { update: None, ..(**module).clone() }.into());
    let json = agent::describe(Config { modules: modules.collect(), ..config.clone() })?;
    let value = serde_json::from_slice(&json.to_bytes()).context("the manifest cannot be read")?;
    Ok((json, value))
}
