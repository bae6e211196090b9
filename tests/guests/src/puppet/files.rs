//! The steps that involve files.

use std::ffi::{CString, c_char, c_int};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;

use serde_json::Value;

unsafe extern "C" {
    /// The standard library's own is unstable on WASI.
    fn symlink(target: *const c_char, link: *const c_char) -> c_int;
    fn pwrite(file: c_int, bytes: *const u8, count: usize, offset: i64) -> isize;
    fn poll(files: *mut Polled, count: usize, timeout_millis: c_int) -> c_int;
}

/// C's `pollfd`.
#[repr(C)]
struct Polled {
    file: c_int,
    wanted: i16,
    ready: i16,
}

const READABLE: i16 = 1;

/// Says whether the file became ready in time.
#[cfg(target_env = "p1")]
pub fn wait_for(file: &File, is_to_write: bool, timeout_millis: c_int) -> bool {
    const WRITABLE: i16 = 2;
    let mut polled = Polled { file: file.as_raw_fd(), wanted: if is_to_write { WRITABLE } else { READABLE }, ready: 0 };
    // SAFETY: that is one entry.
    unsafe { poll(&mut polled, 1, timeout_millis) > 0 }
}

pub fn step(name: &str, text: &dyn Fn(usize) -> String, number: &dyn Fn(usize) -> u64) -> io::Result<Value> {
    let path = text(1);
    let append = || File::options().create(true).append(true).open(&path);
    let open = || File::options().create(true).write(true).truncate(false).open(&path);
    match name {
        "read_file" => return Ok(fs::read_to_string(path)?.into()),
        "list" => {
            return fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect();
        }
        "require" => assert!(fs::exists(&path)?, "{path} is missing"),
        "write_file" => fs::write(path, text(2))?,
        "create_or_panic" => drop(File::create_new(path).unwrap()),
        "create_new" => drop(File::create_new(path)?),
        "append" => append()?.write_all(text(2).repeat(number(3) as usize).as_bytes())?,
        "set_length" => open()?.set_len(number(2))?,
        "write_at" => {
            let mut file = open()?;
            file.seek(SeekFrom::Start(number(2)))?;
            file.write_all(&vec![1; number(3) as usize])?;
        }
        "pwrite" => {
            let (file, bytes) = (open()?, vec![1; number(3) as usize]);
            // SAFETY: the file is open, and the buffer has that many bytes.
            return Ok(unsafe { pwrite(file.as_raw_fd(), bytes.as_ptr(), bytes.len(), number(2) as i64) }.into());
        }
        "write_moved" => {
            let mut file = open()?;
            fs::rename(&path, text(2))?;
            file.write_all(&vec![1; number(3) as usize])?;
        }
        "leak_unlinked" => {
            let mut file = open()?;
            file.write_all(&vec![1; number(2) as usize])?;
            std::mem::forget(file);
            fs::remove_file(&path)?;
        }
        // Waits for the file and for stdin, and gives which of them can be read.
        "poll_file" => {
            let file = File::open(&path)?;
            let mut polled = [0, file.as_raw_fd()].map(|file| Polled { file, wanted: READABLE, ready: 0 });
            // SAFETY: the array has that many entries.
            unsafe { poll(polled.as_mut_ptr(), polled.len(), -1) };
            return Ok(polled.iter().map(|polled| polled.ready & READABLE != 0).collect());
        }
        "truncate" => drop(File::options().write(true).truncate(true).open(path)?),
        "remove" => fs::remove_file(path)?,
        "make_folder" => fs::create_dir_all(path)?,
        "rename" => fs::rename(path, text(2))?,
        "hard_link" => fs::hard_link(path, text(2))?,
        "leak_handle" => std::mem::forget(append()?),
        "symlink" => {
            let (target, link) = (CString::new(path)?, CString::new(text(2))?);
            // SAFETY: both are C strings that outlive the call.
            if unsafe { symlink(target.as_ptr(), link.as_ptr()) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        "fill_unlinked" => {
            let mut file = append()?;
            fs::remove_file(&path)?;
            loop {
                file.write_all(&[1; 1 << 16])?;
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
        }
        // Wraps a folder in another again and again, so that no path is ever long.
        "nest" => {
            fs::create_dir(&path)?;
            for _ in 0..number(2) {
                fs::create_dir(format!("{path}-outer"))?;
                fs::rename(&path, format!("{path}-outer/inner"))?;
                fs::rename(format!("{path}-outer"), &path)?;
            }
        }
        _ => panic!("no step is called {name}"),
    }
    Ok(Value::Null)
}
