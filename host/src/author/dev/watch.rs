//! Waits for the first change among some files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use notify::{RecursiveMode, Watcher as _};
use tokio_util::sync::CancellationToken;

use crate::author::stamps::Stamps;

/// An editor saves in several steps, and a checkout writes many files.
const QUIET: Duration = Duration::from_millis(3);
const MAX_SETTLING: Duration = Duration::from_millis(500);
/// For what no event reports: a file in a new folder, or on a network drive.
const POLL_EVERY: Duration = Duration::from_millis(500);

pub(super) struct Watch {
    token: CancellationToken,
    wake: Sender<()>,
    thread: Option<JoinHandle<Vec<PathBuf>>>,
}

impl Watch {
    /// `files` lists them as they are at that time. A change cancels `token`, and cancelling that ends the watch.
    pub(super) fn start(
        files: impl Fn() -> BTreeSet<PathBuf> + Send + 'static,
        token: CancellationToken,
    ) -> io::Result<Self> {
        let (before, (wake, events)) = (Stamps::of(files()), mpsc::channel());
        let (on_event, stop) = (wake.clone(), token.clone());
        let thread = thread::Builder::new().name("watch".into()).spawn(move || {
            let _subscription = subscribe(&before, on_event);
            loop {
                let is_last_look = stop.is_cancelled();
                let changed = Stamps::of(files()).differing_from(&before);
                if is_last_look || !changed.is_empty() {
                    stop.cancel();
                    return changed;
                }
                await_quiet_after_event(&events, &stop);
            }
        })?;
        Ok(Self { token, wake, thread: Some(thread) })
    }

    pub(super) fn token(&self) -> CancellationToken {
        self.token.clone()
    }

    /// What has changed by now.
    pub(super) fn end(self) -> Vec<PathBuf> {
        self.stop();
        self.wait()
    }

    pub(super) fn wait(mut self) -> Vec<PathBuf> {
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or_default()
    }

    fn stop(&self) {
        self.token.cancel();
        let _ = self.wake.send(());
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Folder by folder, since a whole tree would take in `target` and `node_modules`. Polling covers any that fails.
fn subscribe(files: &Stamps, wake: Sender<()>) -> Option<impl Sized + use<>> {
    let on_event = move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = wake.send(());
        }
    };
    let mut watcher = notify::recommended_watcher(on_event).ok()?;
    let mut paths = watcher.paths_mut();
    for folder in BTreeSet::from_iter(files.files().filter_map(Path::parent)) {
        let _ = paths.add(folder, RecursiveMode::NonRecursive);
    }
    paths.commit().ok().map(|()| watcher)
}

fn await_quiet_after_event(events: &Receiver<()>, stop: &CancellationToken) {
    if events.recv_timeout(POLL_EVERY).is_ok() {
        let began = Instant::now();
        while !stop.is_cancelled() && began.elapsed() < MAX_SETTLING && events.recv_timeout(QUIET).is_ok() {}
    }
}
