//! Reads, verifies and compiles a module, on a thread of its own unless that would take longer.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use tokio_util::sync::{CancellationToken, DropGuard};

use super::purpose::Purpose;
use crate::artifact::{self, Artifact, ArtifactError, Memo, Outline};
use crate::config::{Config, ModuleConfig, Places};
use crate::protocol::Manifest;
use crate::sandbox::{self, Haste, Program};

/// A lone module up to this size is taken from the cache in about the time that a new thread takes to start.
const LOAD_IN_PLACE_BYTES: u64 = 1 << 20;

pub enum Source {
    /// The installed file, or the kept download if that is newer.
    Disk,
    Download(PathBuf),
}

/// A load reports `Sealed` if it can, and then exactly one of the others.
pub enum Loaded {
    Sealed(Arc<Manifest>),
    Compiled(Compiled),
    /// There is nothing to compile: the file is the one that serves or is older, or only its manifest was wanted.
    Unchanged,
    Failed(Setback),
}

pub struct Compiled {
    pub digest: String,
    pub program: Arc<Program>,
    pub manifest: Option<Arc<Manifest>>,
    pub is_download: bool,
}

/// Why a version did not come in.
pub struct Setback {
    pub why: String,
    /// The cause may be the machine's, so another try may go better.
    pub may_pass: bool,
}

/// The version that a load would replace.
#[derive(Default)]
pub struct Incumbent {
    pub digest: Option<String>,
    pub number: Option<semver::Version>,
    pub is_download: bool,
}

pub struct Loader {
    settings: Arc<Settings>,
    started: u64,
}

/// Dropping it ends the load's compile, and the optimising one that may follow.
#[derive(Default)]
pub struct Load {
    number: u64,
    _wanted: Option<DropGuard>,
}

/// Is told, on any thread, what the load with this number has come to.
type Report = Box<dyn Fn(u64, Loaded) + Send + Sync>;

struct Settings {
    index: usize,
    config: Arc<Config>,
    cache: PathBuf,
    kept_download: Option<PathBuf>,
    purpose: Purpose,
    haste: Haste,
    report: Report,
}

/// One load at work.
struct Task {
    settings: Arc<Settings>,
    number: u64,
    incumbent: Incumbent,
    unwanted: CancellationToken,
}

impl Loader {
    pub fn new(
        index: usize,
        config: Arc<Config>,
        places: &Places,
        purpose: Purpose,
        haste: Haste,
        report: Report,
    ) -> Self {
        let module = &config.modules[index];
        let kept_download = module.update.as_ref().map(|_| places.download(&config, module));
        let settings = Settings { index, config, cache: places.cache.clone(), kept_download, purpose, haste, report };
        Self { settings: settings.into(), started: 0 }
    }

    pub fn kept_download(&self) -> Option<&Path> {
        self.settings.kept_download.as_deref()
    }

    /// Begins the first load, and gives the sealed manifest if that can be had at once.
    pub fn start_first(&mut self) -> (Load, Option<Arc<Manifest>>) {
        let (load, task) = self.prepare(Incumbent::default());
        // Any trouble is met again, and reported, by the ordinary load.
        let Ok(Some(compiled)) = panic::catch_unwind(AssertUnwindSafe(|| task.load_in_place())) else {
            task.spawn(Source::Disk);
            return (load, self.settings.peek());
        };
        let manifest = compiled.manifest.clone();
        task.report(Loaded::Compiled(compiled));
        (load, manifest)
    }

    pub fn start(&mut self, source: Source, incumbent: Incumbent) -> Load {
        let (load, task) = self.prepare(incumbent);
        task.spawn(source);
        load
    }

    fn prepare(&mut self, incumbent: Incumbent) -> (Load, Task) {
        self.started += 1;
        let (number, unwanted) = (self.started, CancellationToken::new());
        let load = Load { number, _wanted: Some(unwanted.clone().drop_guard()) };
        (load, Task { settings: self.settings.clone(), number, incumbent, unwanted })
    }
}

impl Load {
    pub fn number(&self) -> u64 {
        self.number
    }
}

impl Setback {
    pub fn lasting(why: impl Into<String>) -> Self {
        Self { why: why.into(), may_pass: false }
    }

    pub fn passing(why: impl Into<String>) -> Self {
        Self { why: why.into(), may_pass: true }
    }

    fn within(self, place: impl std::fmt::Display) -> Self {
        Self { why: format!("{place}: {}", self.why), ..self }
    }
}

impl Settings {
    fn module(&self) -> &ModuleConfig {
        &self.config.modules[self.index]
    }

    /// Only where there is nothing to verify, and nothing to choose between.
    fn peek(&self) -> Option<Arc<Manifest>> {
        let is_plain_read = self.config.trust.is_none() && self.purpose != Purpose::Ask;
        is_plain_read.then(|| artifact::peek_manifest(&self.module().path).ok()?.map(Arc::new))?
    }

    /// Nothing of the file is used before this has verified it.
    fn read(&self, path: &Path) -> Result<Artifact, Setback> {
        let verified = Artifact::read(path).and_then(|artifact| {
            self.config.trust.iter().try_for_each(|trust| artifact.verify(&self.module().name, trust))?;
            Ok(artifact)
        });
        verified.map_err(|error| Setback {
            may_pass: matches!(error, ArtifactError::Unreadable(_)),
            why: error.to_string(),
        })
    }

