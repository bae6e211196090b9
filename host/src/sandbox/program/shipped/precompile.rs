//! Compiles a module for another machine, by way of this one's cache.

use std::path::Path;

use bytes::Bytes;
use tokio_util::sync::CancellationToken;

use super::format;
use crate::artifact::{Artifact, Flavour};
use crate::config::ModuleConfig;
use crate::sandbox::compile_error::CompileError;
use crate::sandbox::engine::Settings;
use crate::sandbox::program::cache::Entry;
use crate::sandbox::program::code_file::Checksum;
use crate::sandbox::program::compiler::{self, Priority, Task};
use crate::sandbox::target::Target;
use crate::sandbox::threads;

/// A smaller module compiles within about half a second anywhere.
const FROM_BYTES: usize = 1 << 20;

/// A module's code, as a host would hand it to its compiler.
pub struct Precompilable {
    /// Of the file beside the host. Modules that can share their compiled code have the same.
    pub file_name: String,
    wasm: Bytes,
    code_digest: String,
    is_component: bool,
    has_threads: bool,
}

impl Precompilable {
    /// `None` for a module that is not worth it.
    pub fn of(artifact: &Artifact, config: &ModuleConfig) -> Result<Option<Self>, CompileError> {
        if artifact.code().len() < FROM_BYTES {
            return Ok(None);
        }
        let is_component = artifact.flavour() == Flavour::Preview2;
        let glued = (config.threads && is_component).then(|| threads::with_glue(artifact.code()));
        let glued = glued.transpose().map_err(CompileError::Invalid)?.flatten();
        let has_threads = glued.is_some();
        Ok(Some(Self {
            file_name: format::file_name(&artifact.code_digest, has_threads),
            wasm: glued.map_or_else(|| artifact.shared_code(), Bytes::from),
            code_digest: artifact.code_digest.clone(),
            is_component,
            has_threads,
        }))
    }

    /// Whether this executable, for any platform, would load what [`Self::compile`] gives.
    pub fn suits(host: &[u8]) -> bool {
        format::is_read_by(host)
    }

    /// The file's content. Unless that is in the cache, what `announce` gives is kept while it is compiled.
    pub fn compile<T>(
        &self,
        target: Target,
        cache: &Path,
        announce: impl FnOnce() -> T,
    ) -> Result<Vec<u8>, CompileError> {
        let settings = Settings::of_target(target, self.has_threads);
        let engine = settings.build().map_err(CompileError::Invalid)?;
        let entry = Entry::new(cache, &engine, &self.code_digest, &self.file_name);
        let mut code = match entry.read() {
            Some(code) => code,
            None => {
                let _announced = announce();
                let task = Task { engine: settings, is_component: self.is_component, priority: Priority::Load };
                let code = compiler::compile(task, &self.wasm, &CancellationToken::new())?;
                // At worst the next `pack` compiles it again.
                let _ = entry.store(&code);
                code
            }
        };
        code.extend(Checksum::of(&code).ending(&self.file_name));
        Ok(code)
    }
}
