//! `dev`: after each edit, rebuilds and repeats a call or the tests.

mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use self::watch::Watch;
use super::build::{self, Inputs, Wanted};
use super::call::{self, Call, Outputs};
use super::{UsageError, cases, listing, test};
use crate::agent::Until;
use crate::config::{self, Config};
use crate::log;

/// A file that changes during so many builds in a row is taken for the build's own.
const MAX_RESTARTS: usize = 3;

struct Dev<'a> {
    dir: &'a Path,
    /// Canonical.
    folder: PathBuf,
    call: Option<&'a Call>,
    interrupt: &'a CancellationToken,
    /// The last that could be told, as a config that is being edited may not be readable.
    inputs: Arc<Vec<Inputs>>,
    /// During how many builds in a row each file has changed.
    restarts: BTreeMap<PathBuf, usize>,
}

/// Runs until `interrupt` is cancelled, or stdout is closed.
pub fn dev(dir: &Path, call: Option<&Call>, interrupt: &CancellationToken) -> Result<()> {
    let folder = build::open_folder(dir).map_err(UsageError)?;
    let mut dev = Dev { dir, folder, call, interrupt, inputs: Arc::default(), restarts: BTreeMap::new() };
    loop {
        let changed = dev.round()?;
        let Some(first) = changed.first() else { return Ok(()) };
        let first = log::clean(&first.strip_prefix(&dev.folder).unwrap_or(first).display().to_string());
        match changed.len() - 1 {
            0 => note!("\n{first} changed"),
            more => note!("\n{first} and {more} more changed"),
        }
    }
}

impl Dev<'_> {
    /// Gives the files whose change ended it, which are none after an interrupt.
    fn round(&mut self) -> Result<Vec<PathBuf>> {
        let building = self.watch(self.written_by_builds())?;
        let built = build::build(self.dir, Wanted::Stale, &Until::Interrupted(building.token()));
        // The build has shown which files it uses. The two watches overlap, so that no edit falls between them.
        let watch = self.watch(|_| false)?;
        let changed = building.end();
        self.count_restarts(&changed);
        if !changed.is_empty() || self.interrupt.is_cancelled() {
            return Ok(changed);
        }
        let until = Until::Interrupted(watch.token());
        match built.and_then(|()| self.repeat(&until)) {
            Err(_) if until.has_come() => note!("Cancelled"),
            Err(error)
                if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) =>
            {
                return Err(error);
            }
            Err(error) => note!("error: {error:#}"),
            Ok(()) => {}
        }
        if !until.has_come() {
            note!("Watching for edits; Ctrl-C ends");
        }
        Ok(watch.wait())
    }

    fn repeat(&self, until: &Until) -> Result<()> {
        match self.call {
            Some(call) => call::call(&Config::load(self.dir)?.as_built(), call, &Outputs::default(), until),
            None => test::replay(self.dir, test::read_cases(self.dir)?, &test::Options::default(), until).map(drop),
        }
    }

    fn watch(&mut self, is_passed_over: impl Fn(&Path) -> bool + Send + 'static) -> io::Result<Watch> {
        if let Ok(inputs) = build::inputs(self.dir) {
            self.inputs = inputs.into();
        }
        let (inputs, folder, is_testing) = (self.inputs.clone(), self.folder.clone(), self.call.is_none());
        let named = self.call.iter().flat_map(|call| call.files()).filter_map(|file| std::path::absolute(file).ok());
        let named = Vec::from_iter(named.chain([config::FILE_NAME, listing::FILE_NAME].map(|file| folder.join(file))));
        let files = move || {
            let cases = is_testing.then(|| cases::files_in(&folder).ok()).flatten().unwrap_or_default();
            let files = inputs.iter().flat_map(Inputs::files).chain(cases).chain(named.iter().cloned());
            files.filter(|file| !is_passed_over(file)).collect()
        };
        Watch::start(files, self.interrupt.child_token())
    }

    fn written_by_builds(&self) -> impl Fn(&Path) -> bool + Send + use<> {
        let known = self.restarts.iter().filter(|(_, count)| **count >= MAX_RESTARTS).map(|(file, _)| file.clone());
        let first_config = Some(self.folder.join(config::FILE_NAME)).filter(|file| !file.exists());
        let written = BTreeSet::from_iter(known.chain(first_config));
        move |file| Inputs::is_lock_file(file) || written.contains(file)
    }

    fn count_restarts(&mut self, changed: &[PathBuf]) {
        self.restarts.retain(|file, count| *count >= MAX_RESTARTS || changed.contains(file));
        for file in changed {
            let count = self.restarts.entry(file.clone()).or_default();
            *count += 1;
            if *count == MAX_RESTARTS {
                note!(
                    "warning: {} changes with every build. If the build writes it, list it in .gitignore",
                    file.display()
                );
            }
        }
    }
}
