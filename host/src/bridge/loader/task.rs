//! One load: which file it takes, and how that becomes code.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use tokio_util::sync::CancellationToken;

use super::outcome::{Compiled, Incumbent, Loaded, Setback, Source, Standing};
use crate::artifact::{self, Artifact, ArtifactError, Memo, Outline, Provenance, Rollback, Updates};
use crate::bridge::purpose::Purpose;
use crate::config::{Config, ModuleConfig};
use crate::protocol::Manifest;
use crate::sandbox::{self, Program, Shortcuts};

/// A lone module up to this size is taken from the cache in about the time that a new thread takes to start.
const LOAD_IN_PLACE_BYTES: u64 = 1 << 20;

/// Is told, on any thread, what the load with this number has come to.
pub type Report = Box<dyn Fn(u64, Loaded) + Send + Sync>;

/// What all loads of one module have in common.
pub struct Shared {
    pub index: usize,
    pub config: Arc<Config>,
    pub cache: PathBuf,
    pub updates: Option<Arc<Updates>>,
    pub purpose: Purpose,
    pub shortcuts: Shortcuts,
    pub report: Report,
}

pub struct Task {
    pub shared: Arc<Shared>,
    pub number: u64,
    pub incumbent: Incumbent,
    pub unwanted: CancellationToken,
}

impl Shared {
    /// Only where there is nothing to verify, and nothing to choose between.
    pub fn peek(&self) -> Option<Arc<Manifest>> {
        let is_plain_read = self.config.trust.is_none() && self.purpose != Purpose::Ask;
        is_plain_read.then(|| artifact::peek_manifest(&self.module().path).ok()?.map(Arc::new))?
    }

    fn module(&self) -> &ModuleConfig {
        &self.config.modules[self.index]
    }

    /// Nothing of the file is used before this has verified it.
    fn read(&self, path: &Path) -> Result<Artifact, Setback> {
        Artifact::read_trusted(path, &self.config, self.module()).map_err(|error| Setback {
            may_pass: matches!(error, ArtifactError::Unreadable(_)),
            why: error.to_string(),
        })
    }

    fn cached(&self, mut outline: Outline) -> Option<Compiled> {
        let (digest, manifest) = (outline.digest.clone(), outline.manifest.take().map(Arc::new));
        let program = Program::ready(outline, self.module(), &self.cache, self.shortcuts.shipped)?;
        Some(Compiled { digest, program, manifest, standing: Standing::INSTALLED })
    }

    fn rollbacks(&self) -> Vec<Rollback> {
        self.updates.as_deref().map(Updates::rollbacks).unwrap_or_default()
    }

    /// The highest version that this machine has had, though it may be unreadable or rolled back now.
    fn floor(&self) -> Option<semver::Version> {
        let updates = self.updates.as_ref()?;
        // Verified each time, so that a version which a withdrawn key signed holds nothing up.
        let latest = self.read(&updates.latest()).ok().and_then(|artifact| artifact.version());
        latest.max(updates.installed_version())
    }
}

