//! Samples the stacks of running guests at each epoch, for a profile.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use wasmtime::WasmBacktrace;

use super::symbols::{Frame, Place, Symbols};
use crate::lock;

/// About ten minutes of one guest. Later ones are dropped.
const MAX_SAMPLES: usize = 300_000;

#[derive(Default)]
pub struct Sampler(Mutex<Vec<Arc<Track>>>);

/// The samples of one instance.
pub struct Track {
    module: String,
    symbols: Symbols,
    state: Mutex<State>,
}

struct State {
    /// Each stack that was seen, the innermost frame first, and its number.
    stacks: HashMap<Vec<Frame>, usize>,
    samples: Vec<Sample>,
    sampled_to: Instant,
    /// Since the last sample.
    waited: Duration,
    waiting_since: Option<Instant>,
}

/// A stretch of time, and where the guest was at its end.
#[derive(Clone, Copy)]
pub struct Sample {
    pub stack: usize,
    pub began: Instant,
    pub length: Duration,
    /// For Anna, a server, a file or a timer.
    pub is_waiting: bool,
}

pub struct Timeline {
    pub module: String,
    /// By their numbers, each with the innermost place first.
    pub stacks: Vec<Vec<Place>>,
    pub samples: Vec<Sample>,
}

impl Sampler {
    pub(super) fn add_track(&self, module: &str, symbols: Symbols) -> Arc<Track> {
        let state = State {
            stacks: HashMap::new(),
            samples: Vec::new(),
            sampled_to: Instant::now(),
            waited: Duration::ZERO,
            waiting_since: None,
        };
        lock(&self.0).push_mut(Track { module: module.into(), symbols, state: state.into() }.into()).clone()
    }

    pub fn timelines(&self) -> Vec<Timeline> {
        lock(&self.0).iter().map(|track| track.timeline()).collect()
    }
}

impl Track {
    pub(super) fn on_waiting(&self) {
        lock(&self.state).waiting_since = Some(Instant::now());
    }

    pub(super) fn on_running(&self) {
        let state = &mut *lock(&self.state);
        state.waited += state.waiting_since.take().map_or(Duration::ZERO, |since| since.elapsed());
    }

    /// An epoch that passes during a wait interrupts the guest as soon as it goes on, and so close to where it waited.
    pub(super) fn sample(&self, backtrace: &WasmBacktrace) {
        let state = &mut *lock(&self.state);
        if state.samples.len() >= MAX_SAMPLES {
            return;
        }
        let next = state.stacks.len();
        let stack = *state.stacks.entry(backtrace.frames().iter().map(Frame::from).collect()).or_insert(next);
        let (began, waited) =
            (std::mem::replace(&mut state.sampled_to, Instant::now()), std::mem::take(&mut state.waited));
        let busy = (state.sampled_to - began).saturating_sub(waited);
        let stretches =
            [(began, busy, false), (began + busy, waited, true)].into_iter().filter(|(_, length, _)| !length.is_zero());
        state.samples.extend(stretches.map(|(began, length, is_waiting)| Sample { stack, began, length, is_waiting }));
    }

    fn timeline(&self) -> Timeline {
        let state = lock(&self.state);
        let places = self.symbols.locate(state.stacks.keys().flatten());
        let mut stacks = vec![Vec::new(); state.stacks.len()];
        for (frames, &number) in &state.stacks {
            stacks[number] = frames.iter().flat_map(|frame| &places[frame]).cloned().collect();
        }
        Timeline { module: self.module.clone(), stacks, samples: state.samples.clone() }
    }
}
