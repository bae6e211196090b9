//! The ways in which programs list a folder.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::{fs, io};

use serde_json::{Value, json};

/// The start of wasi-libc's `dirent`.
#[repr(C)]
struct Entry {
    inode: u64,
    kind: u8,
    name: [c_char; 0],
}

unsafe extern "C" {
    fn opendir(path: *const c_char) -> *mut c_void;
    fn readdir(folder: *mut c_void) -> *const Entry;
    fn telldir(folder: *mut c_void) -> c_long;
    fn seekdir(folder: *mut c_void, place: c_long);
    fn rewinddir(folder: *mut c_void);
    fn closedir(folder: *mut c_void) -> c_int;
}

/// As C lists. It is never null.
struct Folder(*mut c_void);

pub fn step(name: &str, text: &dyn Fn(usize) -> String, number: &dyn Fn(usize) -> u64) -> io::Result<Value> {
    let path = text(1);
    Ok(match name {
        "list_count" => fs::read_dir(path)?.try_fold(0, |count, entry| entry.map(|_| count + 1))?.into(),
        "list_removing" => {
            fs::read_dir(path)?.try_fold(0, |count, entry| fs::remove_file(entry?.path()).map(|()| count + 1))?.into()
        }
        "list_together" => {
            let pairs = fs::read_dir(path)?.zip(fs::read_dir(text(2))?);
            let name = |entry: io::Result<fs::DirEntry>| entry.map(|entry| entry.file_name().into_string().unwrap());
            pairs.map(|(first, second)| Ok(json!([name(first)?, name(second)?]))).collect::<io::Result<_>>()?
        }
        "list_kinds" => {
            let describe = |entry: fs::DirEntry| {
                let kind = entry.file_type()?;
                let kinds = json!([kind.is_file(), kind.is_dir(), kind.is_symlink()]);
                Ok((entry.file_name().into_string().unwrap(), kinds))
            };
            fs::read_dir(path)?.map(|entry| describe(entry?)).collect::<io::Result<_>>()?
        }
        // Gives all entries, those from the given place on after `seekdir`, and all after making a file and `rewinddir`.
        "list_again" => {
            let folder = Folder::open(&path)?;
            let mut all = Vec::from_iter(folder.names().take(number(2) as usize));
            let place = folder.tell();
            all.extend(folder.names());
            folder.seek(Some(place));
            let tail = Vec::from_iter(folder.names());
            fs::write(format!("{path}/new"), "")?;
            folder.seek(None);
            json!([all, tail, Vec::from_iter(folder.names())])
        }
        "list_and_leak" => {
            for _ in 0..number(2) {
                let mut entries = fs::read_dir(&path)?;
                entries.next().transpose()?;
                std::mem::forget(entries);
            }
            Value::Null
        }
        _ => panic!("no step is called {name}"),
    })
}

impl Folder {
    fn open(path: &str) -> io::Result<Self> {
        let path = CString::new(path)?;
        // SAFETY: it is a C string that outlives the call.
        let folder = unsafe { opendir(path.as_ptr()) };
        if folder.is_null() { Err(io::Error::last_os_error()) } else { Ok(Self(folder)) }
    }

    fn names(&self) -> impl Iterator<Item = String> {
        std::iter::from_fn(|| {
            // SAFETY: the folder is open. An entry ends in a C string, which is copied before the next call.
            let name = unsafe {
                let entry = Some(readdir(self.0)).filter(|entry| !entry.is_null())?;
                CStr::from_ptr((&raw const (*entry).name).cast())
            };
            Some(name.to_string_lossy().into_owned())
        })
    }

    fn tell(&self) -> c_long {
        // SAFETY: the folder is open.
        unsafe { telldir(self.0) }
    }

    fn seek(&self, place: Option<c_long>) {
        // SAFETY: the folder is open.
        unsafe { place.map_or_else(|| rewinddir(self.0), |place| seekdir(self.0, place)) }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // SAFETY: the folder is open, and is not used again.
        unsafe { closedir(self.0) };
    }
}
