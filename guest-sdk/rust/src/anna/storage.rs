//! JSON values that Anna keeps for the user.

use std::iter;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Request;
use crate::{CallError, Context};

/// Who shares a key or a file.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// One user and this Executa. It is the default, and the only one that every Agent grants.
    Tool,
    /// One user and the App that bundles this Executa.
    App,
    /// One user, everywhere.
    User,
}

/// Anna's key-value store.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    context: &'a Context,
    scope: Scope,
}

impl Context {
    /// The key-value store, in the `tool` scope. Needs `aps.kv`.
    pub fn storage(&self) -> Storage<'_> {
        Storage { context: self, scope: Scope::Tool }
    }
}

impl<'a> Storage<'a> {
    /// The same store in another scope.
    #[must_use]
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// The value under `key`, or `None` if there is none.
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<Entry<T>>, CallError> {
        let reply = self.request::<Value>("storage/get").param("key", key).missing_is_fine().send_raw()?;
        // `anna-app dev` sends no `exists`.
        if !reply["exists"].as_bool().unwrap_or(!reply["value"].is_null()) {
            return Ok(None);
        }
        let value = T::deserialize(&reply["value"]).map_err(|error| {
            CallError::internal(format!("the value stored under `{key}` has another form: {error}"))
        })?;
        Ok(Some(Entry { value, etag: reply["etag"].as_str().map(Into::into) }))
    }

    /// Stores `value` under `key`.
    pub fn set(self, key: &str, value: impl Serialize) -> Request<'a, Stored> {
        self.request("storage/set").param("key", key).param("value", value)
    }

    /// Removes `key`, if it exists.
    pub fn delete(self, key: &str) -> Request<'a, Deleted> {
        self.request("storage/delete").param("key", key).missing_is_fine()
    }

    /// The keys that start with `prefix`.
    pub fn list(self, prefix: &str) -> Request<'a, Page<Key>> {
        self.request("storage/list").param("prefix", prefix)
    }

    /// How full the user's storage is, over all scopes and files. `aps.files` also allows it.
    pub fn quota(self) -> Result<Quota, CallError> {
        Request::new(self.context, "storage/quota_status").send()
    }

    fn request<R: DeserializeOwned>(self, method: &'static str) -> Request<'a, R> {
        Request::new(self.context, method).param("scope", self.scope)
    }
}

impl Request<'_, Stored> {
    options! {
        /// Writes only if the value still has this etag; see [`CallError::is_conflict`].
        if_match(&str) = "if_match";
        /// Forgets the value after this long.
        ttl_seconds(u64) = "ttl_seconds";
    }
}

impl Request<'_, Deleted> {
    options! {
        /// Deletes only if the value still has this etag; see [`CallError::is_conflict`].
        if_match(&str) = "if_match";
    }
}

impl<T: Clone + DeserializeOwned> Request<'_, Page<T>> {
    options! {
        /// Starts at an earlier page's `next_cursor`.
        cursor(&str) = "cursor";
        /// The most items on a page.
        limit(u32) = "limit";
    }

    /// The items of every page, each page fetched when it is reached. An error is the last item.
    pub fn all(self) -> impl Iterator<Item = Result<T, CallError>> {
        let mut next = Some(self);
        let mut items = Vec::new().into_iter();
        iter::from_fn(move || {
            while items.len() == 0 {
                let request = next.take()?;
                let page = match request.clone().send() {
                    Ok(page) => page,
                    Err(error) => return Some(Err(error)),
                };
                next = page.next_cursor.filter(|cursor| !cursor.is_empty()).map(|cursor| request.cursor(&cursor));
                items = page.items.into_iter();
            }
            items.next().map(Ok)
        })
    }
}

/// A stored value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry<T> {
    /// The value.
    pub value: T,
    /// Its version, for `if_match`. `anna-app dev` gives none.
    pub etag: Option<String>,
}

/// One page of a listing.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Page<T> {
    /// This page's items.
    #[serde(default = "Vec::new")]
    pub items: Vec<T>,
    /// Where the next page starts, if there is one.
    pub next_cursor: Option<String>,
}

replies! {
    /// The user's use of Anna's storage.
    pub struct Quota {
        /// In values and files.
        pub used_bytes: u64,
        /// -1 on a plan with no limit.
        pub quota_bytes: i64,
        /// How many values and files there are.
        pub entries_count: u64,
        /// The part that is used, from 0 to 1.
        pub percent: f64,
        /// The plan, for programs.
        pub plan_name: String,
        /// The plan, for people.
        pub plan_label: String,
    }

    /// The reply to a write.
    pub struct Stored {
        /// The value's new version.
        pub etag: Option<String>,
    }

    /// The reply to a deletion.
    pub struct Deleted {}

    /// A key in a listing.
    pub struct Key {
        /// The key.
        pub key: String,
        /// The size of its value.
        pub size_bytes: u64,
        /// When it was last written.
        pub updated_at: Option<String>,
    }
}
