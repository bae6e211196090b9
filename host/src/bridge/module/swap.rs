//! How a module gets its first version, and how a later one replaces it.

use std::mem;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::Module;
use crate::bridge::catalog;
use crate::bridge::explain;
use crate::bridge::link::Link;
use crate::bridge::loader::{Compiled, Download, Loaded, Serving, Source};
use crate::bridge::version::{Description, Version};
use crate::protocol::{Failure, Manifest};

/// A new version on trial, while the old one serves.
pub(super) struct Candidate {
    version: Arc<Version>,
    download: Option<Download>,
    has_passed_trial: bool,
}

impl Module {
    pub fn reload(&mut self, source: Source) {
        // A newer file ends an older one's trial; a download waits for it.
        let is_disk = matches!(source, Source::Disk);
        let must_wait = self.candidate.as_ref().is_some_and(|candidate| !is_disk || candidate.download.is_some());
        if self.is_loading || must_wait {
            self.reloads.retain(|waiting| mem::discriminant(waiting) != mem::discriminant(&source));
            return self.reloads.push(source);
        }
        self.candidate = None;
        self.workers.iter_mut().filter(|worker| worker.is_trial).for_each(|worker| worker.stop(None));
        self.is_loading = true;
        let serving =
            self.version().map(|version| Serving { digest: Some(version.digest.clone()), number: version.number() });
        self.loader.start(source, serving.unwrap_or_default());
    }

    pub fn on_loaded(&mut self, loaded: Loaded, link: &mut Link) {
        let is_first = self.current.is_none() && self.load_failure.is_none();
        link.has_news = true;
        match loaded {
            Loaded::Sealed(manifest) => {
                if is_first {
                    self.sealed = Some(manifest);
                }
                return;
            }
            // With nothing to protect, the first version is spared the trial.
            Loaded::Compiled(compiled) if is_first => self.install(self.to_candidate(compiled).version, link),
            Loaded::Compiled(compiled) => {
                let candidate = self.to_candidate(compiled);
                match self.start_worker(candidate.version.clone(), true, link) {
                    Ok(()) => self.candidate = Some(candidate),
                    Err(failure) => self.reject(&failure.message, link),
                }
            }
            Loaded::Unchanged => {}
            Loaded::Failed(why) => self.reject(&why, link),
        }
        self.is_loading = false;
        self.next_reload();
    }

    pub(super) fn on_trial(&mut self, version: &Arc<Version>, outcome: Result<(), Failure>, link: &mut Link) {
        let Some(candidate) = self.candidate.as_mut().filter(|candidate| Arc::ptr_eq(&candidate.version, version))
        else {
            return;
        };
        link.has_news = true;
        let flaw = match (outcome, version.description.get().map(|description| &description.manifest)) {
            (Err(failure), _) => {
                candidate.download.take().map(|download| download.on_failed_trial.send(()));
                Some(format!("in its trial, {}", failure.message))
            }
            (_, Some(Err(undescribed))) => Some(undescribed.why.clone()),
            (_, manifest) => {
                let old = self.current.as_ref().and_then(|current| current.manifest());
                manifest.into_iter().flatten().find_map(|new| catalog::new_flaw(old.map(Arc::as_ref), new))
            }
        };
        match flaw {
            None => candidate.has_passed_trial = true,
            Some(why) => {
                self.reject(&why, link);
                self.next_reload();
            }
        }
    }

    /// The manifest of a version that now needs only the session's approval.
    pub fn proposal(&self) -> Option<&Arc<Manifest>> {
        self.candidate.as_ref().filter(|candidate| candidate.has_passed_trial)?.version.manifest()
    }

    /// `conflict` says how the proposal clashes with another module, if it does.
    pub fn settle_proposal(&mut self, conflict: Option<String>, link: &mut Link) {
        let Some(Candidate { version, download, .. }) = self.candidate.take() else {
            return;
        };
        if conflict.is_none() {
            // Kept even if it must wait for a restart, which is the only way it can come in.
            self.keep(download);
        }
        let broken_promise =
            self.described.as_ref().zip(version.manifest()).and_then(|(old, new)| catalog::broken_promise(old, new));
        match conflict.or(broken_promise) {
            Some(why) => self.reject(&why, link),
            None => {
                let number = version.manifest().and_then(|manifest| manifest.version.as_deref()).unwrap_or("?");
                tracing::info!("module \"{}\" is now version {number} ({})", self.config.name, version.digest);
                link.records[self.index].swaps += 1;
                link.records[self.index].last_error = None;
                self.install(version, link);
            }
        }
        self.next_reload();
    }

    fn to_candidate(&self, Compiled { digest, program, manifest, download }: Compiled) -> Candidate {
        let description = manifest.map(|manifest| Description::new(Ok(manifest), &self.config, self.is_lone));
        let description = description.map_or_else(OnceLock::new, OnceLock::from);
        Candidate { version: Version { digest, program, description }.into(), download, has_passed_trial: false }
    }

    fn install(&mut self, version: Arc<Version>, link: &mut Link) {
        self.wants_manifest &= version.description.get().is_none();
        (self.current, self.sealed, self.load_failure, self.backoff) = (Some(version), None, None, None);
        self.installed = Instant::now();
        self.start_clocks(link);
        self.dispatch(link);
    }

    fn reject(&mut self, why: &str, link: &mut Link) {
        self.candidate = None;
        let name = &self.config.name;
        if self.current.is_some() {
            return link.note_error(
                self.index,
                &format!("module \"{name}\" keeps its version, as the new one is refused: {why}"),
            );
        }
        let failure = explain::unavailable(name, why);
        link.note_error(self.index, &failure.message);
        self.fail_queue(&failure, link);
        (self.load_failure, self.wants_manifest) = (Some(failure), false);
    }

    fn keep(&self, download: Option<Download>) {
        if let (Some(download), Some(path)) = (download, &self.loader.kept_download)
            && let Err(error) = download.file.persist(path)
        {
            tracing::warn!("the update of module \"{}\" will not survive a restart: {error}", self.config.name);
        }
    }

    fn next_reload(&mut self) {
        for source in mem::take(&mut self.reloads) {
            self.reload(source);
        }
    }
}
