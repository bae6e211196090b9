//! One instance of one version, behind its gate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::anna::Anna;
use super::call::Call;
use super::explain;
use super::gate::{Gate, Replier};
use super::guest::{Guest, Heard};
use super::ids::{ReverseId, Turn};
use super::scheduler::{Condition, Status};
use super::version::Version;
use crate::config::{Mode, ModuleConfig};
use crate::protocol::{Failure, Frame, Object};
use crate::sandbox::End;

/// Looking at its folders takes a few system calls, which calls in quick succession share.
const FOLDER_CHECK_INTERVAL: Duration = Duration::from_micros(250);

/// The guest stops when this is dropped.
pub struct Worker {
    version: Arc<Version>,
    guest: Guest,
    gate: Gate,
    folders_checked: Instant,
}

/// What a worker's owner must act on.
pub enum Report {
    /// The handshake is over, and the version has its description.
    Ready,
    Answer(Turn, Result<Object, Failure>),
    /// Always the last.
    Ended(End),
}

impl Worker {
    pub fn new(version: Arc<Version>, guest: Guest, gate: Gate, now: Instant) -> Self {
        Self { version, guest, gate, folders_checked: now }
    }

    pub fn version(&self) -> &Arc<Version> {
        &self.version
    }

    pub fn printed_strays(&self) -> bool {
        self.guest.printed_strays()
    }

    /// Whether the call may be waiting for Anna or for a server.
    pub fn waits_for_others(&self, turn: Turn) -> bool {
        self.gate.awaits_anna(turn) || self.guest.instance().http.has_requests()
    }

    pub fn signs_of_life(&self) -> impl Iterator<Item = (Turn, Instant)> {
        self.gate.signs_of_life()
    }

    /// For when a call may go to it next.
    pub fn status_before_call(&mut self, now: Instant) -> Status {
        let status = self.status();
        let is_stale = status.condition == Condition::Fit && self.has_lost_a_folder(now);
        if is_stale { Status { condition: Condition::Stale, ..status } } else { status }
    }

    pub fn status(&mut self) -> Status {
        let condition = if self.guest.verdict().is_some() {
            Condition::Stopped
        } else if self.has_slow_code() {
            Condition::Stale
        } else {
            Condition::Fit
        };
        Status { read: self.guest.last_read(), unread_bytes: self.guest.instance().unread_bytes(), condition }
    }

    /// Why it ended. `request_bytes` is the size of the request that it held, if any.
    pub fn cause(&self, end: &End, request_bytes: Option<usize>) -> Failure {
        self.guest.verdict().cloned().unwrap_or_else(|| explain::end(self.config(), end, request_bytes))
    }

    /// Goes through what the guest has written. Reverse messages go to Anna, and the rest to `report`, in their order.
    pub fn collect(&mut self, anna: &mut Anna, now: Instant, mut report: impl FnMut(Report, &mut Anna)) {
        let was_idle = self.guest.is_idle();
        for output in self.guest.instance().collect() {
            match self.guest.hear(output) {
                None => {}
                Some(Heard::Reverse(frame, text)) => self.gate.on_reverse(frame, &text, &mut self.guest, anna, now),
                Some(Heard::Ready(description)) => {
                    description.into_iter().for_each(|response| self.version.on_described(response));
                    report(Report::Ready, anna);
                }
                Some(Heard::Answer(turn, response)) => {
                    self.gate.forget(turn, &mut self.guest);
                    report(Report::Answer(turn, response), anna);
                }
                Some(Heard::Ended(end)) => report(Report::Ended(end), anna),
            }
        }
        if self.guest.is_idle() {
            self.guest.instance().end_work(if was_idle { now.elapsed() } else { Duration::ZERO });
        }
    }

    pub fn run(&mut self, turn: Turn, call: &Call) {
        self.gate.begin(turn, call, &mut self.guest);
    }

    /// The call has been failed, though the guest may still answer it.
    pub fn expire(&mut self, turn: Turn) {
        self.gate.expire(turn, &mut self.guest);
    }

    pub fn forget(&mut self, turn: Turn) {
        self.gate.forget(turn, &mut self.guest);
        self.guest.forget(turn);
    }

    pub fn close(&self) {
        self.guest.instance().close_stdin();
    }

    pub fn stop(&mut self, verdict: Option<Failure>) {
        self.guest.stop(verdict);
    }

    pub fn on_reply(&mut self, id: ReverseId, body: Object, replier: Replier, now: Instant) {
        self.gate.on_reply(id, body, replier, &mut self.guest, now);
    }

    pub fn on_run_frame(&mut self, id: ReverseId, frame: &Frame, now: Instant) {
        self.gate.on_run_frame(id, frame, &self.guest, now);
    }

    pub fn on_input_closed(&mut self) {
        self.gate.on_input_closed(&mut self.guest);
    }

    /// Only a pool's instances have no state that is worth more than speed.
    fn has_slow_code(&self) -> bool {
        self.config().mode == Mode::Pool && self.guest.instance().is_superseded_in(self.version.program())
    }

    fn has_lost_a_folder(&mut self, now: Instant) -> bool {
        if now < self.folders_checked + FOLDER_CHECK_INTERVAL {
            return false;
        }
        self.folders_checked = now;
        self.guest.has_lost_a_folder()
    }

    fn config(&self) -> &ModuleConfig {
        &self.version.grants().config
    }
}
