//! The folder behind `/app`: a module's own files, and what its program writes among them.
//!
//! A new version replaces and removes only files that are as the host left them. The guest may have
//! made links anywhere in the folder, so everything goes through a handle that they cannot lead out of.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use cap_std::fs::{Dir, OpenOptions};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::disk;
use super::trees::Unpacked;
use crate::artifact::replace_file;
use crate::protocol::RelativePath;

const INCOMING: &str = ".executa-wasm-incoming";

pub struct App {
    pub project: Option<RelativePath>,
    /// What the module's own files take of the disk, which is not the guest's doing.
    pub disk_bytes: u64,
    tree: Unpacked,
    is_installed: AtomicBool,
}

/// `app.json`, beside the folder and out of the guest's reach. A stored format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Ledger {
    /// The digest of the tree that is installed. Empty while an installation is under way.
    tree: String,
    project: String,
    /// The digests that each file may have if the program has not changed it.
    shipped: BTreeMap<String, BTreeSet<String>>,
}

impl App {
    pub fn new(tree: Unpacked, entries: &[(RelativePath, u64)], project: Option<RelativePath>) -> Self {
        Self { project, disk_bytes: disk::size_at_most(entries), tree, is_installed: false.into() }
    }

    pub fn is_installed(&self) -> bool {
        self.is_installed.load(Relaxed)
    }

    /// For when the lasting folder has had to be made again.
    pub fn forget_installation(&self) {
        self.is_installed.store(false, Relaxed);
    }

    /// Fills a new folder that will not last.
    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        self.mend_source()?;
        let folder = open(folder)?;
        self.tree.paths().try_for_each(|path| self.place(path, &folder))
    }

    /// Brings the lasting folder up to this version. Cut short at any step, it is finished by the next call.
    pub fn install(&self, folder: &Path) -> io::Result<()> {
        let lock = File::create(folder.with_extension("lock"))?;
        lock.lock()?;
        let (ledger_path, app) = (folder.with_extension("json"), open(folder)?);
        // With no ledger every file counts as the program's, and so none is lost.
        let stored = fs::read(&ledger_path).ok().and_then(|text| serde_json::from_slice(&text).ok());
        let mut ledger: Ledger = stored.unwrap_or_else(|| Ledger { project: self.project_text(), ..Ledger::default() });
        if ledger.tree != self.tree.digest || ledger.project != self.project_text() || app.entries()?.next().is_none() {
            let save = |ledger: &Ledger| replace_file(&ledger_path, &serde_json::to_vec(ledger)?);
            ledger.tree.clear();
            self.follow_project(&app, &folder.with_extension("moving"), &mut ledger, save)?;
            self.update(&app, &mut ledger, save)?;
        }
        self.is_installed.store(true, Relaxed);
        Ok(())
    }

    fn mend_source(&self) -> io::Result<()> {
        self.tree.ensure_folder().and_then(|()| self.tree.mend())
    }

    fn update(&self, app: &Dir, ledger: &mut Ledger, save: impl Fn(&Ledger) -> io::Result<()>) -> io::Result<()> {
        self.mend_source()?;
        let source = open(&self.tree.folder)?;
        let mut wanted = BTreeMap::new();
        for path in self.tree.paths() {
            let digest = digest(&source, path).ok_or(io::ErrorKind::NotFound)?;
            ledger.shipped.entry(path.to_string()).or_default().insert(digest.clone());
            wanted.insert(path, digest);
        }
        save(ledger)?;
        ledger.remove_unchanged(app, |path| !wanted.contains_key(path));
        for (path, digest_wanted) in &wanted {
            let found = digest(app, path);
            let is_ours = match &found {
                Some(found) => ledger.shipped[path.as_str()].contains(found),
                None => app.symlink_metadata(path).is_err(),
            };
            if is_ours && found.as_ref() != Some(digest_wanted) {
                match self.place(path, app) {
                    // The program has put something of its own where a folder would go.
                    Err(_) if path.parent().is_some_and(|parent| !app.is_dir(&parent) && is_taken(app, parent)) => {}
                    outcome => outcome?,
                }
            }
        }
        ledger.shipped = wanted.into_iter().map(|(path, digest)| (path.to_string(), [digest].into())).collect();
        ledger.tree.clone_from(&self.tree.digest);
        save(ledger)
    }

    /// A new local dependency moves the project within `/app`. What its program wrote moves along.
    fn follow_project(
        &self,
        app: &Dir,
        holding: &Path,
        ledger: &mut Ledger,
        save: impl Fn(&Ledger) -> io::Result<()>,
    ) -> io::Result<()> {
        let within = |project: &str| Path::new(".").join(project);
        if ledger.project != self.project_text() {
            save(ledger)?;
            ledger.remove_unchanged(app, |_| true);
            if let Ok(old) = app.open_dir(within(&ledger.project)) {
                fs::create_dir_all(holding)?;
                move_entries(&old, &open(holding)?)?;
            }
            ledger.project = self.project_text();
            save(ledger)?;
        }
        if let Ok(held) = open(holding) {
            app.create_dir_all(within(&ledger.project))?;
            move_entries(&held, &app.open_dir(within(&ledger.project))?)?;
            drop(held);
            if fs::remove_dir(holding).is_err() {
                tracing::warn!("some files that the program wrote have no place in /app now: {}", holding.display());
            }
        }
        Ok(())
    }

    /// An instance of the last version may be reading the file, so it is replaced, never rewritten.
    fn place(&self, path: &RelativePath, app: &Dir) -> io::Result<()> {
        path.parent().map_or(Ok(()), |parent| app.create_dir_all(parent))?;
        let _ = app.remove_file(INCOMING);
        let mut incoming = app.open_with(INCOMING, OpenOptions::new().write(true).create_new(true))?.into_std();
        io::copy(&mut File::open(self.tree.folder.join(path))?, &mut incoming)?;
        drop(incoming);
        app.rename(INCOMING, app, path)
    }

    fn project_text(&self) -> String {
        self.project.as_ref().map(RelativePath::to_string).unwrap_or_default()
    }
}

