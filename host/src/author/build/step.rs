//! Progress on stderr: a line for each step and, on a terminal, a spinner under it.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const SPINNER_TICK: Duration = Duration::from_millis(100);

/// A step that is under way until it is dropped.
pub(in crate::author) struct Step(ProgressBar);

impl Step {
    pub(in crate::author) fn begin(label: &str) -> Self {
        note!("{label}");
        let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}").expect("the template is valid");
        let spinner = ProgressBar::new_spinner().with_style(style);
        spinner.enable_steady_tick(SPINNER_TICK);
        Self(spinner)
    }

    /// Tells that one more of the step's `parts` is done.
    pub(super) fn count_one_of(&self, parts: usize) {
        self.0.inc(1);
        self.0.set_message(format!("{} of {parts}", self.0.position()));
    }

    /// Shows a line of a toolchain's output above the spinner.
    pub(super) fn show(&self, line: &str) {
        self.0.suspend(|| note!("{line}"));
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
