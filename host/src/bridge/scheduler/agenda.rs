//! What the scheduler has decided and not yet handed over: its actions, and when it must next be woken.

use std::collections::VecDeque;
use std::time::Instant;

use super::messages::Action;
use super::queue::Job;
use super::seat::Seat;
use crate::protocol::Failure;

pub struct Agenda<Call, Version> {
    actions: VecDeque<Action<Call, Version>>,
    /// Never too late, but often too early: putting it off would cost every call a search.
    alarm: Option<Instant>,
}

impl<Call, Version> Default for Agenda<Call, Version> {
    fn default() -> Self {
        Self { actions: VecDeque::new(), alarm: None }
    }
}

impl<Call, Version> Agenda<Call, Version> {
    pub fn push(&mut self, action: Action<Call, Version>) {
        self.actions.push_back(action);
    }

    pub fn pop(&mut self) -> Option<Action<Call, Version>> {
        self.actions.pop_front()
    }

    pub fn fail(&mut self, job: Job<Call>, failure: Failure) {
        self.push(Action::Fail { call: job.call, failure });
    }

    pub fn close(&mut self, seat: &mut Seat<Call>, now: Instant) {
        if let Some(until) = seat.close(now) {
            self.push(Action::Close { worker: seat.number() });
            self.wake_at(Some(until));
        }
    }

    /// Acts on a change to one seat.
    pub fn review(&mut self, seat: &mut Seat<Call>, queue_expiry: Option<Instant>, now: Instant) {
        if seat.is_spent() {
            self.close(seat, now);
        }
        self.wake_at(seat.stop_due(queue_expiry).map(|(at, _)| at));
    }

    pub fn alarm(&self) -> Option<Instant> {
        self.alarm
    }

    pub fn clear_alarm(&mut self) {
        self.alarm = None;
    }

    pub fn wake_at(&mut self, at: Option<Instant>) {
        self.alarm = self.alarm.into_iter().chain(at).min();
    }
}
