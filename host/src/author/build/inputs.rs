//! What a module is built from, and whether any of it has changed since.
//!
//! A module that comes out the same is not written again, so its own time cannot tell. Each build therefore leaves a
//! receipt in the cache.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::files::watched;
use super::paths;
use crate::author::cases;
use crate::author::language::JS_EXTENSIONS;
use crate::author::stamps::{Stamp, Stamps};
use crate::config::{Config, ModuleConfig, Places, create_private, keep_newest};
use crate::log;

const FOLDER: &str = "receipts";
const MAX_RECEIPTS: usize = 1024;
const CODE_EXTENSIONS: [&str; 5] = ["c", "go", "h", "py", "rs"];
const PROJECT_FILES: [&str; 7] = [
    "Cargo.toml",
    "compile_flags.txt",
    "go.mod",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "tsconfig.json",
];
/// A build may write these itself.
const LOCK_FILES: [&str; 7] =
    ["Cargo.lock", "go.sum", "go.work.sum", "package-lock.json", "pnpm-lock.yaml", "uv.lock", "yarn.lock"];

pub struct Inputs {
    module: ModuleConfig,
    dir: PathBuf,
    /// Folders that the build or the tool itself writes to.
    written: Vec<PathBuf>,
    /// This process's stdout and stderr, which a shell may have pointed at a file in the project.
    own_output: Vec<Handle>,
    receipt_path: PathBuf,
    receipt: Option<Receipt>,
}

#[derive(Default, Serialize, Deserialize)]
struct Receipt {
    /// All else that went into the build.
    settings: String,
    /// From `--entry`.
    entry: Option<String>,
    /// It is another than the config's if `executa.json` says so.
    dir: PathBuf,
    module: Option<Stamp>,
    used: BTreeSet<PathBuf>,
    stamps: Stamps,
    /// A later build has failed, or a file changed while this one ran and may have been read before that.
    is_unsettled: bool,
}

impl Inputs {
    pub(super) fn of(config: &Config, module: &ModuleConfig, manifest_path: &Path) -> Self {
        let Places { cache, state } = Places::from_environment();
        let key = Sha256::digest(module.path.as_os_str().as_encoded_bytes());
        let receipt_path = cache.join(FOLDER).join(format!("{key:x}"));
        let dir =
            module.source.dir.as_deref().and_then(|dir| dir.canonicalize().ok()).unwrap_or(config.folder().into());
        let output = module.source.build.as_ref().map(|build| paths::follow(&dir, &build.output));
        let mounts = config.mounts().filter(|mount| mount.write);
        let written = [cache, state, manifest_path.into(), module.path.clone()].into_iter();
        let written = written.chain(mounts.filter_map(|mount| mount.host().map(Into::into))).chain(output);
        let written =
            written.map(|path| path.canonicalize().unwrap_or(path)).filter(|path| !dir.starts_with(path)).collect();
        let receipt = fs::read(&receipt_path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let own_output = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
        let own_output = own_output.filter(|stream| stream.as_file().metadata().is_ok_and(|it| it.is_file())).collect();
        Self { module: module.clone(), dir, written, own_output, receipt_path, receipt }
    }

    /// As they are now.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let (dir, used) = self.receipt.as_ref().map(|receipt| (&*receipt.dir, &receipt.used)).unzip();
        self.files_of(dir, used.into_iter().flatten())
    }

