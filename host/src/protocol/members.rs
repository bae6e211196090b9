//! The members of a JSON object: in order, and one for each name.

use super::key::Key;

/// Room for an envelope or its `params`, so that neither is moved as it grows.
const USUAL_MEMBERS: usize = 6;

/// Of two members with one name the last counts, as it does for Anna. Only that
/// one is kept, so that no reader downstream can see a value we did not check.
#[derive(Clone, Debug)]
pub struct Members<V>(Vec<(Key, V)>);

impl<V> Default for Members<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V> Members<V> {
    pub fn get(&self, key: &str) -> Option<&V> {
        self.position(key).map(|index| &self.0[index].1)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn remove(&mut self, key: &str) -> Option<V> {
        self.position(key).map(|index| self.0.remove(index).1)
    }

    /// Visits every member, and keeps those for which `keep` says so.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut V) -> bool) {
        self.0.retain_mut(|(key, value)| keep(key.as_str(), value));
    }

    pub(super) fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        self.position(key).map(|index| &mut self.0[index].1)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(Key, V)> {
        self.0.iter()
    }

    pub(super) fn insert(&mut self, key: Key, value: V) {
        if self.0.is_empty() {
            self.0.reserve_exact(USUAL_MEMBERS);
        }
        match self.position(key.as_str()) {
            Some(index) => self.0[index].1 = value,
            None => self.0.push((key, value)),
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name.as_str() == key)
    }
}
