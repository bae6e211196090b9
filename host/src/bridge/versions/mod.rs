//! How a module gets its first version, and how a later one replaces it.

mod retry;
mod trial;

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use retry::Retry;
use trial::Trial;

use super::anna::Anna;
use super::download::Download;
use super::launcher::Launcher;
use super::loader::{Incumbent, Load, Loaded, Loader, Setback, Source};
use super::version::Version;
use super::{catalog, explain};
use crate::artifact::{self, Provenance, Rollback};
use crate::config::ModuleConfig;
use crate::protocol::{Failure, Manifest};

pub struct Versions {
    config: Arc<ModuleConfig>,
    is_lone: bool,
    loader: Loader,
    serving: Serving,
    change: Option<Change>,
    /// A download waits for any file that is loading, as it must prove newer than that.
    waiting: Option<Download>,
    retry: Option<Retry>,
    /// What Anna was last told, and may have cached.
    promised: Option<Arc<Manifest>>,
}

/// `sealed` is the manifest from the file, while there is no compiled version to hold it.
enum Serving {
    /// The first load goes on beside any change, which may yet fail.
    Awaited {
        load: Load,
        sealed: Option<Arc<Manifest>>,
    },
    Missing {
        failure: Failure,
        sealed: Option<Arc<Manifest>>,
    },
    Ready {
        version: Arc<Version>,
        _load: Load,
    },
}

/// A new version on its way in. Dropping it ends its compile or its trial.
struct Change {
    step: Step,
    load: Load,
    /// `None` for the installed file.
    download: Option<Download>,
}

enum Step {
    Loading,
    OnTrial(Trial),
    /// It needs only the session's approval.
    Proposed(Arc<Version>),
}

/// What the module must act on.
#[must_use]
pub enum Outcome {
    /// With nothing to protect, the first version is spared the trial.
    First(Arc<Version>),
    Swapped(Arc<Version>),
    /// A version is refused, and another serves or is on its way.
    Refused(String),
    Unavailable(Failure),
}

/// Questions.
impl Versions {
    /// Starts loading at once.
    pub fn new(config: Arc<ModuleConfig>, is_lone: bool, mut loader: Loader) -> Self {
        let (load, sealed) = loader.start_first();
        let serving = Serving::Awaited { load, sealed };
        Self { config, is_lone, loader, serving, change: None, waiting: None, retry: None, promised: None }
    }

    pub fn current(&self) -> Option<&Arc<Version>> {
        if let Serving::Ready { version, .. } = &self.serving { Some(version) } else { None }
    }

    pub fn manifest(&self) -> Option<&Arc<Manifest>> {
        match &self.serving {
            Serving::Awaited { sealed, .. } | Serving::Missing { sealed, .. } => sealed.as_ref(),
            Serving::Ready { version, .. } => version.manifest(),
        }
    }

    /// Why there is no version, once a load has failed.
    pub fn failure(&self) -> Option<&Failure> {
        if let Serving::Missing { failure, .. } = &self.serving { Some(failure) } else { None }
    }

    /// That failure, unless a new file may be about to mend it.
    pub fn refusal(&self) -> Option<&Failure> {
        self.failure().filter(|_| self.change.is_none())
    }

    pub fn is_loading(&self) -> bool {
        matches!(self.serving, Serving::Awaited { .. }) || matches!(self.step(), Some(Step::Loading))
    }

    pub fn has_trial(&self) -> bool {
        matches!(self.step(), Some(Step::OnTrial(_)))
    }

    pub fn proposal(&self) -> Option<&Arc<Manifest>> {
        if let Step::Proposed(version) = self.step()? { version.manifest() } else { None }
    }

    pub fn alarm(&self) -> Option<Instant> {
        match self.step() {
            None => self.retry?.alarm(),
            Some(Step::OnTrial(trial)) => Some(trial.until()),
            Some(_) => None,
        }
    }

    fn step(&self) -> Option<&Step> {
        self.change.as_ref().map(|change| &change.step)
    }

    fn is_serving(&self, digest: &str) -> bool {
        self.current().is_some_and(|current| current.digest() == digest)
    }
}

/// What begins a change.
impl Versions {
    /// A newer file ends whatever change was under way.
    pub fn on_file_changed(&mut self) {
        let displaced = self.change.take().and_then(|change| change.download);
        self.waiting = self.waiting.take().or(displaced);
        self.retry = None;
        self.begin(None);
    }