    fn files_of<'a>(&self, other_dir: Option<&Path>, used: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
        let source = &self.module.source;
        let dirs = [&*self.dir].into_iter().chain(other_dir.filter(|dir| *dir != self.dir));
        let found = dirs.flat_map(|dir| watched::in_project(dir, &source.include, &source.exclude));
        let found = found.filter(|file| !cases::is_in_case_folder(file));
        let is_written = |file: &Path| {
            self.written.iter().any(|folder| file.starts_with(folder))
                || log::is_trace_file(file)
                || !self.own_output.is_empty() && Handle::from_path(file).is_ok_and(|it| self.own_output.contains(&it))
        };
        found.filter(|file| !watched::is_litter(file)).chain(used.cloned()).filter(|file| !is_written(file)).collect()
    }

    /// A source that the module does not reflect. Notes and the like do not count.
    pub fn newer_source(&self) -> Option<PathBuf> {
        let was_used = |file: &Path| self.receipt.as_ref().is_some_and(|receipt| receipt.used.contains(file));
        let is_code = |file: &Path| match self.module.source.build {
            Some(_) => !paths::has_extension(file, &["json", "jsonl", "md"]),
            None => Self::is_code(file),
        };
        self.changes().into_iter().find(|file| was_used(file) || is_code(file))
    }

    pub(super) fn need_a_build(&self) -> bool {
        let is_void = |receipt: &Receipt| receipt.is_unsettled || receipt.settings != settings(&self.module);
        !self.module.path.exists() || self.current_receipt().is_some_and(is_void) || !self.changes().is_empty()
    }

    /// The `--entry` of the last build.
    pub(super) fn entry(&self) -> Option<String> {
        self.receipt.as_ref()?.entry.clone().filter(|_| self.module.source.entry.is_none())
    }

    /// At worst, with no receipt, the module's own time is used.
    pub(super) fn note_build(&self, began: SystemTime, entry: Option<String>, dir: PathBuf, used: BTreeSet<PathBuf>) {
        let stamps = Stamps::of(self.files_of(Some(&dir), used.iter()));
        let is_unsettled = stamps.changed_within(began..=SystemTime::now()).any(|file| !Self::is_lock_file(file));
        let (settings, module) = (settings(&self.module), Stamp::of(&self.module.path));
        self.keep(&Receipt { settings, entry, dir, module, used, stamps, is_unsettled });
    }

    /// The fix may be in a file that no build has used before.
    pub(super) fn note_failure(mut self, used: BTreeSet<PathBuf>) {
        let mut receipt =
            self.receipt.take().unwrap_or_else(|| Receipt { dir: self.dir.clone(), ..Receipt::default() });
        receipt.used.extend(used);
        self.keep(&Receipt { is_unsettled: true, ..receipt });
    }

    fn keep(&self, receipt: &Receipt) {
        let folder = self.receipt_path.parent().unwrap_or(&self.receipt_path);
        if let (Ok(receipt), Ok(())) =
            (serde_json::to_vec(receipt), folder.ancestors().take(2).try_for_each(create_private))
        {
            if !self.receipt_path.exists() {
                keep_newest(folder, MAX_RECEIPTS);
            }
            let _ = fs::write(&self.receipt_path, receipt);
        }
    }

    pub(super) fn was_built_here(&self) -> bool {
        self.current_receipt().is_some()
    }

    /// By its name, it is source in a language that `build` knows.
    pub fn is_code(file: &Path) -> bool {
        paths::has_extension(file, &CODE_EXTENSIONS)
            || paths::has_extension(file, &JS_EXTENSIONS)
            || PROJECT_FILES.contains(&paths::name(file))
    }

    pub fn is_lock_file(file: &Path) -> bool {
        LOCK_FILES.contains(&paths::name(file))
    }

    fn changes(&self) -> Vec<PathBuf> {
        let now = Stamps::of(self.files());
        match (self.current_receipt(), Stamp::of(&self.module.path)) {
            (Some(receipt), _) => now.differing_from(&receipt.stamps),
            (None, Some(module)) => now.newer_than(&module).map(Path::to_owned).collect(),
            (None, None) => Vec::new(),
        }
    }

    /// Another program may have written the module since.
    fn current_receipt(&self) -> Option<&Receipt> {
        self.receipt.as_ref().filter(|receipt| receipt.module == Stamp::of(&self.module.path))
    }
}

fn settings(module: &ModuleConfig) -> String {
    let settings = (env!("EXECUTA_WASM_BUILD"), &module.source, &module.args, &module.env, module.threads);
    format!("{:x}", Sha256::digest(format!("{settings:?}")))
}
