//! The `go` command, set up for WASI.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::author::build::job::Job;
use crate::author::build::toolchain::Toolchain;

const GO: Toolchain = Toolchain {
    name: "a Go that can build for wasip1",
    programs: &["go"],
    install: if cfg!(windows) {
        "winget install GoLang.Go"
    } else if cfg!(target_os = "macos") {
        "brew install go"
    } else {
        "sudo snap install go --classic    # or download it from https://go.dev/dl/"
    },
};
/// Every Go that can build for wasip1 has this file.
const WASI_SOURCE: &str = "src/runtime/os_wasip1.go";

#[derive(Clone)]
pub(super) struct Go<'a> {
    job: &'a Job,
    program: PathBuf,
    folder: PathBuf,
    is_aliased: bool,
    pub(super) installation: Installation,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Installation {
    #[serde(rename = "GOROOT")]
    pub(super) root: PathBuf,
    #[serde(rename = "GOMODCACHE")]
    module_cache: PathBuf,
    /// Such as `go1.26.3`.
    #[serde(rename = "GOVERSION")]
    pub(super) version: String,
}

impl<'a> Go<'a> {
    /// The Go that the module around `folder` asks for.
    pub(super) fn open(job: &'a Job, folder: &Path) -> Result<Self> {
        let program = GO.find(job)?;
        let mut env = Command::new(&program);
        let answer = job.query(env.current_dir(folder).args(["env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION"]))?;
        let installation: Installation = serde_json::from_str(&answer).context("cannot read `go env`")?;
        if !installation.root.join(WASI_SOURCE).is_file() {
            return Err(GO.missing());
        }
        Ok(Self { job, program, folder: folder.to_owned(), is_aliased: false, installation })
    }

    pub(super) fn at(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    pub(super) fn command(&self, verb: &str) -> Command {
        let mut go = Command::new(&self.program);
        go.current_dir(&self.folder).env("GOOS", "wasip1").env("GOARCH", "wasm").arg(verb);
        if self.is_aliased {
            go.env("GOROOT", &self.installation.root).env("GOTOOLCHAIN", "local");
        }
        // Without paths and version control stamps, the same source gives the same module.
        go.args(["-trimpath", "-buildvcs=false"]);
        go
    }

    /// The name of the module that is being built, as its config has it.
    pub(super) fn module_name(&self) -> &str {
        &self.job.name
    }

    pub(super) fn query(&self, command: &mut Command) -> Result<String> {
        self.job.query(command)
    }

    /// Go refuses overlays inside the module cache, where it keeps the toolchains that it downloads.
    pub(super) fn leave_module_cache(&mut self) -> io::Result<()> {
        let Installation { root, module_cache, .. } = &mut self.installation;
        if module_cache.is_absolute() && root.starts_with(module_cache) {
            let alias = self.job.scratch.join("go");
            link_folder(root, &alias)?;
            self.program = alias.join("bin").join("go").with_extension(env::consts::EXE_EXTENSION);
            (*root, self.is_aliased) = (alias, true);
        }
        Ok(())
    }

    pub(super) fn is_downloaded(&self, folder: &Path) -> bool {
        let cache = &self.installation.module_cache;
        cache.is_absolute() && folder.starts_with(cache)
    }
}

#[cfg(unix)]
fn link_folder(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// A symbolic link takes a privilege, and a junction does not.
#[cfg(windows)]
fn link_folder(original: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(original, link).or_else(|error| {
        let junction = Command::new("cmd").args(["/c", "mklink", "/J"]).arg(link).arg(original).output()?;
        if junction.status.success() { Ok(()) } else { Err(error) }
    })
}
