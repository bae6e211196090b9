//! The streaming agent runs under way. Their frames name only the `run_id`, so that is unique in the whole host.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use crate::bridge::ids::ReverseId;
use crate::lock;

#[derive(Clone, Default)]
pub struct Runs(Arc<Mutex<HashMap<String, ReverseId>>>);

/// Frees its `run_id` when it is dropped.
pub struct Claim {
    runs: Runs,
    run_id: String,
}

impl Runs {
    pub fn find(&self, run_id: &str) -> Option<ReverseId> {
        lock(&self.0).get(run_id).copied()
    }

    /// `None` if it is in use.
    pub(super) fn claim(&self, run_id: String, call: ReverseId) -> Option<Claim> {
        match lock(&self.0).entry(run_id.clone()) {
            Entry::Occupied(_) => return None,
            Entry::Vacant(entry) => entry.insert(call),
        };
        Some(Claim { runs: self.clone(), run_id })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        lock(&self.runs.0).remove(&self.run_id);
    }
}
