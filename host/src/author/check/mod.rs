//! `check`: what would go wrong on a user's Agent, found before the release.
//! docs/check.md lists the rules.

mod app;
mod archive;
mod behaviour;
mod json;
mod project;
mod publication;
mod report;
mod runtime;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

pub(super) use self::archive::{Unpacked, is_archive};
pub use self::behaviour::Invocation;
pub use self::report::Report;
use super::{UsageError, listing, settings};
use crate::config;
use crate::protocol::finding::{Findings, Rule};
use crate::protocol::manifest_rules;

const MANIFEST_FILE: Rule = Rule("manifest.file");

/// The folders of the tools that an App bundles. `None` for any other path.
pub(super) fn tools_of_app(path: &Path) -> Option<Vec<PathBuf>> {
    path.join(app::FILE_NAME).is_file().then(|| app::examine(path).1)
}

/// Runs real tools only for `invocations`.
pub fn check(path: &Path, invocations: Vec<Invocation>, credentials: &[String]) -> Result<Report> {
    let unusable = |why: String| {
        let kinds = "a module, a project's folder, an archive, an Anna App's folder or a manifest";
        UsageError(anyhow!("{} {why}; give {kinds}", path.display()))
    };
    path.metadata().map_err(|error| unusable(format!("cannot be read: {error}")))?;
    let holds = |name: &str| path.join(name).is_file();
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut report = Report::default();
    let mut invocations =
        behaviour::Invocations::new(invocations, settings::from_arguments(credentials).map_err(UsageError)?);

    if holds(app::FILE_NAME) || path.ends_with(app::FILE_NAME) {
        let root = if path.is_dir() { path } else { folder };
        let (found, tools) = app::examine(root);
        report.add(root.join(app::FILE_NAME).display(), found);
        for tool in &tools {
            project::examine(tool, &mut invocations, &mut report);
        }
    } else if path.is_dir() {
        if !holds(config::FILE_NAME) && !holds(listing::FILE_NAME) {
            bail!(unusable(format!("holds no {}, {} or {}", config::FILE_NAME, listing::FILE_NAME, app::FILE_NAME)));
        }
        project::examine(path, &mut invocations, &mut report);
    } else if path.ends_with(listing::FILE_NAME) {
        project::examine(folder, &mut invocations, &mut report);
    } else if archive::is_archive(path) {
        archive::examine_alone(path, &mut invocations, &mut report);
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        let mut found = Findings::default();
        let manifest = json::read_any_json(path, MANIFEST_FILE, &mut found);
        found.otherwise_pass(MANIFEST_FILE, "the file is JSON");
        found.0.extend(manifest_rules::verdicts(manifest.as_ref()).0);
        report.add(path.display(), found);
    } else {
        project::examine(path, &mut invocations, &mut report);
    }
    report.add(path.display(), invocations.leftovers());
    Ok(report)
}
