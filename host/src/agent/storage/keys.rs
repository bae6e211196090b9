//! `storage/*`: JSON values under keys.

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::files;
use super::refusal::{MAX_VALUE_BYTES, Outcome, Refusal};
use super::scope::{Listing, Scope, StoredValue, unix_seconds};
use crate::protocol::{Json, Object};

#[derive(Deserialize)]
pub(super) struct Key {
    key: String,
    if_match: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Write {
    key: String,
    value: Box<RawValue>,
    if_match: Option<String>,
    ttl_seconds: Option<u64>,
}

pub(super) fn get(scope: &Scope, Key { key, .. }: Key) -> Outcome {
    let Some(stored) = scope.index.keys.get(&key) else {
        return Ok(json!({ "value": null, "exists": false, "etag": null }).into());
    };
    let value = Json::parse(stored.value.get()).map_err(std::io::Error::from)?;
    let found = Object::default().with("value", value).with("exists", json!(true));
    Ok(found.with("etag", stored.revision.etag.as_str()).into())
}

pub(super) fn set(scope: &mut Scope, Write { key, value, if_match, ttl_seconds }: Write) -> Outcome {
    let size_bytes = value.get().len();
    if key.is_empty() {
        return Err(Refusal::Invalid("`key` is empty".to_owned()));
    }
    if size_bytes > MAX_VALUE_BYTES {
        return Err(Refusal::TooLarge(size_bytes));
    }
    check_etag(scope, &key, if_match)?;
    let generation = scope.index.keys.get(&key).map_or(1, |old| old.generation.saturating_add(1));
    let revision = scope.next_revision(size_bytes as u64);
    let result = json!({ "etag": revision.etag, "generation": generation, "size_bytes": size_bytes });
    let expires_at = ttl_seconds.map(|seconds| unix_seconds().saturating_add(seconds));
    scope.index.keys.insert(key, StoredValue { value, generation, expires_at, revision });
    scope.save()?;
    Ok(result.into())
}

pub(super) fn delete(scope: &mut Scope, Key { key, if_match }: Key) -> Outcome {
    check_etag(scope, &key, if_match)?;
    scope.index.keys.remove(&key);
    scope.save()?;
    Ok(json!({ "deleted": true }).into())
}

pub(super) fn list(scope: &Scope, listing: Listing) -> Outcome {
    if listing.kind.as_deref() == Some("file") {
        return files::list(scope, listing);
    }
    listing.page(&scope.index.keys, |key, StoredValue { revision, .. }| {
        json!({ "key": key, "etag": revision.etag, "size_bytes": revision.size_bytes, "updated_at": revision.updated_at })
    })
}

fn check_etag(scope: &Scope, key: &str, if_match: Option<String>) -> Result<(), Refusal> {
    let current = scope.index.keys.get(key).map(|stored| &stored.revision.etag);
    match if_match {
        Some(etag) if current != Some(&etag) => Err(Refusal::Changed(key.to_owned())),
        _ => Ok(()),
    }
}