    /// A newer download ends an older one's change.
    pub fn on_downloaded(&mut self, download: Download) {
        self.change.take_if(|change| change.download.is_some());
        self.waiting = Some(download);
        self.begin_waiting();
    }

    /// Bars the version that serves. It goes on until the one before it has loaded.
    pub fn roll_back(&mut self, reason: String) {
        let Some((updates, bad)) = self.loader.updates().zip(self.current()) else {
            return;
        };
        let has_previous = bad.standing().provenance == Provenance::LatestUpdate && updates.downloads().count() > 1;
        if !has_previous && !artifact::peek_manifest(&self.config.path).is_ok_and(|sealed| sealed.is_some()) {
            let (name, path) = (&self.config.name, self.config.path.display());
            return tracing::warn!("module \"{name}\" is not rolled back, as {path} cannot be read, though {reason}");
        }
        if let Err(error) =
            updates.roll_back(Rollback { version: bad.number().into(), digest: bad.digest().into(), reason })
        {
            tracing::warn!("the rollback of module \"{}\" will not survive a restart: {error}", self.config.name);
        }
        self.on_file_changed();
    }

    pub fn retry_if_due(&mut self, now: Instant) {
        if self.change.is_none() && self.retry.is_some_and(|retry| retry.is_due(now)) {
            self.begin(None);
        }
    }

    /// Starts nothing more.
    pub fn close(&mut self) {
        (self.change, self.waiting, self.retry) = (None, None, None);
    }

    fn begin_waiting(&mut self) {
        let is_free = self.change.is_none() && !matches!(self.serving, Serving::Awaited { .. });
        if let Some(download) = self.waiting.take_if(|_| is_free) {
            self.begin(Some(download));
        }
    }

    fn begin(&mut self, download: Option<Download>) {
        let source = download.as_ref().map_or(Source::Disk, |download| Source::Download(download.path().into()));
        let incumbent = Incumbent {
            digest: self.current().map(|version| version.digest().into()),
            number: self.manifest().and_then(|manifest| manifest.number()),
            is_download: self.current().is_some_and(|version| version.is_download()),
        };
        let load = self.loader.start(source, incumbent);
        self.change = Some(Change { step: Step::Loading, load, download });
    }
}

/// The steps of a change.
impl Versions {
    pub fn on_loaded(&mut self, load: u64, loaded: Loaded, launcher: &Launcher, now: Instant) -> Option<Outcome> {
        if matches!(&self.serving, Serving::Awaited { load: first, .. } if first.number() == load) {
            return self.on_first_loaded(loaded, now).inspect(|_| self.begin_waiting());
        }
        // Any other load has been replaced.
        self.change.as_ref().filter(|change| change.load.number() == load)?;
        let trial = match loaded {
            Loaded::Sealed(_) => return None,
            Loaded::Compiled(compiled) if !self.is_serving(&compiled.digest) => {
                Trial::start(Version::new(compiled, self.config.clone(), self.is_lone), launcher, now)
            }
            Loaded::Compiled(_) | Loaded::Unchanged => return self.drop_needless(),
            Loaded::Failed(setback) => Err(setback),
        };
        self.advance(trial.map(Step::OnTrial), now)
    }

    pub fn on_trial_output(&mut self, anna: &mut Anna, now: Instant) -> Option<Outcome> {
        let Step::OnTrial(trial) = &mut self.change.as_mut()?.step else {
            return None;
        };
        let (outcome, version) = (trial.on_output(anna, now)?, trial.version().clone());
        if self.is_serving(version.digest()) {
            return self.drop_needless();
        }
        self.advance(outcome.and_then(|()| self.check_manifest(&version)).map(|()| Step::Proposed(version)), now)
    }

    /// `conflict` says how the proposal clashes with another module, if it does.
    pub fn settle_proposal(&mut self, conflict: Option<String>, now: Instant) -> Option<Outcome> {
        if let Some(conflict) = conflict {
            return self.advance(Err(Setback::lasting(conflict)), now);
        }
        let proposed = self.change.take_if(|change| matches!(change.step, Step::Proposed(_)));
        let Some(Change { step: Step::Proposed(version), load, download }) = proposed else {
            return None;
        };
        match download {
            // Kept even if it must wait for a restart, which is the only way it can come in.
            Some(download) => self.keep(download),
            None => self.retry = None,
        }
        // A tool that only the bad version had is a smaller loss than those that it broke.
        let promise = self.promised.as_ref().zip(version.manifest()).filter(|_| !version.standing().is_return);
        let outcome = match promise.and_then(|(old, new)| catalog::broken_promise(old, new)) {
            Some(why) => self.refuse(&why),
            None => {
                self.serving = Serving::Ready { version: version.clone(), _load: load };
                Outcome::Swapped(version)
            }
        };
        self.begin_waiting();
        Some(outcome)
    }

