//! From a module's bytes to code that is ready to instantiate.

mod cache;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio_util::sync::CancellationToken;
use wasmtime::component::Component;
use wasmtime::{Engine, Module};

use super::app::App;
use super::compile_error::CompileError;
use super::engine::{self, Tier};
use super::trees::Unpacked;
use super::{imports, preview1, preview2, threads};
use crate::artifact::{Artifact, Flavour, Outline, files};
use crate::config::ModuleConfig;
use crate::lock;

/// A smaller module compiles so soon that a second tier would gain nothing.
const QUICK_TIER_FROM_BYTES: usize = 1 << 20;
/// Wasmtime supports Winch fully on this architecture alone.
const HAS_QUICK_TIER: bool = cfg!(target_arch = "x86_64");
/// Leaves the cores to the first calls, and spares a one-shot command the work.
const OPTIMISE_AFTER: Duration = Duration::from_secs(2);

/// A compiled module. A large one starts on quickly compiled code, and later
/// instances get optimised code once that is ready.
pub struct Program {
    code: Mutex<Arc<Code>>,
    is_optimising: AtomicBool,
    pub(super) app: Option<Arc<App>>,
    pub(super) read_only: Arc<[Unpacked]>,
}

pub(super) enum Code {
    Preview1(preview1::Linked),
    Preview2(preview2::Linked),
}

enum Compiled {
    Module(Module),
    Component(Component),
}

impl Program {
    /// Blocks for as long as the compile takes. `unwanted` ends the optimising compile that may follow.
    pub fn compile(
        artifact: Artifact,
        config: &ModuleConfig,
        cache: &Path,
        unwanted: &CancellationToken,
    ) -> Result<Arc<Self>, CompileError> {
        if artifact.flavour() == Flavour::Preview1 {
            imports::check_core(artifact.code()).map_err(CompileError::Imports)?;
        }
        let mut code = artifact.shared_code();
        let mut job = Job::new(artifact.into(), config, cache);
        if let Some(compiled) = job.cached(Tier::Optimised) {
            return Self::of(compiled, &job);
        }
        if job.has_threads {
            if let Some(glued) = threads::with_glue(&code).map_err(CompileError::Invalid)? {
                code = glued.into();
            } else {
                job.has_threads = false;
                if let Some(compiled) = job.cached(Tier::Optimised) {
                    return Self::of(compiled, &job);
                }
            }
        }
        // Winch refuses some features, and then Cranelift has the last word.
        if HAS_QUICK_TIER
            && code.len() >= QUICK_TIER_FROM_BYTES
            && let Some(compiled) = job.cached(Tier::Quick).or_else(|| job.compile(Tier::Quick, &code).ok())
        {
            let program = Self::of(compiled, &job)?;
            let (weak, unwanted) = (Arc::downgrade(&program), unwanted.clone());
            // Without this thread the quick code simply stays.
            drop(thread::Builder::new().name("optimise".into()).spawn(move || job.optimise(code, &weak, &unwanted)));
            return Ok(program);
        }
        Self::of(job.compile(Tier::Optimised, &code).map_err(CompileError::Invalid)?, &job)
    }

    /// The optimised code, if it is in the cache and links.
    pub fn cached(outline: Outline, config: &ModuleConfig, cache: &Path) -> Option<Arc<Self>> {
        let job = Job::new(outline, config, cache);
        Self::of(job.cached(Tier::Optimised)?, &job).ok()
    }

    fn of(compiled: Compiled, job: &Job) -> Result<Arc<Self>, CompileError> {
        let code = Mutex::new(job.link(compiled)?);
        let (mut app, mut read_only) = (None, Vec::new());
        if let Some(section) = &job.outline.files {
            for tree in &section.trees {
                let unpacked = Unpacked::of(tree, &job.cache)?;
                match tree.name.as_str() {
                    files::APP => app = Some(App::new(unpacked, &tree.entries, section.project.clone()).into()),
                    _ => read_only.push(unpacked),
                }
            }
        }
        Ok(Arc::new(Self { code, is_optimising: false.into(), app, read_only: read_only.into() }))
    }

    /// Whether the compiler is at work on faster code.
    pub fn is_optimising(&self) -> bool {
        self.is_optimising.load(Relaxed)
    }

    pub(super) fn code(&self) -> Arc<Code> {
        lock(&self.code).clone()
    }
}

struct Job {
    outline: Outline,
    cache: PathBuf,
    has_threads: bool,
}

