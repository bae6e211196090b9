//! An instance's open files, from its first folders to its end.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use wasmtime_wasi::filesystem::{Descriptor, Dir, File, WasiFilesystemCtxView};
use wasmtime_wasi::p2::bindings::filesystem::preopens::Host as _;
use wasmtime_wasi::{FsPerms, OpenMode};

use super::handles::{Area, Handles, Root, file_of};
use crate::config::ModuleConfig;
use crate::lock;
use crate::log::InstanceLog;
use crate::sandbox::blocking::{Abandoned, Jobs};
use crate::sandbox::disk::Quota;
use crate::sandbox::guest_paths::{HOME, OUTSIDE, OUTSIDE_FOR_NODE, TMP};

/// How long an instance's end waits for its files to close, and so for their locks to be free.
const CLOSING_LIMIT: Duration = Duration::from_millis(200);

pub struct Files {
    pub jobs: Jobs,
    pub(super) config: Arc<ModuleConfig>,
    pub(super) log: Arc<InstanceLog>,
    pub(super) quota: Quota,
    handles: Mutex<Handles>,
}

impl Files {
    pub fn new(config: Arc<ModuleConfig>, log: Arc<InstanceLog>, quota: Quota) -> Arc<Self> {
        Arc::new(Self { jobs: Jobs::new(), config, log, quota, handles: Mutex::default() })
    }

    /// Gives the folders that the guest starts with, in its order.
    pub fn add_roots(&self, mut view: WasiFilesystemCtxView<'_>) -> wasmtime::Result<Vec<Descriptor>> {
        let roots = view.get_directories()?;
        let add = |(root, path): (_, String)| {
            let root: Descriptor = view.table.delete(root)?;
            let area = match &root {
                _ if self.config.mounts.iter().any(|mount| mount.guest == path) => Area::Mount,
                _ if path == TMP => Area::Tmp,
                _ if [OUTSIDE, OUTSIDE_FOR_NODE].contains(&&*path) => Area::Outside,
                Descriptor::Dir(Dir { perms: FsPerms::ReadOnly, .. }) => Area::Shipped,
                _ => Area::Kept,
            };
            lock(&self.handles).add(&root, Root { area, path: path.into() });
            Ok(root)
        };
        roots.into_iter().map(add).collect()
    }

    pub fn add(&self, base: &Dir, opened: &Descriptor) {
        let root = self.root(&base.dir);
        lock(&self.handles).add(opened, root);
    }

    pub fn knows(&self, descriptor: &Descriptor) -> bool {
        lock(&self.handles).root(file_of(descriptor)).is_some()
    }

    pub fn counts_against_disk(&self, file: &File) -> bool {
        file.open_mode.contains(OpenMode::WRITE) && self.area(&file.file).counts_against_disk()
    }

    /// Due after the guest has closed a descriptor.
    pub async fn close_unused(&self) {
        let unused = lock(&self.handles).take_unused();
        if !unused.is_empty() {
            self.jobs.run(move || drop(unused)).await;
        }
    }

    /// Due once the guest is gone. What is still at work then counts against its module.
    pub async fn close(&self, abandoned: &Abandoned) {
        let mounted = lock(&self.handles).take_mounted();
        if !mounted.is_empty() {
            drop(tokio::time::timeout(CLOSING_LIMIT, self.jobs.run(move || drop(mounted))).await);
        }
        let files = lock(&self.handles).in_areas(|_| true).into_iter().map(|file| file as _);
        abandoned.add(files.chain([self.jobs.witness()]));
    }

    pub(super) fn counted(&self) -> Vec<Weak<std::fs::File>> {
        lock(&self.handles).in_areas(Area::counts_against_disk)
    }

    pub(super) fn area(&self, file: &Arc<std::fs::File>) -> Area {
        lock(&self.handles).root(file).map_or(Area::Kept, |root| root.area)
    }

    pub(super) fn root(&self, file: &Arc<std::fs::File>) -> Root {
        lock(&self.handles).root(file).cloned().unwrap_or_else(|| Root { area: Area::Kept, path: HOME.into() })
    }
}
