//! `dev`: after each edit, rebuilds and repeats a call or the tests.

mod own_writes;
mod watch;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use self::own_writes::{OwnWrites, Phase};
use self::watch::Watch;
use super::build::{self, Inputs, Wanted};
use super::call::{self, Call, Extras};
use super::{UsageError, cases, listing, settings, test};
use crate::agent::Until;
use crate::config::{self, Config};
use crate::log;
use crate::sandbox::Haste;

struct Dev<'a> {
    dir: &'a Path,
    /// Canonical.
    folder: PathBuf,
    call: Option<&'a Call>,
    interrupt: &'a CancellationToken,
    /// The last that could be told, as a config that is being edited may not be readable.
    inputs: Arc<Vec<Inputs>>,
    own_writes: OwnWrites,
}

/// Runs until `interrupt` is cancelled, or stdout is closed.
pub fn dev(dir: &Path, call: Option<&Call>, interrupt: &CancellationToken) -> Result<()> {
    let folder = build::open_folder(dir).map_err(UsageError)?;
    let mut dev = Dev { dir, folder, call, interrupt, inputs: Arc::default(), own_writes: OwnWrites::default() };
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
        let building = self.watch(Phase::Building)?;
        let built = build::build(self.dir, Wanted::Stale, &Until::Interrupted(building.token()));
        // The build has shown which files it uses. The two watches overlap, so that no edit falls between them.
        let watch = self.watch(Phase::Running)?;
        let changed = building.end();
        if !changed.is_empty() || self.interrupt.is_cancelled() {
            self.own_writes.note(&changed, Phase::Building);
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
        let changed = watch.wait();
        self.own_writes.note(&changed, Phase::Running);
        Ok(changed)
    }

    fn repeat(&self, until: &Until) -> Result<()> {
        match self.call {
            Some(call) => call::call(
                &Config::load(self.dir)?.as_built(),
                call,
                &Extras { haste: Haste::Always, ..Extras::default() },
                until,
            ),
            None => test::replay(self.dir, test::read_cases(self.dir)?, &test::Options::default(), until).map(drop),
        }
    }

    fn watch(&mut self, phase: Phase) -> io::Result<Watch> {
        if let Ok(inputs) = build::inputs(self.dir) {
            self.inputs = inputs.into();
        }
        let (inputs, folder, is_testing) = (self.inputs.clone(), self.folder.clone(), self.call.is_none());
        let named = self.call.iter().flat_map(|call| call.files()).filter_map(|file| std::path::absolute(file).ok());
        let named = Vec::from_iter(named.chain([config::FILE_NAME, listing::FILE_NAME].map(|file| folder.join(file))));
        let mut passed_over = self.own_writes.during(phase);
        // A first build writes the config.
        passed_over
            .extend(Some(folder.join(config::FILE_NAME)).filter(|file| phase == Phase::Building && !file.exists()));
        let both = self.call.zip(Config::load(self.dir).ok());
        let mut written =
            both.map(|(call, config)| settings::writable_folders(&config, &call.credentials)).unwrap_or_default();
        written.retain(|written| !folder.starts_with(written));
        let is_passed_over = move |file: &Path| {
            passed_over.contains(file)
                || phase == Phase::Building && Inputs::is_lock_file(file)
                || written.iter().any(|folder| file.starts_with(folder))
        };
        let files = move || {
            let cases = is_testing.then(|| cases::files_in(&folder).ok()).flatten().unwrap_or_default();
            let files = inputs.iter().flat_map(Inputs::files).chain(cases).chain(named.iter().cloned());
            files.filter(|file| !is_passed_over(file)).collect()
        };
        Watch::start(files, self.interrupt.child_token())
    }
}
