//! `new`: writes a project that builds as it is.

mod starter;
mod workspace;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::language::Language;
use super::naming;

pub fn create(dir: &Path, language: Language) -> Result<()> {
    let name = naming::for_folder(dir)?;
    let mut files = starter::files(&name, language);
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
    let dir = naming::shell_word(dir);
    note!(
        "Created `{name}` in {dir}. Next:\n\n    executa-wasm build {dir}\n    executa-wasm call {dir} greet name=Ada\n    executa-wasm test {dir}\n"
    );
    Ok(())
}

fn write_new(path: &Path, text: &str, written: &mut Vec<PathBuf>) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create_new(path)?;
    written.push(path.to_owned());
    file.write_all(text.as_bytes())
}
