//! The grants that the end user makes: a folder or a server, typed into Anna's form for credentials.

mod form;
mod typed;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
pub use form::Form;
pub use typed::bare;

use crate::config::{ModuleConfig, Origin};
use crate::protocol::{ErrorCode, Failure, Json, Object};

/// What one invoke's settings grant.
#[derive(Default)]
pub struct Chosen {
    pub folders: ChosenFolders,
    /// Each under its setting's name, here and below.
    origins: Vec<(String, Origin)>,
    /// What the guest gets in place of the typed values.
    shown: Vec<(String, Json)>,
}

/// The folders that settings name, by their mounts' places in the config. An instance serves only calls with its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChosenFolders(Option<Arc<[Option<PathBuf>]>>);

/// Reads one module's settings from its invokes.
pub struct Chooser {
    config: Arc<ModuleConfig>,
    /// The last values as they arrived, and what they grant. Nearly every call has the same again.
    last: (Vec<Option<Bytes>>, Arc<Chosen>),
}

/// In words for the end user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("The setting {name} {what} in this tool's settings in Anna.")]
pub struct BadSetting {
    name: String,
    what: String,
}

impl Chosen {
    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        self.origins.iter().map(|(_, origin)| origin)
    }

    pub(super) fn origin(&self, setting: &str) -> Option<&Origin> {
        self.origins.iter().find(|(name, _)| name == setting).map(|(_, origin)| origin)
    }

    pub(super) fn shown(&self, setting: &str) -> Option<&Json> {
        self.shown.iter().find(|(name, _)| name == setting).map(|(_, value)| value)
    }

    /// Looks at no file: a folder is judged when an instance opens it.
    pub fn read(config: &ModuleConfig, credentials: &Object) -> Result<Self, BadSetting> {
        let (mut chosen, mut folders) = (Self::default(), vec![None; config.mounts.len()]);
        for (mount, folder) in config.mounts.iter().zip(&mut folders) {
            if let Some(name) = mount.setting() {
                *folder = value(credentials, name, typed::folder)?;
                chosen.shown.extend(folder.as_ref().map(|_| (name.to_owned(), mount.guest.as_str().into())));
            }
        }
        for name in &config.http.settings {
            if let Some((origin, url)) = value(credentials, name, typed::server)? {
                chosen.origins.push((name.clone(), origin));
                chosen.shown.push((name.clone(), url.as_str().into()));
            }
        }
        Ok(Self { folders: folders.into_iter().collect(), ..chosen })
    }
}

impl ChosenFolders {
    /// For the mount at this place in the config.
    pub fn get(&self, mount: usize) -> Option<&Path> {
        self.0.as_ref()?.get(mount)?.as_deref()
    }
}

impl FromIterator<Option<PathBuf>> for ChosenFolders {
    fn from_iter<T: IntoIterator<Item = Option<PathBuf>>>(folders: T) -> Self {
        Self(Some(Arc::from_iter(folders)).filter(|folders| folders.iter().any(Option::is_some)))
    }
}

impl Chooser {
    /// `None` for a module with no settings.
    pub fn new(config: Arc<ModuleConfig>) -> Option<Self> {
        let unset = Vec::from_iter(config.settings().map(|_| None));
        (!unset.is_empty()).then(|| Self { config, last: (unset, Arc::default()) })
    }

    /// Only `context.credentials` counts, which nobody but Anna writes.
    pub fn choose(&mut self, params: &mut Object) -> Result<Arc<Chosen>, BadSetting> {
        let none = Object::default();
        let credentials = params.open("context").and_then(|context| context.open("credentials")).map_or(&none, |it| it);
        let values = || self.config.settings().map(|name| credentials.get(name).map(Json::to_bytes));
        if !values().zip(&self.last.0).all(|(value, last)| value == *last) {
            // Copies, as a slice would keep the whole line alive.
            let copies = values().map(|value| value.as_deref().map(Bytes::copy_from_slice)).collect();
            self.last = (copies, Chosen::read(&self.config, credentials)?.into());
        }
        Ok(self.last.1.clone())
    }
}

impl BadSetting {
    /// `what` says what is wrong, and ends with the start of a sentence that says what to do.
    pub(super) fn new(name: &str, what: String) -> Self {
        Self { name: name.into(), what }
    }
}

impl From<BadSetting> for Failure {
    fn from(setting: BadSetting) -> Self {
        Self { code: ErrorCode::BadSetting, message: setting.to_string() }
    }
}

/// `None` for a field that was left empty.
fn value<T>(credentials: &Object, name: &str, read: fn(&str) -> Result<T, String>) -> Result<Option<T>, BadSetting> {
    let Some(value) = credentials.get(name).filter(|value| !value.is_null()) else {
        return Ok(None);
    };
    let text: String = value.decode().ok_or_else(|| BadSetting::new(name, "is not text. Enter it again".into()))?;
    Some(bare(&text)).filter(|text| !text.is_empty()).map(read).transpose().map_err(|what| BadSetting::new(name, what))
}
