//! Reads, verifies and compiles a module, on a thread of its own unless that would take longer.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use tempfile::TempPath;
use tokio::sync::oneshot;

use super::Purpose;
use super::link::{Event, Events};
use crate::artifact::{self, Artifact, Memo, Outline};
use crate::config::{Config, ModuleConfig, Places};
use crate::protocol::Manifest;
use crate::sandbox::Program;

/// A lone module up to this size is taken from the cache in about the time that a new thread takes to start.
const LOAD_IN_PLACE_BYTES: u64 = 1 << 20;

pub enum Source {
    /// The installed file, or the kept download if that is newer.
    Disk,
    /// A fresh download, which is kept only once it has proved itself.
    Download(Download),
}

pub struct Download {
    pub file: TempPath,
    /// Told if the download fails its trial. That may be chance, so it is fetched again.
    pub on_failed_trial: oneshot::Sender<()>,
}

/// A load reports `Sealed` if it can, and then exactly one of the others.
pub enum Loaded {
    Sealed(Arc<Manifest>),
    Compiled(Compiled),
    Unchanged,
    Failed(String),
}

pub struct Compiled {
    pub digest: String,
    pub program: Arc<Program>,
    pub manifest: Option<Arc<Manifest>>,
    pub download: Option<Download>,
}

/// The version that a load would replace.
#[derive(Default)]
pub struct Serving {
    pub digest: Option<String>,
    pub number: Option<semver::Version>,
}

pub struct Loader {
    index: usize,
    config: Arc<Config>,
    cache: PathBuf,
    pub kept_download: Option<PathBuf>,
    purpose: Purpose,
    events: Events,
}

impl Loader {
    pub fn new(index: usize, config: Arc<Config>, places: &Places, purpose: Purpose, events: Events) -> Arc<Self> {
        let module = &config.modules[index];
        let kept_download = module.update.as_ref().map(|_| places.download(&config, module));
        Arc::new(Self { index, config, cache: places.cache.clone(), kept_download, purpose, events })
    }

    /// Begins the first load, and gives the sealed manifest if that can be had at once.
    pub fn start_first(self: &Arc<Self>) -> Option<Arc<Manifest>> {
        // Any trouble is met again, and reported, by the ordinary load.
        let Ok(Some(compiled)) = panic::catch_unwind(AssertUnwindSafe(|| self.load_in_place())) else {
            self.start(Source::Disk, Serving::default());
            return self.peek();
        };
        let manifest = compiled.manifest.clone();
        self.report(Loaded::Compiled(compiled));
        manifest
    }

    fn load_in_place(&self) -> Option<Compiled> {
        let path = &self.module().path;
        let is_quick = self.purpose == Purpose::Serve
            && self.config.modules.len() == 1
            && self.kept_download.is_none()
            && path.metadata().is_ok_and(|file| file.len() <= LOAD_IN_PLACE_BYTES);
        // Unpacking files may take long, however small the module.
        let artifact = is_quick.then(|| self.read(path).ok())?.filter(|artifact| artifact.files().is_none())?;
        self.cached(artifact.into())
    }

    fn cached(&self, mut outline: Outline) -> Option<Compiled> {
        let (digest, manifest) = (outline.digest.clone(), outline.manifest.take().map(Arc::new));
        Some(Compiled {
            digest,
            program: Program::cached(outline, self.module(), &self.cache)?,
            manifest,
            download: None,
        })
    }

    /// Only where there is nothing to verify, and nothing to choose between.
    fn peek(&self) -> Option<Arc<Manifest>> {
        let is_plain_read = self.config.trust.is_none() && self.purpose != Purpose::Ask;
        is_plain_read.then(|| artifact::peek_manifest(&self.module().path).ok()?.map(Arc::new))?
    }

