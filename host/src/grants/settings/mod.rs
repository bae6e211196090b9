//! The grants that the end user makes: a folder or a server, typed into Anna's form for credentials.

mod form;
mod typed;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
pub use form::Form;
pub use typed::bare;

use crate::config::{Config, ModuleConfig, Origin};
use crate::protocol::{ErrorCode, Failure, Json, Object};

/// What one invoke's settings grant.
#[derive(Default)]
pub struct Chosen {
    pub folders: ChosenFolders,
    /// Each under its setting's name, here and below.
    origins: Vec<(String, Origin)>,
    /// What the guest gets in place of the typed values.
    shown: Vec<(String, Json)>,
    /// Those as one text, where the invoke has no other credential, so that nothing need be opened.
    pub(super) all_credentials: Option<Json>,
}

/// The folders that settings name. An instance serves only calls with its own.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChosenFolders(Option<Arc<Folders>>);

#[derive(Debug, PartialEq, Eq)]
struct Folders {
    /// By their mounts' places in the config.
    own: Vec<Option<PathBuf>>,
    /// Those that the same invoke lets any module change, which its own must not lie inside.
    writable: Vec<PathBuf>,
}

/// Reads one module's settings from its invokes.
pub struct Chooser {
    config: Arc<ModuleConfig>,
    /// The writable folder settings of all modules.
    writable: Vec<String>,
    /// The last credentials as they arrived, and what they grant. Nearly every call has the same again.
    last: (Option<Bytes>, Arc<Chosen>),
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
}

impl ChosenFolders {
    pub fn new(own: Vec<Option<PathBuf>>, writable: Vec<PathBuf>) -> Self {
        Self(own.iter().any(Option::is_some).then(|| Folders { own, writable }.into()))
    }

    /// For the mount at this place in the config.
    pub fn get(&self, mount: usize) -> Option<&Path> {
        self.0.as_ref()?.own.get(mount)?.as_deref()
    }

    pub(super) fn writable(&self) -> &[PathBuf] {
        self.0.as_ref().map_or(&[], |folders| &folders.writable)
    }
}

impl Chooser {
    pub fn new(config: &Config, module: Arc<ModuleConfig>) -> Self {
        let mounts = config.mounts().filter(|mount| mount.write);
        let writable = mounts.filter_map(|mount| Some(mount.setting()?.into())).collect();
        Self { config: module, writable, last: Default::default() }
    }

    /// Only `context.credentials` counts, which nobody but Anna writes.
    pub fn choose(&mut self, params: &mut Object) -> Result<Arc<Chosen>, BadSetting> {
        let credentials = params.open("context").and_then(|context| context.get("credentials"));
        let text = credentials.map(Json::to_bytes);
        if text != self.last.0 {
            let chosen = credentials.and_then(Json::to_object).map(|it| self.read(&it)).transpose()?;
            // A copy, as a slice would keep the whole line alive.
            self.last = (text.as_deref().map(Bytes::copy_from_slice), chosen.unwrap_or_default().into());
        }
        Ok(self.last.1.clone())
    }

    /// Looks at no file: a folder is judged when an instance opens it.
    fn read(&self, credentials: &Object) -> Result<Chosen, BadSetting> {
        let (mut chosen, mut own) = (Chosen::default(), vec![None; self.config.mounts.len()]);
        for (mount, folder) in self.config.mounts.iter().zip(&mut own) {
            if let Some(name) = mount.setting() {
                *folder = value(credentials, name, typed::folder)?;
                chosen.shown.extend(folder.as_ref().map(|_| (name.to_owned(), mount.guest.as_str().into())));
            }
        }
        for name in &self.config.http.settings {
            if let Some((origin, url)) = value(credentials, name, typed::server)? {
                chosen.origins.push((name.clone(), origin));
                chosen.shown.push((name.clone(), url.as_str().into()));
            }
        }
        let writable = self.writable.iter().filter_map(|name| value(credentials, name, typed::folder).ok()?);
        let (folders, mut others) = (ChosenFolders::new(own, writable.collect()), credentials.clone());
        self.config.settings().for_each(|name| drop(others.remove(name)));
        let shown = chosen.shown.iter().fold(Object::default(), |all, (name, value)| all.with(name, value.clone()));
        Ok(Chosen { folders, all_credentials: others.is_empty().then(|| Json::from(shown).detach()), ..chosen })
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