    fn cached(&self, mut outline: Outline) -> Option<Compiled> {
        let (digest, manifest) = (outline.digest.clone(), outline.manifest.take().map(Arc::new));
        Some(Compiled {
            digest,
            program: Program::cached(outline, self.module(), &self.cache)?,
            manifest,
            is_download: false,
        })
    }

    fn kept_download_above(&self, installed: Option<semver::Version>) -> Option<Artifact> {
        let path = self.kept_download.as_ref().filter(|path| path.exists())?;
        let ignored = |it: &Setback| tracing::warn!("the kept download {} is ignored: {}", path.display(), it.why);
        let artifact = self.read(path).inspect_err(ignored).ok()?;
        let version = artifact.version()?;
        installed.is_none_or(|installed| version.cmp_precedence(&installed).is_gt()).then_some(artifact)
    }
}

impl Task {
    fn spawn(self, source: Source) {
        let (settings, number) = (self.settings.clone(), self.number);
        let work = move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| match &source {
                Source::Disk => self.load_installed(),
                Source::Download(path) => self.load_download(path).map_err(|setback| setback.within("the download")),
            }));
            let outcome = outcome.unwrap_or_else(|_| Err(Setback::lasting("loading it failed; please report this")));
            self.report(outcome.unwrap_or_else(Loaded::Failed));
            // A busy host would otherwise keep what each swap has read.
            self.incumbent.digest.inspect(|_| sandbox::trim_memory());
        };
        if let Err(error) = thread::Builder::new().name("load".into()).spawn(work) {
            let why = format!("no thread could be started to compile it: {error}");
            (settings.report)(number, Loaded::Failed(Setback::passing(why)));
        }
    }

    fn load_in_place(&self) -> Option<Compiled> {
        let settings = &*self.settings;
        let path = &settings.module().path;
        let is_quick = settings.purpose == Purpose::Serve
            && settings.config.modules.len() == 1
            && settings.kept_download.is_none()
            && path.metadata().is_ok_and(|file| file.len() <= LOAD_IN_PLACE_BYTES);
        // Unpacking files may take long, however small the module.
        let artifact = is_quick.then(|| settings.read(path).ok())?.filter(|artifact| artifact.files().is_none())?;
        settings.cached(artifact.into())
    }

    fn load_download(&self, path: &Path) -> Result<Loaded, Setback> {
        let artifact = self.settings.read(path)?;
        match (artifact.version(), &self.incumbent.number) {
            (None, _) => Err(Setback::lasting("its manifest has no version such as \"1.2.0\"")),
            (Some(offered), Some(running)) if offered.cmp_precedence(running).is_le() => {
                tracing::debug!("the update server offers {offered}, and {running} is running");
                Ok(Loaded::Unchanged)
            }
            _ => self.compile(artifact, true),
        }
    }

    fn load_installed(&self) -> Result<Loaded, Setback> {
        let settings = &*self.settings;
        let ModuleConfig { name, path, .. } = settings.module();
        // A signature is checked against the bytes themselves, and a swap is rare.
        let is_plain_start =
            settings.purpose == Purpose::Serve && settings.config.trust.is_none() && self.incumbent.digest.is_none();
        let memo = is_plain_start.then(|| Memo::of(path, &settings.cache)).flatten();
        if let Some(compiled) = memo.as_ref().and_then(|memo| settings.cached(memo.recall()?)) {
            compiled.manifest.iter().for_each(|manifest| self.report(Loaded::Sealed(manifest.clone())));
            return Ok(Loaded::Compiled(compiled));
        }
        let installed = settings.read(path);
        if let (Some(memo), Ok(artifact)) = (memo, &installed) {
            memo.remember(path, &settings.cache, artifact);
        }
        if let Some(newer) = settings.kept_download_above(installed.as_ref().ok().and_then(Artifact::version)) {
            match self.compile(newer, true) {
                Err(setback) if !self.unwanted.is_cancelled() => {
                    tracing::warn!("module \"{name}\" falls back from its kept download: {}", setback.why);
                }
                outcome => return outcome,
            }
        }
        let installed = installed.map_err(|setback| setback.within(path.display()))?;
        // A cleaner may have taken the file of the download that serves.
        if let (true, Some(found), Some(running)) =
            (self.incumbent.is_download, installed.version(), &self.incumbent.number)
            && found.cmp_precedence(running).is_lt()
        {
            tracing::debug!("{found} is installed, and the download {running} is running");
            return Ok(Loaded::Unchanged);
        }
        self.compile(installed, false).map_err(|setback| setback.within(path.display()))
    }

    fn compile(&self, mut artifact: Artifact, is_download: bool) -> Result<Loaded, Setback> {
        let settings = &*self.settings;
        if self.incumbent.digest.as_ref() == Some(&artifact.digest) {
            return Ok(Loaded::Unchanged);
        }
        let manifest = artifact.manifest.take().filter(|_| settings.purpose != Purpose::Ask).map(Arc::new);
        if let Some(manifest) = &manifest {
            self.report(Loaded::Sealed(manifest.clone()));
            if settings.purpose == Purpose::Describe {
                return Ok(Loaded::Unchanged);
            }
        }
        let digest = artifact.digest.clone();
        let program = Program::compile(artifact, settings.module(), &settings.cache, settings.haste, &self.unwanted)
            .map_err(|error| Setback { may_pass: error.may_pass(), why: error.to_string() })?;
        Ok(Loaded::Compiled(Compiled { digest, program, manifest, is_download }))
    }

    fn report(&self, loaded: Loaded) {
        (self.settings.report)(self.number, loaded);
    }
}
