//! Where each of a guest's open files and folders lies. A descriptor, its copies and its streams share one `Arc`.

use std::collections::HashMap;
use std::fs::File;
use std::mem;
use std::sync::{Arc, Weak};

use wasmtime_wasi::filesystem::Descriptor;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Tmp,
    /// `/home` and `/app`.
    Kept,
    /// The module's read-only trees, which only the host fills.
    Shipped,
    Mount,
    /// Stands for every path in no other area, so that the host hears of it. It holds nothing.
    Outside,
}

/// One of the folders that the guest starts with.
#[derive(Clone)]
pub struct Root {
    pub area: Area,
    /// As the guest has it.
    pub path: Arc<str>,
}

#[derive(Default)]
pub struct Handles {
    /// By address, which the `Weak` keeps from being used again.
    known: HashMap<usize, (Weak<File>, Root)>,
    /// Closing a file on a network mount can hang, so the last reference is never the guest's.
    mounted: Vec<Arc<File>>,
}

impl Area {
    pub fn counts_against_disk(self) -> bool {
        matches!(self, Self::Tmp | Self::Kept)
    }
}

impl Handles {
    pub fn add(&mut self, descriptor: &Descriptor, root: Root) {
        let (file, area) = (file_of(descriptor), root.area);
        self.known.retain(|_, (file, _)| file.strong_count() > 0);
        self.known.insert(Arc::as_ptr(file).addr(), (Arc::downgrade(file), root));
        if area == Area::Mount && matches!(descriptor, Descriptor::File(_)) {
            self.mounted.push(file.clone());
        }
    }

    pub fn root(&self, file: &Arc<File>) -> Option<&Root> {
        self.known.get(&Arc::as_ptr(file).addr()).map(|(_, root)| root)
    }

    pub fn in_areas(&self, is_wanted: impl Fn(Area) -> bool) -> Vec<Weak<File>> {
        self.known.values().filter(|(_, root)| is_wanted(root.area)).map(|(file, _)| file.clone()).collect()
    }

    /// The files in mounts that the guest has let go of.
    pub fn take_unused(&mut self) -> Vec<File> {
        let mut unused = Vec::new();
        for file in mem::take(&mut self.mounted) {
            match Arc::try_unwrap(file) {
                Ok(file) => unused.push(file),
                Err(file) => self.mounted.push(file),
            }
        }
        unused
    }

    pub fn take_mounted(&mut self) -> Vec<Arc<File>> {
        mem::take(&mut self.mounted)
    }
}

pub fn file_of(descriptor: &Descriptor) -> &Arc<File> {
    match descriptor {
        Descriptor::File(file) => &file.file,
        Descriptor::Dir(folder) => &folder.dir,
    }
}
