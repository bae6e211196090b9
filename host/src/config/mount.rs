//! One entry of `mounts`: a folder, and who names it.

use std::fmt;
use std::path::{Path, PathBuf};

use super::reader::{Parsed, Value};
use super::values;

#[derive(Clone, Debug)]
pub struct Mount {
    pub folder: Folder,
    pub guest: String,
    pub write: bool,
    /// The guest goes without it where it is missing.
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub enum Folder {
    /// The same on every machine. Absolute.
    Fixed(PathBuf),
    /// Written with `~` or a variable. The error names what is not set on this machine.
    Expanded { written: String, path: Result<PathBuf, String> },
    /// The end user names it, in the credential of this name.
    Setting(String),
}

impl Mount {
    pub fn fixed(host: PathBuf, guest: String, write: bool) -> Self {
        Self { folder: Folder::Fixed(host), guest, write, optional: false }
    }

    /// Where the config puts it on this machine.
    pub fn host(&self) -> Option<&Path> {
        match &self.folder {
            Folder::Fixed(path) | Folder::Expanded { path: Ok(path), .. } => Some(path),
            Folder::Expanded { .. } | Folder::Setting(_) => None,
        }
    }

    pub fn setting(&self) -> Option<&str> {
        if let Folder::Setting(name) = &self.folder { Some(name) } else { None }
    }
}

/// As the config would have it.
impl fmt::Display for Mount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = if self.setting().is_some() { "setting" } else { "host" };
        let [folder, guest] = [&self.folder.to_string(), &self.guest].map(|it| serde_json::Value::from(it.as_str()));
        let write = if self.write { ", write = true" } else { "" };
        let optional = if self.optional { ", optional = true" } else { "" };
        write!(formatter, "{{ {key} = {folder}, guest = {guest}{write}{optional} }}")
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(path) => path.display().fmt(formatter),
            Self::Expanded { written: text, .. } | Self::Setting(text) => formatter.write_str(text),
        }
    }
}

/// `base` is the config's folder.
pub(super) fn read_all(value: Value<'_>, base: &Path) -> Parsed<Vec<Mount>> {
    let mut earlier: Vec<Mount> = Vec::new();
    value.list(|item| {
        let mount = read(item, base)?;
        if earlier.iter().any(|other| other.guest == mount.guest) {
            return Err(item.problem(format!("two mounts are at {}; give each its own `guest` path", mount.guest)));
        }
        if let Some(name) = mount.setting().filter(|_| earlier.iter().any(|it| it.setting() == mount.setting())) {
            return Err(item.problem(format!("two mounts have the setting {name}; give each its own")));
        }
        Ok(earlier.push_mut(mount).clone())
    })
}

fn read(value: Value<'_>, base: &Path) -> Parsed<Mount> {
    let table = value.table(&["host", "setting", "guest", "write", "optional"])?;
    let guest = values::mount_point(table.required("guest", "\"/data\"")?)?;
    let folder = match (table.get("setting"), table.get("host")) {
        (Some(_), Some(host)) => return Err(host.problem("with `setting`, the user names the folder; remove `host`")),
        (Some(setting), None) => Folder::Setting(values::setting_name(setting)?),
        (None, _) => folder(table.required("host", "\"data\"")?, base)?,
    };
    let flag = |key| table.optional(key, Value::boolean).map(Option::unwrap_or_default);
    Ok(Mount { folder, guest, write: flag("write")?, optional: flag("optional")? })
}

fn folder(value: Value<'_>, base: &Path) -> Parsed<Folder> {
    let written = values::path_text(value)?;
    let portable = written.replace('\\', "/");
    let below_home = portable.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
    if below_home.is_none() && !portable.contains("${") {
        return values::host_path(value, base).map(Folder::Fixed);
    }
    let mut pieces = below_home.unwrap_or(&portable).split("${");
    let home = || dirs::home_dir().map(PathBuf::into_os_string).ok_or("the home folder");
    let mut parts = Vec::from_iter(below_home.map(|_| home()));
    parts.extend(pieces.next().map(|text| Ok(text.into())));
    for piece in pieces {
        let (name, text) = piece.split_once('}').filter(|(name, _)| values::is_identifier(name)).ok_or_else(|| {
            value.must_be("a path whose variables are written as ${NAME}, in letters, digits and `_`")
        })?;
        // Were an empty one taken, `${DATA}/notes` would mount /notes.
        parts.extend([std::env::var_os(name).filter(|it| !it.is_empty()).ok_or(name), Ok(text.into())]);
    }
    let joined: Result<std::ffi::OsString, _> = parts.into_iter().collect();
    // `components` also turns each slash into the platform's own.
    let path = joined.map(|path| Path::new(&path).components().fold(base.to_owned(), |path, part| path.join(part)));
    Ok(Folder::Expanded { written, path: path.map_err(str::to_owned) })
}