impl Ledger {
    /// Folders that this leaves empty go too.
    fn remove_unchanged(&self, app: &Dir, is_unwanted: impl Fn(&RelativePath) -> bool) {
        for (path, digests) in &self.shipped {
            if let Ok(path) = RelativePath::new(path)
                && is_unwanted(&path)
                && digest(app, &path).is_some_and(|found| digests.contains(&found))
                && app.remove_file(&path).is_ok()
            {
                let _ = folders_of(path.parent()).try_for_each(|folder| app.remove_dir(folder));
            }
        }
    }
}

fn open(folder: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(folder, cap_std::ambient_authority())
}

/// The folder, and each above it.
fn folders_of(folder: Option<RelativePath>) -> impl Iterator<Item = RelativePath> {
    std::iter::successors(folder, RelativePath::parent)
}

fn is_taken(app: &Dir, folder: RelativePath) -> bool {
    folders_of(Some(folder)).any(|step| app.symlink_metadata(step).is_ok_and(|found| !found.is_dir()))
}

/// Of a regular file.
fn digest(folder: &Dir, path: &RelativePath) -> Option<String> {
    folder.symlink_metadata(path).ok().filter(|found| found.is_file())?;
    let mut hasher = Sha256::new();
    io::copy(&mut folder.open(path).ok()?, &mut hasher).ok()?;
    Some(format!("{:x}", hasher.finalize()))
}

/// Leaves an entry whose name is taken.
fn move_entries(from: &Dir, to: &Dir) -> io::Result<()> {
    let names = from.entries()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.iter().filter(|name| to.symlink_metadata(name).is_err()).try_for_each(|name| from.rename(name, to, name))
}
