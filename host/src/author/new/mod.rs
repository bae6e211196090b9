//! `new`: writes a project that builds as it is.

mod starter;
mod workflow;
mod workspace;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::language::Language;
use super::{build, naming};
use crate::config::Config;

pub fn create(dir: &Path, language: Language, with_workflow: bool) -> Result<()> {
    let name = naming::for_folder(dir)?;
    let mut files = starter::files(&name, language);
    if with_workflow {
        files.push(workflow::file(&starter::config(&name)?, [Some(language)].into_iter())?);
    }
    let exclusion = workspace::fit(dir, language, &mut files)?;
    let exists = |path: &Path| dir.join(path).symlink_metadata().is_ok();

    // A fresh clone often holds one already, and the project works without ours.
    let own_ignores =
        files.extract_if(.., |file| file.path == Path::new(starter::GITIGNORE) && exists(&file.path)).next();
    if let Some(file) = files.iter().find(|file| exists(&file.path)) {
        bail!("{} already exists, so nothing was written; choose another folder", dir.join(&file.path).display());
    }
    ensure!(
        Language::of_project(dir).is_none(),
        "{} already holds a project, so nothing was written; choose another folder",
        dir.display()
    );

    let mut written = Vec::new();
    for file in &files {
        let path = dir.join(&file.path);
        if let Err(error) = write_new(&path, &file.text, &mut written) {
            // Half a project would make the next attempt fail too.
            written.iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(error).with_context(|| format!("cannot write {}", path.display()));
        }
    }

    exclusion.map(workspace::Exclusion::write).transpose()?;
    if let Some(ignores) = own_ignores {
        let patterns: Vec<_> = ignores.text.lines().collect();
        note!("Kept your {}; add these to it: {}", starter::GITIGNORE, patterns.join(" "));
    }
    if with_workflow {
        tell_of_the_workflow(dir);
    }
    let dir = naming::shell_word(dir);
    note!(
        "Created `{name}` in {dir}. Next:\n\n    executa-wasm build {dir}\n    executa-wasm call {dir} greet name=Ada\n    executa-wasm test {dir}\n"
    );
    Ok(())
}

/// For a project that has a config already.
pub fn add_workflow(dir: &Path) -> Result<()> {
    let config = Config::load(dir)?;
    let file = workflow::file(&config, build::languages(&config)?.into_iter())?;
    let path = dir.join(&file.path);
    ensure!(path.symlink_metadata().is_err(), "{} already exists; remove it to get a new one", path.display());
    write_new(&path, &file.text, &mut Vec::new()).with_context(|| format!("cannot write {}", path.display()))?;
    tell_of_the_workflow(dir);
    Ok(())
}

fn tell_of_the_workflow(dir: &Path) {
    note!("Wrote {}. Its first lines list the variables that it needs.", dir.join(workflow::PATH).display());
    let real = dir.canonicalize().unwrap_or_default();
    if let Some(root) = real.ancestors().find(|folder| folder.join(".git").exists()).filter(|root| *root != real) {
        note!(
            "warning: GitHub reads workflows only from {}. Move it there, and add this folder to its paths and as its `working-directory`",
            root.join(".github/workflows").display()
        );
    }
}

fn write_new(path: &Path, text: &str, written: &mut Vec<PathBuf>) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create_new(path)?;
    written.push(path.to_owned());
    file.write_all(text.as_bytes())
}
