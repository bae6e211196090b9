//! What a recipe needs from where the project's packages come from: source archives, and Python's headers.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use toml::Table;
use url::Url;

use super::marker::GUEST_PYTHON;
use super::resolution::{OUTPUT, location};
use super::settings::Settings;
use super::uv::{Uv, attempt};
use crate::author::build::job::Job;
use crate::author::build::python::pyproject::{items, read_toml};
use crate::http;

const MAX_ARCHIVE_BYTES: usize = 512 << 20;
const PRINT_HEADERS: &str = "import sysconfig; print(sysconfig.get_path('include'))";

pub(in super::super) struct Index {
    pub(super) settings: Settings,
    /// `[tool.uv]`, with the indexes and sources.
    pub(super) options: Table,
}

impl Index {
    /// The caller checks its digest. No code of the package is run to get it, unless it has no wheel at all.
    pub(in super::super) fn source_archive(&self, job: &Job, name: &str, version: &str) -> Result<Vec<u8>> {
        let way_out = || {
            format!(
                "cannot fetch the source of {name} {version}, which a folder in uv's or pip's `find-links` may hold too"
            )
        };
        let url = self.locate(job, name, version).with_context(way_out)?;
        if let Some(path) = url.to_file_path().ok().filter(|_| url.scheme() == "file") {
            return fs::read(path).with_context(way_out);
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(http::download_pinned(&url, MAX_ARCHIVE_BYTES)).with_context(way_out)
    }

    fn locate(&self, job: &Job, name: &str, version: &str) -> Result<Url> {
        let uv = Uv::new(job, &self.settings)?;
        uv.write_project(&[format!("{name}=={version}")], self.options.clone())?;
        let mut command = uv.pip("compile");
        command.args(["pyproject.toml", "--no-deps", "--universal", "--python-version", GUEST_PYTHON]);
        attempt(command.args(["--output-file", OUTPUT]))?.map_err(|complaint| anyhow!(complaint))?;
        let output = read_toml(&uv.folder().join(OUTPUT))?.unwrap_or_default();
        let archive = items(output.get("packages")).find_map(|package| package.get("sdist"));
        Ok(location(archive.context("the index has no source archive")?, uv.folder())?.parse()?)
    }

    /// Those of a native Python of the guest's version. uv installs one if the machine has none with headers.
    pub(in super::super) fn python_headers(&self, job: &Job) -> Result<PathBuf> {
        let uv = Uv::new(job, &self.settings)?;
        let ask = |choice: &[&str]| {
            let mut command = uv.command(&["run", "--no-project", "--python", GUEST_PYTHON]);
            let folder = PathBuf::from(job.query(command.args(choice).args(["python", "-I", "-c", PRINT_HEADERS]))?);
            let lacking = || format!("{} has no Python.h", folder.display());
            folder.join("Python.h").is_file().then(|| folder.clone()).with_context(lacking)
        };
        ask(&["--no-python-downloads"]).or_else(|_| ask(&["--managed-python"])).with_context(|| {
            format!(
                "this project needs the headers of Python {GUEST_PYTHON}; put such a Python on PATH \
                 (on Debian, with python{GUEST_PYTHON}-dev), since uv cannot install one"
            )
        })
    }
}
