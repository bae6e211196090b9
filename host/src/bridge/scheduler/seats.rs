//! A module's workers together: who is next, whether another is needed, and who can go.

use std::time::{Duration, Instant};

use super::seat::Seat;
use crate::config::ModuleConfig;

/// An instance that has been idle this long is released, unless it is the last.
const IDLE_LIFETIME: Duration = Duration::from_secs(30);

/// In the order of their starts, and so of their numbers.
pub struct Seats<Call> {
    all: Vec<Seat<Call>>,
    started: u64,
}

impl<Call> Default for Seats<Call> {
    fn default() -> Self {
        Self { all: Vec::new(), started: 0 }
    }
}

impl<Call> Seats<Call> {
    pub fn add(&mut self, config: &ModuleConfig, now: Instant) -> &Seat<Call> {
        self.started += 1;
        self.all.push_mut(Seat::new(self.started, config, now))
    }

    pub fn remove(&mut self, worker: u64) -> Option<Seat<Call>> {
        self.position(worker).map(|position| self.all.remove(position))
    }

    pub fn get(&self, worker: u64) -> Option<&Seat<Call>> {
        self.position(worker).map(|position| &self.all[position])
    }

    pub fn get_mut(&mut self, worker: u64) -> Option<&mut Seat<Call>> {
        self.position(worker).map(|position| &mut self.all[position])
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Seat<Call>> {
        self.all.iter()
    }

    /// Calls go to the first that is free, so that under a light load the last fall idle.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Seat<Call>> {
        self.all.iter_mut()
    }

    pub fn any_serves(&self) -> bool {
        self.iter().any(Seat::is_serving)
    }

    /// Whether another worker may start, with up to `at_once` of them starting together.
    pub fn have_room(&self, config: &ModuleConfig, at_once: usize) -> bool {
        if config.mode.has_one_instance() {
            // The old instance must be gone, not just closing, before another has its /home.
            return self.all.is_empty();
        }
        let current = self.iter().filter(|seat| seat.is_current());
        current.clone().count() < config.instances && current.filter_map(Seat::starting_since).count() < at_once
    }

    /// When `worker` is to be released, if it is idle and may be one too many.
    pub fn release_due(&self, worker: &Seat<Call>) -> Option<Instant> {
        worker.idle_since().filter(|_| self.all.len() > 1).map(|since| since + IDLE_LIFETIME)
    }

    /// When each idle worker is to be released, the newest first. One always stays.
    pub fn releases(&self) -> impl Iterator<Item = (u64, Instant)> {
        let serving = self.iter().filter(|seat| seat.is_serving() && seat.is_current());
        let spare = serving.clone().count().saturating_sub(1);
        serving.rev().filter_map(|seat| Some((seat.number(), self.release_due(seat)?))).take(spare)
    }

    fn position(&self, worker: u64) -> Option<usize> {
        self.all.binary_search_by_key(&worker, Seat::number).ok()
    }
}