    pub fn start(self: &Arc<Self>, source: Source, serving: Serving) {
        let loader = self.clone();
        let work = move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| loader.load(source, &serving)));
            let outcome = outcome.unwrap_or_else(|_| Err("the compiler failed on it; please report this".into()));
            loader.report(outcome.unwrap_or_else(Loaded::Failed));
        };
        if let Err(error) = thread::Builder::new().name("load".into()).spawn(work) {
            self.report(Loaded::Failed(format!("no thread could be started to compile it: {error}")));
        }
    }

    fn load(&self, source: Source, serving: &Serving) -> Result<Loaded, String> {
        let path = &self.module().path;
        let in_installed = |why| format!("{}: {why}", path.display());
        if let Source::Download(download) = source {
            let in_download = |why| format!("the download: {why}");
            let artifact = self.read(&download.file).map_err(in_download)?;
            return match (artifact.version(), &serving.number) {
                (None, _) => Err(in_download("its manifest has no version such as \"1.2.0\"".into())),
                (Some(offered), Some(running)) if offered.cmp_precedence(running).is_le() => {
                    tracing::debug!("the update server offers {offered}, and {running} is running");
                    Ok(Loaded::Unchanged)
                }
                _ => self.compile(artifact, serving, Some(download)).map_err(in_download),
            };
        }
        // A signature is checked against the bytes themselves, and a swap is rare.
        let is_plain_start = self.purpose == Purpose::Serve && self.config.trust.is_none() && serving.digest.is_none();
        let memo = is_plain_start.then(|| Memo::of(path, &self.cache)).flatten();
        if let Some(compiled) = memo.as_ref().and_then(|memo| self.cached(memo.recall()?)) {
            compiled.manifest.iter().for_each(|manifest| self.report(Loaded::Sealed(manifest.clone())));
            return Ok(Loaded::Compiled(compiled));
        }
        let installed = self.read(path);
        if let (Some(memo), Ok(artifact)) = (memo, &installed) {
            memo.remember(path, &self.cache, artifact);
        }
        if let Some(newer) = self.kept_download_above(installed.as_ref().ok().and_then(Artifact::version)) {
            match self.compile(newer, serving, None) {
                Ok(loaded) => return Ok(loaded),
                Err(why) => {
                    tracing::warn!("module \"{}\" falls back from its kept download: {why}", self.module().name)
                }
            }
        }
        installed.and_then(|artifact| self.compile(artifact, serving, None)).map_err(in_installed)
    }

    fn kept_download_above(&self, installed: Option<semver::Version>) -> Option<Artifact> {
        let path = self.kept_download.as_ref().filter(|path| path.exists())?;
        let ignored = |why: &String| tracing::warn!("the kept download {} is ignored: {why}", path.display());
        let artifact = self.read(path).inspect_err(ignored).ok()?;
        let version = artifact.version()?;
        installed.is_none_or(|installed| version.cmp_precedence(&installed).is_gt()).then_some(artifact)
    }

    /// Nothing of the file is used before this has verified it.
    fn read(&self, path: &Path) -> Result<Artifact, String> {
        let artifact = Artifact::read(path).map_err(|error| error.to_string())?;
        if let Some(trust) = &self.config.trust {
            artifact.verify(&self.module().name, trust).map_err(|error| error.to_string())?;
        }
        Ok(artifact)
    }

    fn compile(&self, mut artifact: Artifact, serving: &Serving, download: Option<Download>) -> Result<Loaded, String> {
        if serving.digest.as_ref() == Some(&artifact.digest) {
            return Ok(Loaded::Unchanged);
        }
        let manifest = artifact.manifest.take().filter(|_| self.purpose != Purpose::Ask).map(Arc::new);
        if let Some(manifest) = &manifest {
            self.report(Loaded::Sealed(manifest.clone()));
            if self.purpose == Purpose::Describe {
                return Ok(Loaded::Unchanged);
            }
        }
        let digest = artifact.digest.clone();
        let program = Program::compile(artifact, self.module(), &self.cache, &Default::default())
            .map_err(|error| error.to_string())?;
        Ok(Loaded::Compiled(Compiled { digest, program, manifest, download }))
    }

    fn report(&self, loaded: Loaded) {
        // The session may have ended meanwhile.
        let _ = self.events.send(Event::Loaded(self.index, loaded));
    }

    fn module(&self) -> &ModuleConfig {
        &self.config.modules[self.index]
    }
}
