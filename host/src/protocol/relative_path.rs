//! The one type for a path that a guest, a module or an archive chose.

use std::borrow::Borrow;
use std::fmt;
use std::path::Path;

/// `\` separates folders, `:` starts a drive or a stream, and the rest are wildcards or reserved.
const WINDOWS_RESERVED_CHARACTERS: &str = r#"\:*?"<>|"#;
const WINDOWS_DEVICES: &[&str] = &["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"];
/// Devices when one of `WINDOWS_PORT_NUMBERS` follows.
const WINDOWS_PORTS: &[&str] = &["COM", "LPT"];
const WINDOWS_PORT_NUMBERS: &str = "0123456789¹²³";

/// A non-empty `/`-separated path whose text stays inside its folder, kept without `.` and doubled slashes.
///
/// A link on disk can still lead out, so open it through a `cap_std::fs::Dir` where others can make links.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelativePath(String);

/// Reads as a clause after the path, which the caller shows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("the path names no file")]
    Empty,
    #[error("the path is absolute")]
    Absolute,
    #[error("the path has `..`, which could leave its folder")]
    Climbs,
    #[error("the path has a NUL character")]
    Nul,
    #[error("the path has {0:?}, which Windows does not allow in a name")]
    WindowsCharacter(char),
    #[error("the path has the name {0}, which is a device on Windows")]
    WindowsDevice(String),
    #[error("the path has a name that ends in a dot or a space, which Windows drops")]
    WindowsEnding,
}

impl RelativePath {
    /// For a path that is used on this machine only.
    pub fn new(text: &str) -> Result<Self, PathError> {
        if cfg!(windows) { Self::portable(text) } else { Self::inside(text) }
    }

    /// For a path that travels: it must mean the same file on every platform.
    pub fn portable(text: &str) -> Result<Self, PathError> {
        let path = Self::inside(text)?;
        path.0.split('/').try_for_each(check_windows_name)?;
        Ok(path)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folder that holds it, unless that is the root.
    pub fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(parent, _)| Self(parent.to_owned()))
    }

    fn inside(text: &str) -> Result<Self, PathError> {
        let names: Vec<_> = text.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if text.starts_with('/') {
            Err(PathError::Absolute)
        } else if text.contains('\0') {
            Err(PathError::Nul)
        } else if names.contains(&"..") {
            Err(PathError::Climbs)
        } else if names.is_empty() {
            Err(PathError::Empty)
        } else {
            Ok(Self(names.join("/")))
        }
    }
}

fn check_windows_name(name: &str) -> Result<(), PathError> {
    if let Some(reserved) = name.chars().find(|c| *c < ' ' || WINDOWS_RESERVED_CHARACTERS.contains(*c)) {
        return Err(PathError::WindowsCharacter(reserved));
    }
    if name.ends_with(['.', ' ']) {
        return Err(PathError::WindowsEnding);
    }
    // `nul .tar.gz` is the device too.
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_suffix(|last| WINDOWS_PORT_NUMBERS.contains(last));
    if WINDOWS_DEVICES.contains(&stem.as_str()) || port.is_some_and(|port| WINDOWS_PORTS.contains(&port)) {
        return Err(PathError::WindowsDevice(stem));
    }
    Ok(())
}

impl fmt::Display for RelativePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl AsRef<Path> for RelativePath {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl Borrow<str> for RelativePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_spelling() {
        for text in ["a/b.txt", "./a/b.txt", "a//./b.txt", "a/b.txt/"] {
            assert_eq!(RelativePath::portable(text).unwrap().as_str(), "a/b.txt");
        }
        let parent = RelativePath::new("a/b.txt").unwrap().parent().unwrap();
        assert_eq!((parent.as_str(), parent.parent()), ("a", None));
    }

    #[test]
    fn what_could_leave_the_folder_is_refused_everywhere() {
        let cases = [
            ("", PathError::Empty),
            ("./.", PathError::Empty),
            ("/a", PathError::Absolute),
            ("//server/share", PathError::Absolute),
            ("..", PathError::Climbs),
            ("a/../b", PathError::Climbs),
            ("a\0b", PathError::Nul),
        ];
        for (text, error) in cases {
            assert_eq!(RelativePath::new(text), Err(error.clone()), "{text:?}");
            assert_eq!(RelativePath::portable(text), Err(error), "{text:?}");
        }
    }

    #[test]
    fn what_only_windows_misreads_is_refused_there_and_in_a_path_that_travels() {
        let device = |name: &str| PathError::WindowsDevice(name.into());
        let cases = [
            ("12:00.json", PathError::WindowsCharacter(':')),
            ("C:file", PathError::WindowsCharacter(':')),
            ("./a/C:/file", PathError::WindowsCharacter(':')),
            (r"..\file", PathError::WindowsCharacter('\\')),
            ("a*", PathError::WindowsCharacter('*')),
            ("a\nb", PathError::WindowsCharacter('\n')),
            (".. /file", PathError::WindowsEnding),
            ("file.", PathError::WindowsEnding),
            ("nul", device("NUL")),
            ("a/Con .tar.gz", device("CON")),
            ("com1/file", device("COM1")),
            ("lpt².txt", device("LPT²")),
            ("conin$", device("CONIN$")),
        ];
        for (text, error) in cases {
            assert_eq!(RelativePath::portable(text), Err(error), "{text:?}");
            assert_eq!(RelativePath::new(text).is_err(), cfg!(windows), "{text:?}");
        }
    }

    #[test]
    fn names_that_only_resemble_those_are_portable() {
        for text in [".env", "..a", "a..b", " a", "console.js", "com", "com10", "a.nul", "null/é 日本.txt"] {
            assert_eq!(RelativePath::portable(text).unwrap().as_str(), text);
        }
    }
}