impl Task {
    pub fn spawn(self, source: Source) {
        let (shared, number) = (self.shared.clone(), self.number);
        let work = move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| match &source {
                Source::Disk => self.load_from_disk(),
                Source::Download(path) => self.load_download(path).map_err(|setback| setback.within("the download")),
            }));
            let outcome = outcome.unwrap_or_else(|_| Err(Setback::lasting("loading it failed; please report this")));
            self.report(outcome.unwrap_or_else(Loaded::Failed));
            // A busy host would otherwise keep what each swap has read.
            self.incumbent.digest.inspect(|_| sandbox::trim_memory());
        };
        if let Err(error) = thread::Builder::new().name("load".into()).spawn(work) {
            let why = format!("no thread could be started to compile it: {error}");
            (shared.report)(number, Loaded::Failed(Setback::passing(why)));
        }
    }

    pub fn load_in_place(&self) -> Option<Compiled> {
        let shared = &*self.shared;
        let path = &shared.module().path;
        let is_quick = shared.purpose == Purpose::Serve
            && shared.config.modules.len() == 1
            && shared.updates.is_none()
            && path.metadata().is_ok_and(|file| file.len() <= LOAD_IN_PLACE_BYTES);
        let memo = is_quick.then(|| self.memo())?;
        let outline = memo.as_ref().and_then(Memo::recall).or_else(|| Some(self.read_installed(memo).ok()?.into()));
        // Unpacking files may take long, however small the module.
        shared.cached(outline.filter(|outline| outline.files.is_none())?)
    }

    pub fn report(&self, loaded: Loaded) {
        (self.shared.report)(self.number, loaded);
    }

    fn load_download(&self, path: &Path) -> Result<Loaded, Setback> {
        let (artifact, rollbacks) = (self.shared.read(path)?, self.shared.rollbacks());
        let offered = artifact.version().ok_or(Setback::lasting("its manifest has no version such as \"1.2.0\""))?;
        if let Some(running) = self.incumbent.number.as_ref().filter(|it| offered.cmp_precedence(it).is_le()) {
            tracing::debug!("the update server offers {offered}, and {running} is running");
        } else if rollbacks.iter().any(|rollback| rollback.digest == artifact.digest) {
            tracing::debug!("the update server offers {offered}, which was rolled back");
        } else if let Some(floor) = self.shared.floor().filter(|floor| offered.cmp_precedence(floor).is_lt()) {
            tracing::debug!("the update server offers {offered}, and this machine has had {floor}");
        } else {
            return self.compile(artifact, Standing { provenance: Provenance::LatestUpdate, ..Standing::INSTALLED });
        }
        Ok(Loaded::Unchanged)
    }

    fn memo(&self) -> Option<Memo> {
        let shared = &*self.shared;
        // A signature is checked against the bytes themselves, and a swap is rare.
        let is_plain_start =
            shared.purpose == Purpose::Serve && shared.config.trust.is_none() && self.incumbent.digest.is_none();
        is_plain_start.then(|| Memo::of(&shared.module().path, &shared.cache))?
    }

    fn read_installed(&self, memo: Option<Memo>) -> Result<Artifact, Setback> {
        let (path, cache) = (&self.shared.module().path, &self.shared.cache);
        self.shared.read(path).inspect(|artifact| memo.iter().for_each(|memo| memo.remember(path, cache, artifact)))
    }

    fn load_from_disk(&self) -> Result<Loaded, Setback> {
        let shared = &*self.shared;
        let (path, memo) = (&shared.module().path, self.memo());
        if let Some(compiled) = memo.as_ref().and_then(|memo| shared.cached(memo.recall()?)) {
            compiled.manifest.iter().for_each(|manifest| self.report(Loaded::Sealed(manifest.clone())));
            return Ok(Loaded::Compiled(compiled));
        }
        if let (Purpose::Serve, Some(shipped)) = (shared.purpose, shared.shortcuts.shipped) {
            shipped.copy_ahead(&shared.cache);
        }
        let (installed, rollbacks) = (self.read_installed(memo), shared.rollbacks());
        let number = installed.as_ref().ok().and_then(Artifact::version);
        if let Some(loaded) = shared.updates.as_ref().and_then(|it| self.load_kept(it, number.as_ref(), &rollbacks)) {
            return loaded;
        }
        let load = |artifact| self.load_found(artifact, Provenance::Installed, &rollbacks);
        installed.and_then(load).map_err(|setback| setback.within(path.display()))
    }

    /// `None` unless a kept download is better than the `installed` version.
    fn load_kept(
        &self,
        updates: &Updates,
        installed: Option<&semver::Version>,
        rollbacks: &[Rollback],
    ) -> Option<Result<Loaded, Setback>> {
        if let Some(version) = installed.filter(|_| self.shared.purpose == Purpose::Serve) {
            // Where this fails, no download can be saved either.
            drop(updates.note_installed_version(version));
        }
        updates.downloads().find_map(|(path, provenance)| {
            let ignored = |it: &Setback| tracing::warn!("the kept download {} is ignored: {}", path.display(), it.why);
            let kept =
                self.shared.read(&path).inspect_err(ignored).ok().filter(|it| updates.would_serve(it, installed))?;
            match self.load_found(kept, provenance, rollbacks) {
                Err(Setback { why, .. }) if !self.unwanted.is_cancelled() => {
                    let name = &self.shared.module().name;
                    tracing::warn!("module \"{name}\" falls back from its kept download: {why}");
                    None
                }
                outcome => Some(outcome),
            }
        })
    }

    fn load_found(&self, found: Artifact, provenance: Provenance, rollbacks: &[Rollback]) -> Result<Loaded, Setback> {
        let Incumbent { digest, number, is_download } = &self.incumbent;
        let is_return = *is_download && rollbacks.iter().any(|rollback| Some(&rollback.digest) == digest.as_ref());
        let version = found.version();
        // A cleaner may have taken the file of the download that serves.
        if let (true, Some(found), Some(running)) = (*is_download && !is_return, &version, number)
            && found.cmp_precedence(running).is_lt()
        {
            tracing::debug!("{found} is installed, and the download {running} is running");
            return Ok(Loaded::Unchanged);
        }
        let is_higher = |rollback: &&Rollback| rollback.version.parse().ok() > version;
        let in_place_of = rollbacks.iter().rfind(is_higher).cloned();
        self.compile(found, Standing { provenance, in_place_of, is_return })
    }

    fn compile(&self, mut artifact: Artifact, standing: Standing) -> Result<Loaded, Setback> {
        let shared = &*self.shared;
        if self.incumbent.digest.as_ref() == Some(&artifact.digest) {
            return Ok(Loaded::Unchanged);
        }
        let manifest = artifact.manifest.take().filter(|_| shared.purpose != Purpose::Ask).map(Arc::new);
        if let Some(manifest) = &manifest {
            self.report(Loaded::Sealed(manifest.clone()));
            if shared.purpose == Purpose::Describe {
                return Ok(Loaded::Unchanged);
            }
        }
        let digest = artifact.digest.clone();
        let program = Program::compile(artifact, shared.module(), &shared.cache, shared.shortcuts, &self.unwanted)
            .map_err(|error| Setback { may_pass: error.may_pass(), why: error.to_string() })?;
        Ok(Loaded::Compiled(Compiled { digest, program, manifest, standing }))
    }
}
