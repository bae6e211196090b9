//! From a module's bytes to code that is ready to instantiate.

mod cache;
mod code_file;
mod compiler;
mod job;
mod shipped;
mod wait;

use std::convert::Infallible;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;
use std::{future, io, thread};

use bytes::Bytes;
use tokio_util::sync::CancellationToken;

use self::compiler::Priority;
pub(super) use self::job::Code;
use self::job::{Compiled, Job};
pub use self::shipped::{Precompilable, Shipped};
use super::app::App;
use super::compile_error::CompileError;
use super::engine::Tier;
use super::symbols::Symbols;
use super::trees::Unpacked;
use super::{imports, threads};
use crate::artifact::{Artifact, Files, Flavour, Outline, files};
use crate::config::ModuleConfig;
use crate::lock;

/// A smaller module compiles so soon that a second tier would gain nothing.
const QUICK_TIER_FROM_BYTES: usize = 1 << 20;
/// Wasmtime supports Winch fully on this architecture alone.
const HAS_QUICK_TIER: bool = cfg!(target_arch = "x86_64");
/// Leaves the cores to the first calls, and spares a one-shot command the work.
const OPTIMISE_AFTER: Duration = Duration::from_secs(2);

/// Which modules start on quickly compiled code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Haste {
    #[default]
    IfLarge,
    /// For code that the next edit will replace.
    Always,
}

/// The ways to a first answer that do not wait for an optimising compile.
#[derive(Clone, Copy, Default)]
pub struct Shortcuts {
    pub haste: Haste,
    pub shipped: Option<Shipped>,
}

/// A compiled module. A large one starts on quickly compiled code, and later
/// instances get optimised code once that is ready.
pub struct Program {
    code: Mutex<Arc<Code>>,
    is_optimising: AtomicBool,
    /// Ends the optimising compile.
    unwanted: CancellationToken,
    pub(super) is_go: bool,
    pub(super) is_node: bool,
    pub(super) symbols: Symbols,
    pub(super) app: Option<Arc<App>>,
    pub(super) read_only: Arc<[Unpacked]>,
}

impl Program {
    /// The argument with which a host starts this binary as its compiler.
    pub const COMPILER_COMMAND: &str = compiler::COMMAND;

    /// Makes this process the compiler of the host that started it. Returns only if there is no such host.
    pub fn serve_as_compiler() -> io::Result<Infallible> {
        compiler::serve()
    }

    /// Blocks for as long as the compile takes. `unwanted` ends it, and the optimising compile that may follow.
    pub fn compile(
        artifact: Artifact,
        config: &ModuleConfig,
        cache: &Path,
        Shortcuts { haste, shipped }: Shortcuts,
        unwanted: &CancellationToken,
    ) -> Result<Arc<Self>, CompileError> {
        if artifact.flavour() == Flavour::Preview1 {
            imports::check_core(artifact.code()).map_err(CompileError::Imports)?;
        }
        let mut code = artifact.shared_code();
        let mut job = Job::new(artifact.into(), config, cache, shipped);
        if let Some(compiled) = job.ready() {
            return Self::of(compiled, &job, unwanted);
        }
        if job.has_threads {
            match threads::with_glue(&code).map_err(CompileError::Invalid)? {
                Some(glued) => code = glued.into(),
                None => {
                    job.has_threads = false;
                    if let Some(compiled) = job.ready() {
                        return Self::of(compiled, &job, unwanted);
                    }
                }
            }
        }
        if HAS_QUICK_TIER && (haste == Haste::Always || code.len() >= QUICK_TIER_FROM_BYTES) {
            match job.cached_or_compiled(Tier::Quick, Priority::Load, &code, unwanted) {
                Ok(compiled) => return Self::of(compiled, &job, unwanted).inspect(|it| it.optimise_later(job, code)),
                // Winch fails on some features, and then Cranelift has the last word.
                Err(CompileError::Invalid(_) | CompileError::Crashed(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Self::of(job.cached_or_compiled(Tier::Optimised, Priority::Load, &code, unwanted)?, &job, unwanted)
    }

    /// The optimised code, if it takes no compile and links.
    pub fn ready(outline: Outline, config: &ModuleConfig, cache: &Path, shipped: Option<Shipped>) -> Option<Arc<Self>> {
        let job = Job::new(outline, config, cache, shipped);
        Self::of(job.ready()?, &job, &CancellationToken::new()).ok()
    }

    fn of(compiled: Compiled, job: &Job, unwanted: &CancellationToken) -> Result<Arc<Self>, CompileError> {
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
        Ok(Arc::new(Self {
            code,
            is_optimising: false.into(),
            unwanted: unwanted.child_token(),
            is_go: job.outline.is_go,
            is_node: job.outline.files.as_ref().is_some_and(Files::are_for_node),
            symbols: Symbols::of(&job.cache, &job.outline.code_digest),
            app,
            read_only: read_only.into(),
        }))
    }

    /// Whether faster code is on its way: its compile is about to begin, or has begun.
    pub fn is_optimising(&self) -> bool {
        self.is_optimising.load(Relaxed)
    }

    pub(super) fn code(&self) -> Arc<Code> {
        lock(&self.code).clone()
    }

    fn optimise_later(self: &Arc<Self>, job: Job, wasm: Bytes) {
        let (program, unwanted) = (Arc::downgrade(self), self.unwanted.clone());
        let work = move || {
            Self::optimise(&program, job, wasm, &unwanted);
            program.upgrade().inspect(|program| program.is_optimising.store(false, Relaxed));
            super::trim::trim_memory();
        };
        self.is_optimising.store(true, Relaxed);
        // Without this thread the quick code simply stays.
        if thread::Builder::new().name("optimise".into()).spawn(work).is_err() {
            self.is_optimising.store(false, Relaxed);
        }
    }

    fn optimise(program: &Weak<Self>, job: Job, wasm: Bytes, unwanted: &CancellationToken) {
        let code = wait::at_most(OPTIMISE_AFTER, future::pending::<()>(), unwanted)
            .and_then(|_| job.cached_or_compiled(Tier::Optimised, Priority::Background, &wasm, unwanted))
            .and_then(|compiled| job.link(compiled));
        let digest = &job.outline.digest;
        match (code, program.upgrade()) {
            (Err(CompileError::Unwanted), _) | (_, None) => {
                tracing::debug!("{digest} needs no optimised code any more")
            }
            (Err(error), _) => tracing::warn!("the module {digest} keeps its slower code: {error}"),
            (Ok(code), Some(program)) => {
                *lock(&program.code) = code;
                tracing::debug!("new instances of {digest} now run optimised code");
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.unwanted.cancel();
    }
}
