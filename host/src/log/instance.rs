//! What one instance adds to the log and the trace.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::guest::GuestLog;
use super::trace::{self, Subject};
use super::wiretap::Wiretap;
use super::{GUEST_TARGET, printable};
use crate::protocol::{Line, Object, Wire};

/// How the runtimes of Python, Node and Go announce what they refuse inside the guest.
const RUNTIME_REFUSAL: &str = "the sandbox does not allow ";

pub struct InstanceLog {
    pub module: Arc<GuestLog>,
    number: u32,
    wiretap: Wiretap,
}

impl InstanceLog {
    pub fn new(module: Arc<GuestLog>) -> Arc<Self> {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let number = STARTED.fetch_add(1, Relaxed).wrapping_add(1);
        Arc::new(Self { module, number, wiretap: Wiretap::new("module") })
    }

    /// The log has each refusal once, and the trace every time.
    pub fn refuse(&self, why: &str) {
        self.trace("refusal", || Object::default().with("why", why));
        self.module.once.warn(why);
    }

    /// A program often looks at a path before it opens it, and the log needs only one of the two.
    pub fn refuse_file(&self, path: &str, why: &str) {
        self.trace("refusal", || Object::default().with("why", why));
        self.module.once_for_files.warn_about(path, why);
    }

    /// Traces an event. It belongs to the invoke that the instance holds, if that is just one.
    pub fn trace(&self, event: &str, details: impl FnOnce() -> Object) {
        if trace::is_on() {
            self.trace_for(self.wiretap.sole_invoke().as_deref(), event, details);
        }
    }

    pub fn trace_for(&self, invoke: Option<&str>, event: &str, details: impl FnOnce() -> Object) {
        trace::record(Subject { invoke, ..self.subject() }, event, details);
    }

    /// Traces a line on its way to the guest.
    pub fn sending(&self, line: Wire) -> Wire {
        self.wiretap.sending(self.subject(), line)
    }

    /// Traces a line of the guest's stdout.
    pub fn heard(&self, line: &Line) {
        self.wiretap.heard(self.subject(), line);
    }

    /// Logs the places of a trap, within the module's share of the log.
    pub fn stack(&self, places: impl Iterator<Item = String>) {
        for place in places.filter(|place| self.module.admit(place.len())) {
            tracing::info!(target: GUEST_TARGET, "[{}]     at {place}", self.module.name);
        }
    }

    /// Logs a masked line of the guest's stderr.
    pub(super) fn printed(&self, line: &[u8]) {
        if !self.module.admit(line.len()) {
            return;
        }
        let line = printable(line);
        let (event, key) = if line.starts_with(RUNTIME_REFUSAL) { ("refusal", "why") } else { ("stderr", "text") };
        self.trace(event, || Object::default().with(key, line.as_str()));
        tracing::info!(target: GUEST_TARGET, "[{}] {line}", self.module.name);
    }

    fn subject(&self) -> Subject<'_> {
        Subject { module: Some(&self.module.name), instance: Some(self.number), invoke: None }
    }
}
