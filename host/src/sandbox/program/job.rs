//! Gets one module's code for a tier: from the cache, or else from the host's archive or the compiler, and into the cache.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use bytes::Bytes;
use tokio_util::sync::CancellationToken;
use wasmtime::component::Component;
use wasmtime::{Engine, Module};

use super::cache::Entry;
use super::code_file::CodeFile;
use super::compiler::{self, Priority, Task};
use super::shipped::{Shipped, copies};
use super::wait;
use crate::artifact::{Flavour, Outline};
use crate::config::ModuleConfig;
use crate::sandbox::compile_error::CompileError;
use crate::sandbox::engine::{self, Settings, Tier};
use crate::sandbox::{preview1, preview2, threads};

/// Held by whoever is compiling a cache entry. Modules often have the same code, such as one interpreter.
type Claim = tokio::sync::Mutex<()>;

static CLAIMS: Mutex<BTreeMap<PathBuf, Weak<Claim>>> = Mutex::new(BTreeMap::new());

pub enum Code {
    Preview1(preview1::Linked),
    Preview2(preview2::Linked),
}

pub enum Compiled {
    Module(Module),
    Component(Component),
}

pub struct Job {
    pub outline: Outline,
    pub cache: PathBuf,
    pub has_threads: bool,
    shipped: Option<Shipped>,
}

impl Job {
    pub fn new(outline: Outline, config: &ModuleConfig, cache: &Path, shipped: Option<Shipped>) -> Self {
        let has_threads = config.threads && outline.flavour == Flavour::Preview2;
        Self { outline, cache: cache.into(), has_threads, shipped }
    }

    /// Optimised code that takes no compile. What this machine has compiled comes first.
    pub fn ready(&self) -> Option<Compiled> {
        self.cached(Tier::Optimised).or_else(|| self.shipped())
    }

    fn shipped(&self) -> Option<Compiled> {
        let shipped = self.shipped?;
        let path = shipped.path(&self.outline.code_digest, self.has_threads);
        let file = shipped.open(&path).transpose()?;
        file.map_err(Into::into)
            .and_then(|file| self.load_shipped(&file))
            .inspect(|_| tracing::debug!("found Optimised code for {} beside the host", self.outline.digest))
            .inspect_err(|error| {
                tracing::warn!("the code in {} is ignored, and its module is compiled: {error:#}", path.display())
            })
            .ok()
    }

    fn load_shipped(&self, file: &CodeFile) -> wasmtime::Result<Compiled> {
        let engine = engine::get(Tier::Optimised, self.has_threads)?;
        match copies::find_or_make(file, &self.cache) {
            Ok(copy) => self.map(engine, &copy),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(error.into()),
            Err(error) => {
                self.warn_of_cache(error.into(), "every start reads all of the code");
                // SAFETY: these bytes passed their checksum, and come from a file that is trusted as the host is.
                // Its name says that a build like this one compiled it, and Wasmtime checks the engine and the CPU.
                unsafe { self.copy(engine, &file.code()?) }
            }
        }
    }

    fn cached(&self, tier: Tier) -> Option<Compiled> {
        let engine = engine::get(tier, self.has_threads).ok()?;
        let compiled = self.map(engine, &self.entry(engine).find()?).ok()?;
        tracing::debug!("found {tier:?} code for {} in the cache", self.outline.digest);
        Some(compiled)
    }

    pub fn cached_or_compiled(
        &self,
        tier: Tier,
        priority: Priority,
        wasm: &Bytes,
        unwanted: &CancellationToken,
    ) -> Result<Compiled, CompileError> {
        let engine = engine::get(tier, self.has_threads).map_err(CompileError::Invalid)?;
        let entry = self.entry(engine);
        let claim = claim_on(entry.path());
        let _claimed = wait::until(claim.lock(), unwanted)?;
        if let Some(compiled) = self.cached(tier) {
            return Ok(compiled);
        }
        let began = Instant::now();
        let is_component = self.outline.flavour == Flavour::Preview2;
        let task = Task { engine: Settings::of_host(tier, self.has_threads), is_component, priority };
        let code = compiler::compile(task, wasm, unwanted)?;
        // Mapped from the file, code is shared between hosts and paged in only as needed.
        let mapped = entry.store(&code).map_err(Into::into).and_then(|path| self.map(engine, &path));
        tracing::debug!("compiled {tier:?} code for {} in {:.2} s", self.outline.digest, began.elapsed().as_secs_f64());
        mapped.or_else(|error| {
            self.warn_of_cache(error, "every start compiles");
            // SAFETY: this very build produced these bytes a moment ago, with this engine's settings.
            unsafe { self.copy(engine, &code) }.map_err(CompileError::NotLoaded)
        })
    }

    pub fn link(&self, compiled: Compiled) -> Result<Arc<Code>, CompileError> {
        Ok(Arc::new(match compiled {
            Compiled::Module(module) => Code::Preview1(preview1::link(&module)?),
            Compiled::Component(component) => Code::Preview2(preview2::link(&component, self.has_threads)?),
        }))
    }

    fn map(&self, engine: &Engine, entry: &Path) -> wasmtime::Result<Compiled> {
        // SAFETY: the entry is in a folder that only this user can write and no guest can
        // mount; it was just written or checksummed, and came from the compiler or from beside
        // the host; and hosts replace entries by rename, so the mapped file never changes.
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

    fn warn_of_cache(&self, error: wasmtime::Error, cost: &str) {
        let folder = self.cache.display();
        tracing::warn!("the cache {folder} cannot be used ({error:#}), so {cost}; set EXECUTA_WASM_CACHE_DIR");
    }

    fn entry(&self, engine: &Engine) -> Entry {
        let added = self.has_threads.then_some((threads::GLUE, engine::THREAD_STACK_BYTES));
        Entry::new(&self.cache, engine, &self.outline.code_digest, added)
    }
}

fn claim_on(entry: PathBuf) -> Arc<Claim> {
    let mut claims = crate::lock(&CLAIMS);
    claims.retain(|_, claim| claim.strong_count() > 0);
    let claim = claims.get(&entry).and_then(Weak::upgrade).unwrap_or_default();
    claims.insert(entry, Arc::downgrade(&claim));
    claim
}
