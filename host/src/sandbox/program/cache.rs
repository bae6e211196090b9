//! Compiled code on disk. It is native code, so only a private folder is used, and
//! an entry is checked before it is mapped. Any trouble here costs a compile, no more.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use wasmtime::Engine;

use super::code_file::{Checksum, CodeFile, SUFFIX};
use crate::artifact::Note;
use crate::config::create_private;
use crate::sandbox::engine::COMPILER_VERSION;

const MAX_CACHE_BYTES: u64 = 2 << 30;
/// An entry's time is its last use, give or take this, so that a hit seldom writes.
const TOUCH_AFTER: Duration = Duration::from_secs(3600);

/// The place of one [`CodeFile`].
pub struct Entry {
    folder: PathBuf,
    name: String,
}

impl Entry {
    /// `added` is whatever the host compiles in with the module's code.
    pub fn new(folder: &Path, engine: &Engine, code_digest: &str, added: impl Hash) -> Self {
        Self::by_compiler(COMPILER_VERSION, folder, engine, code_digest, added)
    }

    /// Wasmtime's hash has only its major version, so code would outlive a fix of the compiler that made it.
    fn by_compiler(version: &str, folder: &Path, engine: &Engine, code_digest: &str, added: impl Hash) -> Self {
        let mut compatibility = DefaultHasher::new();
        (version, engine.precompile_compatibility_hash(), added).hash(&mut compatibility);
        Self { folder: folder.into(), name: format!("{code_digest}-{:016x}{SUFFIX}", compatibility.finish()) }
    }

    pub fn for_copy(folder: &Path, of: &CodeFile) -> Self {
        Self { folder: folder.into(), name: of.name_of_copy() }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// The entry's path, if it holds what [`Self::store`] put there.
    pub fn find(&self) -> Option<PathBuf> {
        create_private(&self.folder).ok()?;
        let path = self.path();
        self.is_intact(&path).ok()?.then_some(path)
    }

    /// What [`Self::store`] was given.
    pub fn read(&self) -> Option<Vec<u8>> {
        CodeFile::new(File::open(self.find()?).ok()?, &self.name).and_then(|file| file.code()).ok()
    }

    pub fn store(&self, code: &[u8]) -> io::Result<PathBuf> {
        self.write(|file| file.write_all(code).map(|()| Checksum::of(code)))
    }

    /// Stores the code of `source`, if that is intact.
    pub fn store_copy(&self, source: &CodeFile) -> io::Result<PathBuf> {
        self.write(|file| source.copy_code(file))
    }

    /// `write_code` gives the checksum of what it wrote.
    fn write(&self, write_code: impl FnOnce(&mut File) -> io::Result<Checksum>) -> io::Result<PathBuf> {
        create_private(&self.folder)?;
        // Another host may have the old entry mapped, so it is replaced, never rewritten.
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        let code = write_code(file.as_file_mut())?;
        file.write_all(&code.ending(&self.name))?;
        let path = self.path();
        file.persist(&path)?;
        evict(&self.folder, MAX_CACHE_BYTES)?;
        Ok(path)
    }

    fn is_intact(&self, path: &Path) -> io::Result<bool> {
        let metadata = fs::symlink_metadata(path)?;
        if !metadata.is_file() {
            return Ok(false);
        }
        let file = File::open(path)?;
        if metadata.modified()?.elapsed().is_ok_and(|age| age > TOUCH_AFTER) {
            // This also outdates the note. At worst the entry is evicted early.
            let _ = file.set_modified(SystemTime::now());
        }
        let note = Note::about(&file.metadata()?, &self.folder);
        if note.as_ref().and_then(Note::read).is_some_and(|checked| checked == self.name) {
            return Ok(true);
        }
        let is_intact = CodeFile::new(file.try_clone()?, &self.name)?.copy_code(&mut io::sink()).is_ok();
        if let Some(note) = note.filter(|_| is_intact) {
            let name = self.name.clone();
            // Without the sync, a power cut could keep the note and lose the code. No call should wait for the disk.
            let write = move || file.sync_all().map(|()| note.write(&name));
            let _ = thread::Builder::new().name("note".into()).spawn(write);
        }
        Ok(is_intact)
    }
}

/// Removes the entries used longest ago, and what killed hosts left half written.
fn evict(folder: &Path, limit: u64) -> io::Result<()> {
    let ours = fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX));
    let mut entries: Vec<_> = ours
        .filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        })
        .collect();
    entries.sort();
    let mut total = 0;
    for (_, size, path) in entries.iter().rev() {
        total += size;
        if total > limit {
            // Another host may be evicting too, or have it open.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_note_holds_only_for_the_entry_as_it_was_checked() {
        let cache = tempfile::tempdir().unwrap();
        let entry = Entry { folder: cache.path().join("cache"), name: "a.cwasm".into() };
        let path = entry.store(&vec![7; 2 << 20]).unwrap();
        let note = || Note::about(&fs::metadata(&path).unwrap(), &entry.folder);
        let wait_until = |is_done: &dyn Fn() -> bool| {
            let began = std::time::Instant::now();
            while !is_done() {
                assert!(began.elapsed() < Duration::from_secs(180));
                thread::sleep(Duration::from_millis(50));
            }
        };
        wait_until(&|| note().is_some());
        assert!(entry.find().is_some());
        wait_until(&|| note().unwrap().read().is_some());

        let (mut file, modified) =
            (File::options().write(true).open(&path).unwrap(), path.metadata().unwrap().modified());
        file.write_all(&[8]).unwrap();
        file.set_modified(modified.unwrap()).unwrap();
        assert_eq!(entry.find(), None);
        wait_until(&|| note().is_some());
        assert_eq!((entry.find(), note().unwrap().read()), (None, None));
    }

    #[test]
    fn code_does_not_outlive_its_compiler() {
        let (cache, engine) = (tempfile::tempdir().unwrap(), Engine::default());
        let folder = cache.path().join("cache");
        Entry::new(&folder, &engine, "digest", ()).store(b"code").unwrap();
        let read = |version| Entry::by_compiler(version, &folder, &engine, "digest", ()).read();
        assert_eq!([COMPILER_VERSION, "a patch release"].map(read), [Some(b"code".to_vec()), None]);
    }

    #[test]
    fn eviction_takes_the_oldest_entries_and_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        for (age, name) in [(4, "notes.txt"), (3, "old.cwasm"), (2, "middle.cwasm"), (1, "new.cwasm")] {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        evict(folder.path(), 25).unwrap();
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, ["middle.cwasm", "new.cwasm", "notes.txt"]);
    }
}
