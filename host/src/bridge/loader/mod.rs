//! Reads, verifies and compiles a module, on a thread of its own unless that would take longer.

mod outcome;
mod task;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

pub use outcome::{Compiled, Incumbent, Loaded, Setback, Source, Standing};
use task::{Report, Shared, Task};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::purpose::Purpose;
use crate::artifact::Updates;
use crate::config::{Config, Places};
use crate::protocol::Manifest;
use crate::sandbox::{Haste, Shipped, Shortcuts};

pub struct Loader {
    shared: Arc<Shared>,
    started: u64,
}

/// Dropping it ends the load's compile, and the optimising one that may follow.
#[derive(Default)]
pub struct Load {
    number: u64,
    _wanted: Option<DropGuard>,
}

impl Loader {
    pub fn new(
        index: usize,
        config: Arc<Config>,
        places: &Places,
        purpose: Purpose,
        haste: Haste,
        report: Report,
    ) -> Self {
        let updates = Updates::of(places, &config, &config.modules[index]).map(Arc::new);
        let shortcuts = Shortcuts { haste, shipped: Shipped::with(&config) };
        let shared = Shared { index, config, cache: places.cache.clone(), updates, purpose, shortcuts, report };
        Self { shared: shared.into(), started: 0 }
    }

    pub fn updates(&self) -> Option<&Arc<Updates>> {
        self.shared.updates.as_ref()
    }

    /// Begins the first load, and gives the sealed manifest if that can be had at once.
    pub fn start_first(&mut self) -> (Load, Option<Arc<Manifest>>) {
        let (load, task) = self.prepare(Incumbent::default());
        // Any trouble is met again, and reported, by the ordinary load.
        let Ok(Some(compiled)) = panic::catch_unwind(AssertUnwindSafe(|| task.load_in_place())) else {
            task.spawn(Source::Disk);
            return (load, self.shared.peek());
        };
        let manifest = compiled.manifest.clone();
        task.report(Loaded::Compiled(compiled));
        (load, manifest)
    }

    pub fn start(&mut self, source: Source, incumbent: Incumbent) -> Load {
        let (load, task) = self.prepare(incumbent);
        task.spawn(source);
        load
    }

    fn prepare(&mut self, incumbent: Incumbent) -> (Load, Task) {
        self.started += 1;
        let (number, unwanted) = (self.started, CancellationToken::new());
        let load = Load { number, _wanted: Some(unwanted.clone().drop_guard()) };
        (load, Task { shared: self.shared.clone(), number, incumbent, unwanted })
    }
}

impl Load {
    pub fn number(&self) -> u64 {
        self.number
    }
}