    pub fn on_timeout(&mut self, stall: Option<Duration>, now: Instant) -> Option<Outcome> {
        self.retry_if_due(now);
        let Step::OnTrial(trial) = &mut self.change.as_mut()?.step else {
            return None;
        };
        let setback = trial.on_timeout(stall, now).err()?;
        self.advance(Err(setback), now)
    }

    /// Anna has been given this module's manifest as it is now.
    pub fn on_promised(&mut self) {
        self.promised = self.manifest().cloned();
    }

    fn on_first_loaded(&mut self, loaded: Loaded, now: Instant) -> Option<Outcome> {
        let Serving::Awaited { load, sealed } = &mut self.serving else {
            return None;
        };
        match loaded {
            Loaded::Sealed(manifest) => *sealed = Some(manifest),
            Loaded::Unchanged => {}
            Loaded::Compiled(compiled) => {
                let version = Version::new(compiled, self.config.clone(), self.is_lone);
                self.serving = Serving::Ready { version: version.clone(), _load: mem::take(load) };
                return Some(Outcome::First(version));
            }
            Loaded::Failed(Setback { why, may_pass }) => {
                let failure = explain::unavailable(&self.config.name, why);
                self.serving = Serving::Missing { failure: failure.clone(), sealed: sealed.take() };
                if self.change.is_some() {
                    return Some(Outcome::Refused(failure.message));
                }
                self.retry = self.retry.or(may_pass.then(|| Retry::after(None, now)));
                return Some(Outcome::Unavailable(failure));
            }
        }
        None
    }

    fn check_manifest(&self, version: &Version) -> Result<(), Setback> {
        let flaw = match version.description() {
            Some(Err(undescribed)) => Some(undescribed.why.clone()),
            Some(Ok(new)) if self.failure().is_none() && !version.standing().is_return => {
                catalog::new_flaw(self.manifest().map(Arc::as_ref), new)
            }
            // A flawed version is better than none, and a restart would load it too.
            _ => None,
        };
        flaw.map_or(Ok(()), |why| Err(Setback::lasting(why)))
    }

    /// Takes the change to its next step, or ends it.
    fn advance(&mut self, next: Result<Step, Setback>, now: Instant) -> Option<Outcome> {
        let change = self.change.take()?;
        let Setback { why, may_pass } = match next {
            Ok(step) => {
                self.change = Some(Change { step, ..change });
                return None;
            }
            Err(setback) => setback,
        };
        match change.download {
            Some(download) if !may_pass => download.refuse(),
            Some(_) => {}
            None => self.retry = may_pass.then(|| Retry::after(self.retry, now)),
        }
        self.begin_waiting();
        Some(self.refuse(&why))
    }

    /// Ends a change that brings nothing new. Calls that waited for it to mend the module fail.
    fn drop_needless(&mut self) -> Option<Outcome> {
        match self.change.take()?.download {
            Some(download) => download.refuse(),
            None => self.retry = None,
        }
        self.begin_waiting();
        self.refusal().cloned().map(Outcome::Unavailable)
    }

    fn refuse(&mut self, why: &str) -> Outcome {
        let name = &self.config.name;
        let Serving::Missing { failure, .. } = &mut self.serving else {
            return Outcome::Refused(format!("module \"{name}\" keeps its version, as the new one is refused: {why}"));
        };
        *failure = explain::unavailable(name, why);
        Outcome::Unavailable(failure.clone())
    }

    fn keep(&self, download: Download) {
        let Some(updates) = self.loader.updates() else {
            return;
        };
        let serving = self.current().filter(|it| it.is_download() && !updates.is_rolled_back(it.digest()));
        if let Err(error) = download.keep(updates, serving.and_then(|it| it.manifest()?.number())) {
            tracing::warn!("the update of module \"{}\" will not survive a restart: {error}", self.config.name);
        }
    }
}
