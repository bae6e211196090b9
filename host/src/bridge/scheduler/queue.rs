//! Calls that wait, in the order of their arrival.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::deadline::Deadline;
use crate::bridge::explain::Limit;
use crate::grants::ChosenFolders;

/// The requests that one module may hold, waiting or running.
pub const MAX_HELD_BYTES: usize = 64 << 20;
/// What a call costs besides its line, so that the bound holds for tiny calls too.
const CALL_OVERHEAD_BYTES: usize = 2048;

/// A call, with all that decides when it runs.
#[must_use = "a call must be answered"]
pub struct Job<Call> {
    pub call: Call,
    pub tool: String,
    pub bytes: usize,
    /// It runs only in an instance that has the same.
    pub folders: ChosenFolders,
    pub(super) arrived: Instant,
    pub(super) deadline: Deadline,
}

pub struct Queue<Call> {
    jobs: VecDeque<Job<Call>>,
    weight: usize,
}

impl<Call> Job<Call> {
    /// `time_left` is what Anna allows, if it says.
    pub fn new(call: Call, tool: String, bytes: usize, time_left: Option<Duration>, now: Instant) -> Self {
        Self {
            call,
            tool,
            bytes,
            folders: ChosenFolders::default(),
            arrived: now,
            deadline: Deadline::new(time_left, now),
        }
    }

    pub fn expiry(&self) -> Option<Instant> {
        self.deadline.at()
    }

    /// What it counts for against [`MAX_HELD_BYTES`].
    pub(super) fn weight(&self) -> usize {
        self.bytes + CALL_OVERHEAD_BYTES
    }
}

impl<Call> Default for Queue<Call> {
    fn default() -> Self {
        Self { jobs: VecDeque::new(), weight: 0 }
    }
}

impl<Call> Queue<Call> {
    /// Gives the job back if there is no room, of which jobs that run take `running_weight`.
    pub fn push(&mut self, job: Job<Call>, running_weight: usize) -> Option<Job<Call>> {
        if self.weight + running_weight + job.weight() > MAX_HELD_BYTES {
            return Some(job);
        }
        self.weight += job.weight();
        self.jobs.push_back(job);
        None
    }

    /// For a job that an instance was given and never read.
    pub(super) fn put_back(&mut self, job: Job<Call>) {
        self.weight += job.weight();
        self.jobs.push_front(job);
    }

    pub(super) fn remove(&mut self, place: usize) -> Option<Job<Call>> {
        self.jobs.remove(place).inspect(|job| self.weight -= job.weight())
    }

    pub(super) fn front(&self) -> Option<&Job<Call>> {
        self.jobs.front()
    }

    pub(super) fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Job<Call>> {
        self.jobs.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Job<Call>> {
        self.jobs.iter_mut()
    }

    pub fn take_all(&mut self) -> VecDeque<Job<Call>> {
        std::mem::take(self).jobs
    }

    pub(super) fn take_those_for(&mut self, folders: &ChosenFolders) -> VecDeque<Job<Call>> {
        let (taken, kept): (VecDeque<_>, _) = self.take_all().into_iter().partition(|job| job.folders == *folders);
        (self.weight, self.jobs) = (kept.iter().map(Job::weight).sum(), kept);
        taken
    }

    pub fn take_expired(&mut self, now: Instant) -> Vec<(Job<Call>, Limit)> {
        let mut expired = Vec::new();
        for job in self.take_all() {
            match job.deadline.passed(now) {
                Some(limit) => expired.push((job, limit)),
                None => {
                    self.weight += job.weight();
                    self.jobs.push_back(job);
                }
            }
        }
        expired
    }

    pub fn earliest_expiry(&self) -> Option<Instant> {
        self.jobs.iter().filter_map(Job::expiry).min()
    }
}
