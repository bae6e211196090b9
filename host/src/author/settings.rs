//! Credentials and settings as an author gives them, on a command line or in a case.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::Config;
use crate::protocol::Object;
use crate::protocol::spelling::slip_for;
use crate::{grants, log};

/// Each is `NAME=VALUE`, or the `NAME` of an environment variable.
pub fn from_arguments(given: &[String]) -> Result<Object> {
    let mut credentials = Object::default();
    for (position, credential) in (1..).zip(given) {
        // The message leaves the text out: what lacks a name may well be the secret itself.
        let (name, value) = match credential.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (credential.as_str(), env::var(credential).ok()),
        };
        let value = value.filter(|_| !name.is_empty()).with_context(|| {
            format!("--credential or --setting number {position} is neither NAME=VALUE nor the name of a variable that is set")
        })?;
        credentials.set(name, value.as_str());
    }
    Ok(credentials)
}

/// An end user must type a folder's full path. An author's may start from `base`.
pub fn anchor_folders(config: &Config, credentials: &mut Object, base: &Path) {
    edit_folders(config, credentials, |typed| {
        let is_relative =
            !typed.starts_with(['~', '\\']) && !typed.starts_with("file:") && Path::new(typed).is_relative();
        is_relative.then(|| Some(std::path::absolute(base.join(typed)).ok()?.to_str()?.to_owned()))?
    });
}

/// Takes the settings out of `credentials`, as a case should have them: with a folder of the project relative to it.
pub fn take_for_a_case(config: &Config, credentials: &mut Object) -> Object {
    let mut settings = Object::default();
    for name in config.settings() {
        credentials.remove(name).into_iter().for_each(|value| settings.set(name, value));
    }
    edit_folders(config, &mut settings, |typed| {
        let real = Path::new(typed).canonicalize().ok();
        let inside = real.as_deref().and_then(|real| real.strip_prefix(config.folder()).ok()?.to_str());
        if inside.is_none() {
            note!("warning: the case needs the folder {typed}. For other machines, record with one in the project");
        }
        inside.map(|path| if path.is_empty() { ".".into() } else { path.replace('\\', "/") })
    });
    settings
}

/// The real folders that these arguments let a tool change.
pub fn writable_folders(config: &Config, given: &[String]) -> Vec<PathBuf> {
    let credentials = from_arguments(given).unwrap_or_default();
    let mounts = config.mounts().filter(|mount| mount.write);
    let typed = mounts.filter_map(|mount| credentials.decode::<String>(mount.setting()?));
    typed.filter_map(|typed| Path::new(grants::bare(&typed)).canonicalize().ok()).collect()
}

/// For each name that looks like a slip for a setting's.
pub fn warn_of_slips(config: &Config, credentials: &Object, declared: &[String]) {
    let settings = Vec::from_iter(config.settings());
    credentials.clone().retain(|name, _| {
        let is_near = |setting: &&&str| slip_for(name, &[&setting.to_lowercase()]).is_some();
        if let Some(meant) = settings.iter().find(is_near).filter(|_| !declared.iter().any(|known| known == name)) {
            note!("warning: the tool has no setting {}; did you mean {meant}?", log::clean(name));
        }
        true
    });
}

fn edit_folders(config: &Config, credentials: &mut Object, edit: impl Fn(&str) -> Option<String>) {
    credentials.retain(|name, value| {
        if config.mounts().any(|mount| mount.setting() == Some(name))
            && let Some(typed) = value.decode::<String>()
            && let Some(edited) = Some(grants::bare(&typed)).filter(|it| !it.is_empty()).and_then(&edit)
        {
            *value = edited.as_str().into();
        }
        true
    });
}
