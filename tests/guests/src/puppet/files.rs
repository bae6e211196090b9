//! The steps that involve files.

use std::ffi::{CString, c_char, c_int};
use std::fs::{self, File};
use std::io::{self, Write};

use serde_json::Value;

unsafe extern "C" {
    /// The standard library's own is unstable on WASI.
    fn symlink(target: *const c_char, link: *const c_char) -> c_int;
}

pub fn step(name: &str, text: &dyn Fn(usize) -> String, number: &dyn Fn(usize) -> u64) -> io::Result<Value> {
    let path = text(1);
    let append = || File::options().create(true).append(true).open(&path);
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
        "set_length" => File::options().create(true).write(true).truncate(false).open(path)?.set_len(number(2))?,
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
