//! The folders behind guests' `/tmp`, and their removal, also after a killed host.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use crate::config::{create_private, private_builder};
use crate::lock;

const LOCK_EXTENSION: &str = "lock";
/// Deeper folders are moved up before removal, which bounds recursion and open handles.
const MAX_REMOVAL_DEPTH: usize = 16;

const MAX_SPARE_FOLDERS: usize = 8;

/// One host's temporary folders. A lock file beside them says that the host is alive.
pub struct Scratch {
    root: PathBuf,
    claim: Mutex<Option<(PathBuf, File)>>,
    next: AtomicU64,
    /// Empty folders to hand out again: making and removing one costs more than a call.
    spare: Mutex<Vec<PathBuf>>,
    /// Two removals of one tree would trip over each other.
    removing: Mutex<()>,
    /// Taken before a thread is, so that folders waiting behind a large one hold no thread each.
    remover: tokio::sync::Mutex<()>,
}

/// An empty folder, removed when this is dropped.
pub struct TempFolder {
    pub path: PathBuf,
    is_reusable: AtomicBool,
    scratch: Arc<Scratch>,
}

impl Scratch {
    /// Creates nothing until a folder is needed.
    pub fn new(root: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            root,
            claim: Mutex::default(),
            next: AtomicU64::default(),
            spare: Mutex::default(),
            removing: Mutex::default(),
            remover: tokio::sync::Mutex::default(),
        })
    }

    pub fn folder(self: &Arc<Self>) -> io::Result<TempFolder> {
        // A cleaner may have taken it.
        let spare = lock(&self.spare).pop().filter(|path| path.is_dir());
        let path = spare.map_or_else(|| self.create_folder(), Ok)?;
        Ok(TempFolder { path, is_reusable: false.into(), scratch: self.clone() })
    }

    fn create_folder(&self) -> io::Result<PathBuf> {
        let mut claim = lock(&self.claim);
        // Without its lock file, no sweep would ever remove this host's folders.
        if let Some((run, held)) = claim.as_mut().filter(|(run, _)| !run.with_extension(LOCK_EXTENSION).exists()) {
            create_private(&self.root)?;
            *held = File::create(run.with_extension(LOCK_EXTENSION))?;
            held.lock()?;
        }
        let (run, _) = match &mut *claim {
            Some(claim) => claim,
            empty => empty.insert(self.claim_run()?),
        };
        let path = run.join(self.next.fetch_add(1, Relaxed).to_string());
        private_builder().create(&path).map(|()| path)
    }

    /// Removes what dead hosts left behind.
    pub fn sweep(&self) {
        for entry in fs::read_dir(&self.root).into_iter().flatten().flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension == LOCK_EXTENSION)
                && let Ok(file) = File::options().write(true).open(&path)
                && file.try_lock().is_ok()
            {
                remove_run(&path.with_extension(""));
            }
        }
    }

    /// Removes this host's folders now, whoever still holds one.
    pub fn clear(&self) {
        let claim = lock(&self.claim).take();
        if let Some((run, _claim)) = claim {
            let _turn = lock(&self.removing);
            remove_run(&run);
        }
    }

    async fn remove(self: Arc<Self>, path: PathBuf) {
        let _remover = self.remover.lock().await;
        let scratch = self.clone();
        let removal = tokio::task::spawn_blocking(move || {
            let _turn = lock(&scratch.removing);
            remove_tree(&path)
        });
        drop(removal.await);
    }

    fn claim_run(&self) -> io::Result<(PathBuf, File)> {
        create_private(&self.root)?;
        loop {
            let suffix = format!(".{LOCK_EXTENSION}");
            let (file, path) = tempfile::Builder::new().prefix("").suffix(&suffix).tempfile_in(&self.root)?.keep()?;
            file.lock()?;
            // Another host's sweep may have got to it before the lock.
            if path.exists() {
                return Ok((path.with_extension(""), file));
            }
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.clear();
    }
}

impl TempFolder {
    /// Only for a guest that ended by itself: a stopped one's last file operation may still be under way.
    pub fn allow_reuse(&self) {
        self.is_reusable.store(true, Relaxed);
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let is_empty = || fs::read_dir(&self.path).is_ok_and(|mut entries| entries.next().is_none());
        match &mut *lock(&self.scratch.spare) {
            spare if self.is_reusable.load(Relaxed) && spare.len() < MAX_SPARE_FOLDERS && is_empty() => {
                return spare.push(self.path.clone());
            }
            _ if fs::remove_dir(&self.path).is_ok() => return,
            _ => {}
        }
        // It may be large. What is not removed here goes with the host's whole folder.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(self.scratch.clone().remove(self.path.clone()));
        }
    }
}

/// The lock file goes last, so that a removal that is cut short is finished by a sweep.
fn remove_run(run: &Path) {
    if remove_tree(run).is_ok() || !run.exists() {
        let _ = fs::remove_file(run.with_extension(LOCK_EXTENSION));
    }
}

/// The library's version recurses once for each level, and a guest picks the depth.
fn remove_tree(path: &Path) -> io::Result<()> {
    let root = cap_std::fs::Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
    let mut moved = 0;
    while root.entries()?.next().is_some() {
        empty_folder(&root, &root, 0, &mut moved)?;
    }
    drop(root);
    fs::remove_dir(path)
}

fn empty_folder(root: &cap_std::fs::Dir, folder: &cap_std::fs::Dir, depth: usize, moved: &mut u64) -> io::Result<()> {
    for entry in folder.entries()? {
        let entry = entry?;
        if !entry.file_type()?.is_dir() {
            // On Windows a link to a folder is removed as a folder.
            entry.remove_file().or_else(|_| entry.remove_dir())?;
        } else if depth < MAX_REMOVAL_DEPTH {
            empty_folder(root, &entry.open_dir()?, depth + 1, moved)?;
            entry.remove_dir()?;
        } else {
            while root.symlink_metadata(format!("moved-{moved}")).is_ok() {
                *moved += 1;
            }
            folder.rename(entry.file_name(), root, format!("moved-{moved}"))?;
        }
    }
    Ok(())
}
