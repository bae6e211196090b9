//! One storage scope on disk: an index in JSON, with the stored files beside it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::refusal::{Outcome, Refusal};
use crate::artifact::replace_file;
use crate::protocol::Object;

const SCOPES: [&str; 3] = ["app", "tool", "user"];
const INDEX_FILE: &str = "index.json";
const DEFAULT_PAGE_SIZE: usize = 100;
const QUOTA_BYTES: u64 = 5 << 30;

/// An open scope, which other processes wait for until it is dropped.
pub(super) struct Scope {
    pub(super) folder: PathBuf,
    pub(super) index: Index,
    _lock: File,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    /// Counts every write, so that no etag is given out twice.
    writes: u64,
    pub(super) keys: BTreeMap<String, StoredValue>,
    pub(super) files: BTreeMap<String, StoredFile>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredValue {
    pub(super) value: Box<RawValue>,
    pub(super) generation: u64,
    /// In seconds since 1970.
    pub(super) expires_at: Option<u64>,
    pub(super) revision: Revision,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredFile {
    pub(super) content_type: String,
    /// Its upload has begun and not been completed, so there is nothing to read.
    #[serde(default)]
    pub(super) is_pending: bool,
    pub(super) revision: Revision,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Revision {
    pub(super) etag: String,
    pub(super) size_bytes: u64,
    pub(super) updated_at: String,
}

impl Scope {
    /// Opens the scope that `params` names.
    pub(super) fn open(storage: &Path, params: &Object) -> Result<Self, Refusal> {
        let name: Option<String> =
            params.get("scope").filter(|name| !name.is_null()).map(|name| name.decode().unwrap_or_default());
        let name = name.as_deref().unwrap_or(SCOPES[0]);
        if !SCOPES.contains(&name) {
            return Err(Refusal::Invalid(format!("`scope` must be one of {}", SCOPES.join(", "))));
        }
        let folder = storage.join(name);
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let mut index = read_index(&folder.join(INDEX_FILE))?;
        index.keys.retain(|_, stored| stored.expires_at.is_none_or(|expiry| expiry > unix_seconds()));
        Ok(Self { folder, index, _lock: lock })
    }

    pub(super) fn next_revision(&mut self, size_bytes: u64) -> Revision {
        self.index.writes = self.index.writes.wrapping_add(1);
        Revision {
            etag: format!("\"{}\"", self.index.writes),
            size_bytes,
            updated_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        }
    }

    pub(super) fn save(&self) -> io::Result<()> {
        replace_file(&self.folder.join(INDEX_FILE), &serde_json::to_vec_pretty(&self.index)?)
    }
}

/// The use of all scopes together, against Anna's default quota, which is not enforced here.
pub(super) fn quota_status(storage: &Path) -> Outcome {
    let mut sizes = Vec::new();
    for name in SCOPES {
        let Index { keys, files, .. } = Scope::open(storage, &Object::default().with("scope", name))?.index;
        sizes.extend(
            keys.values().map(|it| &it.revision).chain(files.values().map(|it| &it.revision)).map(|it| it.size_bytes),
        );
    }
    let used: u64 = sizes.iter().sum();
    let status = json!({
        "used_bytes": used,
        "quota_bytes": QUOTA_BYTES,
        "entries_count": sizes.len(),
        "percent": used as f64 / QUOTA_BYTES as f64,
        "plan_name": "local",
        "plan_label": "Local",
    });
    Ok(status.into())
}

fn read_index(path: &Path) -> io::Result<Index> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Index::default()),
        bytes => serde_json::from_slice(&bytes?)
            .map_err(|error| io::Error::other(format!("{} is damaged ({error}); mend or delete it", path.display()))),
    }
}

pub(super) fn unix_seconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

#[derive(Deserialize)]
pub(super) struct Listing {
    pub(super) kind: Option<String>,
    prefix: Option<String>,
    /// The last name on the page before.
    cursor: Option<String>,
    limit: Option<usize>,
}

impl Listing {
    pub(super) fn page<T>(&self, entries: &BTreeMap<String, T>, item: impl Fn(&str, &T) -> Value) -> Outcome {
        let (prefix, cursor) = (self.prefix.as_deref().unwrap_or(""), self.cursor.as_deref().unwrap_or(""));
        let mut rest = entries.iter().filter(|(name, _)| name.starts_with(prefix) && name.as_str() > cursor);
        let page: Vec<_> = rest.by_ref().take(self.limit.unwrap_or(DEFAULT_PAGE_SIZE).max(1)).collect();
        let next_cursor = rest.next().and(page.last()).map(|(name, _)| name);
        let items: Vec<_> = page.iter().map(|(name, entry)| item(name, entry)).collect();
        Ok(json!({ "items": items, "next_cursor": next_cursor }).into())
    }
}
