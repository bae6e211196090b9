//! A module's workers together: who is next, whether another is needed, and who can go.

use std::time::{Duration, Instant};

use super::queue::Queue;
use super::seat::Seat;
use crate::config::ModuleConfig;
use crate::grants::ChosenFolders;

/// An instance that has been idle this long is released, unless it is the last.
const IDLE_LIFETIME: Duration = Duration::from_secs(30);

/// In the order of their starts, and so of their numbers.
pub struct Seats<Call> {
    all: Vec<Seat<Call>>,
    started: u64,
}

/// What the first waiting call needs that no starting worker will serve. No later call goes before it.
pub enum Next {
    /// The call at this place in the queue can go to this worker.
    Run {
        place: usize,
        worker: u64,
    },
    Seat(ChosenFolders),
}

/// The workers that have one set of folders.
struct Offer<'a> {
    folders: &'a ChosenFolders,
    free: Option<u64>,
    starting: usize,
}

impl<Call> Default for Seats<Call> {
    fn default() -> Self {
        Self { all: Vec::new(), started: 0 }
    }
}

impl<Call> Seats<Call> {
    pub fn add(&mut self, config: &ModuleConfig, folders: ChosenFolders, now: Instant) -> &Seat<Call> {
        self.started += 1;
        self.all.push_mut(Seat::new(self.started, config, folders, now))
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

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Seat<Call>> {
        self.all.iter_mut()
    }

    pub fn any_serves(&self) -> bool {
        self.iter().any(Seat::is_serving)
    }

    /// Calls go to the first that is free, so that under a light load the last fall idle.
    pub fn free(&self, folders: &ChosenFolders) -> impl Iterator<Item = &Seat<Call>> {
        self.iter().filter(move |seat| seat.accepts_a_call() && seat.folders() == folders)
    }

    pub fn next(&self, queue: &Queue<Call>) -> Option<Next> {
        if let Some(seat) = self.free(&queue.front()?.folders).next() {
            return Some(Next::Run { place: 0, worker: seat.number() });
        }
        let mut offers = self.offers();
        queue.iter().enumerate().find_map(|(place, job)| {
            match offers.iter_mut().find(|offer| *offer.folders == job.folders) {
                Some(&mut Offer { free: Some(worker), .. }) => Some(Next::Run { place, worker }),
                Some(Offer { starting: starting @ 1.., .. }) => {
                    *starting -= 1;
                    None
                }
                _ => Some(Next::Seat(job.folders.clone())),
            }
        })
    }

    pub fn are_full(&self, config: &ModuleConfig) -> bool {
        if config.mode.has_one_instance() {
            // The old instance must be gone, not just closing, before another has its /home.
            return !self.all.is_empty();
        }
        self.iter().filter(|seat| seat.is_current()).count() >= config.instances
    }

    pub fn any_starts(&self) -> bool {
        self.iter().any(|seat| seat.is_current() && seat.starting_since().is_some())
    }

    /// The worker that can best make way for one with `folders`.
    pub fn longest_idle(&mut self, folders: &ChosenFolders) -> Option<&mut Seat<Call>> {
        let others = self.iter_mut().filter(|seat| seat.is_current() && seat.folders() != folders);
        others.filter(|seat| seat.idle_since().is_some()).min_by_key(|seat| seat.idle_since())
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

    fn offers(&self) -> Vec<Offer<'_>> {
        let mut offers: Vec<Offer<'_>> = Vec::new();
        for seat in self.iter() {
            let is_starting = seat.is_current() && seat.starting_since().is_some();
            if is_starting || seat.accepts_a_call() {
                let offer = match offers.iter().position(|offer| offer.folders == seat.folders()) {
                    Some(known) => &mut offers[known],
                    None => offers.push_mut(Offer { folders: seat.folders(), free: None, starting: 0 }),
                };
                offer.starting += usize::from(is_starting);
                offer.free = offer.free.or((!is_starting).then(|| seat.number()));
            }
        }
        offers
    }

    fn position(&self, worker: u64) -> Option<usize> {
        self.all.binary_search_by_key(&worker, Seat::number).ok()
    }
}