impl Job {
    fn new(outline: Outline, config: &ModuleConfig, cache: &Path) -> Self {
        Self { has_threads: config.threads && outline.flavour == Flavour::Preview2, outline, cache: cache.into() }
    }

    fn cached(&self, tier: Tier) -> Option<Compiled> {
        let engine = engine::get(tier, self.has_threads).ok()?;
        let compiled = self.map(engine, &self.entry(engine).find()?).ok()?;
        tracing::debug!("found {tier:?} code for {} in the cache", self.outline.digest);
        Some(compiled)
    }

    fn compile(&self, tier: Tier, wasm: &[u8]) -> wasmtime::Result<Compiled> {
        let engine = engine::get(tier, self.has_threads)?;
        let began = Instant::now();
        // In a shared pool a small module would wait behind a large one.
        let code = rayon::ThreadPoolBuilder::new().build()?.install(|| match self.outline.flavour {
            Flavour::Preview1 => engine.precompile_module(wasm),
            Flavour::Preview2 => engine.precompile_component(wasm),
        })?;
        // Mapped from the file, code is shared between hosts and paged in only as needed.
        let mapped = self.entry(engine).store(&code).map_err(Into::into).and_then(|path| self.map(engine, &path));
        tracing::debug!("compiled {tier:?} code for {} in {:.2} s", self.outline.digest, began.elapsed().as_secs_f64());
        mapped.or_else(|error| {
            let folder = self.cache.display();
            tracing::warn!(
                "the cache {folder} cannot be used ({error:#}), so every start compiles; set EXECUTA_WASM_CACHE_DIR"
            );
            // SAFETY: this engine produced these very bytes a moment ago.
            unsafe { self.copy(engine, &code) }
        })
    }

    fn optimise(self, wasm: Bytes, program: &Weak<Program>, unwanted: &CancellationToken) {
        thread::sleep(OPTIMISE_AFTER);
        if program.strong_count() == 0 || unwanted.is_cancelled() {
            return;
        }
        yield_to_calls();
        program.upgrade().inspect(|program| program.is_optimising.store(true, Relaxed));
        let compiled = self.cached(Tier::Optimised).or_else(|| self.compile(Tier::Optimised, &wasm).ok());
        if let (Some(Ok(code)), Some(program)) = (compiled.map(|compiled| self.link(compiled)), program.upgrade()) {
            *lock(&program.code) = code;
            tracing::debug!("new instances of {} now run optimised code", self.outline.digest);
        }
        program.upgrade().inspect(|program| program.is_optimising.store(false, Relaxed));
        drop((self, wasm));
        super::trim::trim_memory();
    }

    fn map(&self, engine: &Engine, entry: &Path) -> wasmtime::Result<Compiled> {
        // SAFETY: the entry is in a folder that only this user can write and no guest can
        // mount; it was just written or checksummed; and hosts replace entries by rename,
        // so the mapped file never changes.
        unsafe {
            let mapped = match self.outline.flavour {
                Flavour::Preview1 => Module::deserialize_file(engine, entry).map(Compiled::Module),
                Flavour::Preview2 => Component::deserialize_file(engine, entry).map(Compiled::Component),
            };
            // Wine, and a folder mounted `noexec`, run no code from a mapped file.
            mapped.or_else(|_| self.copy(engine, &std::fs::read(entry)?))
        }
    }

    /// # Safety
    /// `code` must be what an engine like this one produced.
    unsafe fn copy(&self, engine: &Engine, code: &[u8]) -> wasmtime::Result<Compiled> {
        // SAFETY: the caller vouches for the code.
        unsafe {
            match self.outline.flavour {
                Flavour::Preview1 => Module::deserialize(engine, code).map(Compiled::Module),
                Flavour::Preview2 => Component::deserialize(engine, code).map(Compiled::Component),
            }
        }
    }

    fn entry(&self, engine: &Engine) -> cache::Entry {
        let added = self.has_threads.then_some((threads::GLUE, engine::THREAD_STACK_BYTES));
        cache::Entry::new(&self.cache, engine, &self.outline.code_digest, added)
    }

    fn link(&self, compiled: Compiled) -> Result<Arc<Code>, CompileError> {
        Ok(Arc::new(match compiled {
            Compiled::Module(module) => Code::Preview1(preview1::link(&module)?),
            Compiled::Component(component) => Code::Preview2(preview2::link(&component, self.has_threads)?),
        }))
    }
}

/// Lowers the priority of this thread and those it starts. Only Linux sets it by thread.
fn yield_to_calls() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
