//! Notices when a module's file, its rollbacks or the config change. Event-driven, so an idle host stays asleep.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;
use tokio::time::sleep;

use super::event::{Event, Events};
use crate::artifact::Updates;
use crate::config::{Config, Places};
use crate::{grants, lock};

/// Watching begins after start-up, which it would slow down. Nothing is missed meanwhile.
const BEGIN_AFTER: Duration = Duration::from_millis(100);
/// Lets a burst of writes end before the file is read. A half-written file is only refused.
const SETTLE: Duration = Duration::from_millis(25);
/// Where the system has no events to give.
const POLL_EVERY: Duration = Duration::from_millis(500);

pub struct Watcher(Vec<Watched>);

struct Watched {
    path: PathBuf,
    /// `None` for the config.
    module: Option<usize>,
    stamp: Option<Stamp>,
}

/// Changes whenever the file at a path does.
#[derive(PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    identity: (u64, i64, i64),
}

/// The system's watches, and the paths within them that matter.
struct Subscription {
    watcher: RecommendedWatcher,
    paths: Arc<Mutex<BTreeSet<PathBuf>>>,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(config: &Config, places: &Places) -> Self {
        let modules = config.modules.iter().enumerate().flat_map(|(index, module)| {
            let rollbacks = Updates::of(places, config, module).map(|updates| updates.rollbacks_file());
            [module.path.clone()].into_iter().chain(rollbacks).map(move |path| (path, Some(index)))
        });
        let files = modules.chain((!config.is_bare).then(|| (config.target.clone(), None)));
        Self(files.map(|(path, module)| Watched { stamp: stamp(&path), path, module }).collect())
    }

    pub async fn run(mut self, events: Events) {
        sleep(BEGIN_AFTER).await;
        let changed = Arc::new(Notify::new());
        let mut subscription = Subscription::new(changed.clone());
        loop {
            // A changed link leads to other folders, so the watches are renewed each time.
            let renewed = subscription.as_mut().map(|subscription| subscription.renew(&self.0));
            self.report_changes(&events);
            if matches!(renewed, Ok(Ok(true))) {
                changed.notified().await;
                sleep(SETTLE).await;
            } else {
                sleep(POLL_EVERY).await;
            }
        }
    }

    fn report_changes(&mut self, events: &Events) {
        for file in &mut self.0 {
            let stamp = stamp(&file.path);
            if stamp == file.stamp {
                continue;
            }
            file.stamp = stamp;
            match file.module {
                Some(module) => drop(events.send(Event::FileChanged { module })),
                None => tracing::warn!("{} has changed; restart the host to apply it", file.path.display()),
            }
        }
    }
}

impl Subscription {
    fn new(changed: Arc<Notify>) -> notify::Result<Self> {
        let paths = Arc::<Mutex<BTreeSet<PathBuf>>>::default();
        let wanted = paths.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let leads_to_ours = |path: &PathBuf| lock(&wanted).iter().any(|ours| ours.starts_with(path));
            let matters = |event: notify::Event| {
                event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(leads_to_ours))
            };
            if event.map_or(true, matters) {
                changed.notify_one();
            }
        })?;
        Ok(Self { watcher, paths, folders: BTreeSet::new() })
    }

    /// Says whether the watches can be relied on: a link may have changed while they were being set.
    fn renew(&mut self, files: &[Watched]) -> notify::Result<bool> {
        let (paths, folders) = places_to_watch(files);
        lock(&self.paths).clone_from(&paths);
        for folder in std::mem::replace(&mut self.folders, folders.clone()) {
            // It may be gone, and its watch with it.
            let _ = self.watcher.unwatch(&folder);
        }
        self.folders.iter().try_for_each(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))?;
        Ok(places_to_watch(files) == (paths, folders))
    }
}

/// The paths whose change matters, and the folders that report it.
fn places_to_watch(files: &[Watched]) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let paths: BTreeSet<_> = files.iter().flat_map(|file| grants::trail(&file.path)).collect();
    let nearest_folder = |path: &PathBuf| path.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned);
    let mut folders: BTreeSet<_> = paths.iter().filter_map(nearest_folder).collect();
    if cfg!(target_os = "macos") {
        // FSEvents hears a folder's whole tree. The root's links, such as /var, never change, and it is never quiet.
        folders.remove(Path::new("/"));
    }
    (paths, folders)
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    Some(Stamp {
        size: metadata.len(),
        modified: metadata.modified().ok(),
        #[cfg(unix)]
        identity: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
    })
}
