//! A session from its start to its end, with the chores that run beside it.

use std::future::poll_fn;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::JoinSet;

use super::event::{Event, Events};
use super::pump::Pump;
use super::purpose::Purpose;
use super::session::Session;
use super::{update, watch};
use crate::config::{Config, ConfigError, Places};
use crate::grants::MountRules;
use crate::sandbox::{self, Instruments, Scratch};

/// From `stop` to the end, whatever the guests and the reader do.
const STOP_LIMIT: Duration = Duration::from_millis(600);
/// The sweep is in no hurry, and start-up is.
const SWEEP_AFTER: Duration = Duration::from_millis(100);

/// A session whose modules are loading, and which has yet to be given its streams.
pub struct Server {
    config: Arc<Config>,
    places: Places,
    scratch: Arc<Scratch>,
    watcher: Option<watch::Watcher>,
    session: Session,
    sender: Events,
    events: UnboundedReceiver<Event>,
}

impl Server {
    /// Checks the config against this machine. Needs no runtime, so that loading can begin before there is one.
    pub fn new(config: Config, purpose: Purpose, instruments: &Instruments) -> Result<Self, ConfigError> {
        sandbox::share_one_heap();
        let places = Places::from_environment();
        let config = Arc::new(config);
        let rules = MountRules::new(config.clone(), places.clone())?;
        let scratch = Scratch::new(places.scratch());
        let (sender, events) = mpsc::unbounded_channel();
        // Noted before the first read, so that no change can fall between the two.
        let watcher = (purpose == Purpose::Serve).then(|| watch::Watcher::new(&config, &places));
        let session = Session::new(config.clone(), &places, &rules, &scratch, purpose, &sender, instruments);
        Ok(Self { config, places, scratch, watcher, session, sender, events })
    }

    /// Serves until `input` ends and all is answered, `output` closes, or `stop` completes.
    pub async fn serve(
        self,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
        stop: impl Future<Output = ()> + Send + 'static,
    ) {
        let Self { config, places, scratch, watcher, session, sender, events } = self;
        let mut chores = JoinSet::new();
        if let Some(watcher) = watcher {
            chores.spawn(watcher.run(sender.clone()));
            for index in 0..config.modules.len() {
                chores.spawn(update::poll(index, config.clone(), places.clone(), sender.clone()));
            }
        }
        let sweeper = scratch.clone();
        chores.spawn(async move {
            tokio::time::sleep(SWEEP_AFTER).await;
            tokio::task::spawn_blocking(move || sweeper.sweep());
        });
        let mut pump = Pump::new(session, events, input, output);
        // It is polled twice in every call, and a task's handle is cheaper to poll than signals are.
        let mut stop = tokio::spawn(stop);
        let was_stopped = tokio::select! {
            biased;
            () = poll_fn(|context| pump.poll(context)) => false,
            _ = &mut stop => true,
        };
        let began = Instant::now();
        if was_stopped || pump.is_output_closed() {
            pump.terminate();
            drop(tokio::time::timeout(STOP_LIMIT, poll_fn(|context| pump.poll(context))).await);
        }
        drop(pump);
        // What a hurried exit leaves behind, the next host sweeps up.
        let clearing = tokio::task::spawn_blocking(move || scratch.clear());
        tokio::select! {
            _ = clearing => {}
            _ = &mut stop, if !was_stopped => {}
            () = tokio::time::sleep_until((began + STOP_LIMIT + STOP_LIMIT / 4).into()), if was_stopped => {}
        }
    }
}
