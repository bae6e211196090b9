//! `test`: replays a project's cases, with no network.

mod replay;
mod report;
mod sessions;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub(super) use self::replay::Replay;
use self::report::Report;
pub(super) use self::report::{explained, gap_lines};
use super::build::{self, Wanted};
use super::cases::{self, CaseFile};
use super::{UsageError, naming};
use crate::agent::Until;
use crate::config::Config;

#[derive(Default)]
pub struct Options {
    /// Part of a case's name, or of its file's.
    pub only: Option<String>,
    pub update: bool,
    pub json: bool,
}

/// Builds what has changed first. Gives whether every case passed.
pub fn test(dir: &Path, options: &Options, until: &Until) -> Result<bool> {
    let files = read_cases(dir)?;
    build::build(dir, Wanted::Stale, until)?;
    replay(dir, files, options, until)
}

pub(super) fn read_cases(dir: &Path) -> Result<Vec<CaseFile>> {
    if !dir.is_dir() {
        return Err(UsageError(anyhow::anyhow!("{} is not a folder; name the project's", dir.display())).into());
    }
    let read = |paths: Vec<PathBuf>| paths.iter().map(|path| CaseFile::read(path)).collect::<Result<Vec<_>>>();
    let files = cases::files_in(dir).and_then(read).map_err(UsageError)?;
    if files.iter().all(|file| file.cases.is_empty()) {
        let folder = dir.join(cases::FOLDER);
        let (dir, file) = (naming::shell_word(dir), naming::shell_word(&folder.join("first.json")));
        bail!(
            "{} has no cases. Record one:\n\n    executa-wasm call {dir} TOOL KEY=VALUE --record {file}\n",
            folder.display()
        );
    }
    Ok(files)
}

pub(super) fn replay(dir: &Path, mut files: Vec<CaseFile>, options: &Options, until: &Until) -> Result<bool> {
    let mut wanted = Vec::new();
    for CaseFile { path, cases, .. } in &mut files {
        let (path, stem) = (&*path, path.file_stem().unwrap_or_default().to_string_lossy());
        for case in cases {
            let name = case.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or_else(|| stem.to_string());
            if options
                .only
                .as_ref()
                .is_none_or(|part| name.contains(part) || path.ends_with(part) || stem.contains(part))
            {
                wanted.push(((path, name), case));
            }
        }
    }
    if let Some(only) = options.only.as_ref().filter(|_| wanted.is_empty()) {
        return Err(UsageError(anyhow::anyhow!("no case or file has {only:?} in its name")).into());
    }
    let (mut report, mut stdout) = (Report::default(), io::stdout());
    sessions::run(&Config::load(dir)?, wanted, until, |(file, name), case, verdict| {
        case.accepted = verdict.acceptable().filter(|_| options.update).cloned();
        let text = report.add(file, case.line, name, &verdict, case.accepted.is_some());
        crate::log::flush();
        if options.json { Ok(()) } else { Ok(writeln!(stdout, "{text}")?) }
    })?;
    files
        .iter()
        .filter(|file| file.cases.iter().any(|case| case.accepted.is_some()))
        .try_for_each(CaseFile::rewrite)?;
    writeln!(stdout, "{}", if options.json { format!("{:#}", report.to_json()) } else { report.summary() })?;
    Ok(report.has_passed())
}
