//! Lays runtimes/go over Go's library for one build, and leaves the installed Go as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, File, include_dir};
use serde_json::json;

use super::packages::Package;
use super::parts::{PARTS, Part};
use super::tool::Go;
use crate::author::build::job::Job;

static RUNTIME: Dir<'_> = include_dir!("$OUT_DIR/go");
/// As in scripts/install-tool.sh.
const TESTED_VERSIONS: &str = "Go 1.25 or 1.26";

/// The text of each file, by its path under Go's `src`.
type Files = BTreeMap<String, String>;

pub(super) struct Overlay<'a> {
    job: &'a Job,
    go: Go<'a>,
    parts: Vec<(&'static Part, Files)>,
}

impl<'a> Overlay<'a> {
    /// Has the parts that a program of these packages needs, and warns of those that do not fit this Go.
    pub(super) fn new(job: &'a Job, mut go: Go<'a>, packages: &[Package]) -> Result<Self> {
        let reachable = go.leave_module_cache();
        let mut overlay = Self { job, go, parts: Vec::new() };
        for part in PARTS.iter().filter(|part| packages.iter().any(|package| package.import_path == part.package)) {
            let files = match &reachable {
                Ok(()) => files_of(part, &overlay.go.installation.root.join("src")),
                Err(error) => Err(anyhow::anyhow!("it is in the module cache, and cannot be linked to: {error}")),
            };
            match files {
                Ok(files) => overlay.parts.push((part, files)),
                Err(cause) => overlay.go_without(part, &format!("{cause:#}"))?,
            }
        }
        Ok(overlay)
    }

    pub(super) fn build_command(&self) -> Result<Command> {
        self.command_with(self.parts.iter().flat_map(|(_, files)| files))
    }

    /// Gives whether there was any such part, which is then why the build has failed.
    pub(super) fn drop_what_fails_to_compile(&mut self) -> Result<bool> {
        let count = self.parts.len();
        let all = Vec::from_iter(self.parts.iter().map(|(part, _)| part.package));
        if count == 0 || self.go.query(self.build_command()?.args(all)).is_ok() {
            return Ok(false);
        }
        for (part, files) in std::mem::take(&mut self.parts) {
            let packages = BTreeSet::from_iter(files.keys().filter_map(|file| Some(file.rsplit_once('/')?.0)));
            let compiles = |mut build: Command| self.go.query(build.args(&packages)).is_ok();
            if compiles(self.command_with(files.iter())?) || !compiles(self.go.command("build")) {
                self.parts.push((part, files));
            } else {
                self.go_without(part, &format!("its {} does not compile with the changes", part.package))?;
            }
        }
        Ok(self.parts.len() < count)
    }

    fn command_with<'f>(&self, files: impl Iterator<Item = (&'f String, &'f String)>) -> Result<Command> {
        let mut replaced = BTreeMap::new();
        for (file, text) in files {
            let copy = self.job.scratch.join(file.replace('/', "-"));
            fs::write(&copy, text).with_context(|| format!("cannot write {}", copy.display()))?;
            let original = self.go.installation.root.join("src").join(file);
            replaced.insert(original.to_string_lossy().into_owned(), copy.to_string_lossy().into_owned());
        }
        let list = self.job.scratch.join("overlay.json");
        fs::write(&list, json!({ "Replace": replaced }).to_string())?;
        let mut build = self.go.command("build");
        build.arg("-overlay").arg(list);
        Ok(build)
    }

    fn go_without(&self, part: &Part, cause: &str) -> Result<()> {
        let (version, loss) = (&self.go.installation.version, part.loss);
        let text = format!(
            "executa-wasm cannot adapt {version} to the sandbox ({cause}), so {loss}. \
             Install {TESTED_VERSIONS}, or a newer executa-wasm if your Go is newer"
        );
        match part.required {
            Some(fix) => bail!("{text}; or {fix}"),
            None => self.job.warn(&text),
        }
        Ok(())
    }
}

fn files_of(part: &Part, library: &Path) -> Result<Files> {
    let mut files = Files::new();
    for edit in part.edits {
        let file = edit.file();
        let text = files.remove(file).map_or_else(|| fs::read_to_string(library.join(file)), Ok);
        let edited = edit.apply(&text.with_context(|| format!("its {file} cannot be read"))?);
        files.insert(file.to_owned(), edited.with_context(|| format!("its {file} has no {}", edit.function()))?);
    }
    for added in embedded(&RUNTIME) {
        let path = added.path().to_string_lossy().replace('\\', "/");
        if part.files.iter().any(|start| path.starts_with(start)) {
            files.insert(path, String::from_utf8_lossy(added.contents()).into_owned());
        }
    }
    Ok(files)
}

fn embedded(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(embedded)).collect()
}
