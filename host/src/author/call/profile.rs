//! `--profile`: a file for the Firefox Profiler, and its headline on stderr.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use fxprof_processed_profile::{
    CategoryColor, CpuDelta, Frame, FrameFlags, FrameInfo, Profile, SamplingInterval, Timestamp,
};

use crate::author::build::outputs;
use crate::log;
use crate::sandbox::{Place, Sample, Timeline};

const PRODUCT: &str = "executa-wasm";
/// A sample weighs as many of these as it lasted, so the profiler's counts read as milliseconds.
const UNIT: Duration = Duration::from_millis(1);
const WAITING: &str = "(waiting)";
const SHOWN_FUNCTIONS: usize = 8;

pub(super) fn check_place(file: &Path) -> Result<()> {
    let is_ours = |bytes: Vec<u8>| bytes.is_empty() || bytes.starts_with(br#"{"meta":"#);
    let is_free = !file.exists() || file.is_file() && fs::read(file).is_ok_and(is_ours);
    ensure!(is_free, "--profile replaces only a profile, which {} is not; name another", file.display());
    Ok(())
}

pub(super) fn write(file: &Path, timelines: &[Timeline]) -> Result<()> {
    outputs::write(file, &serde_json::to_vec(&profile(timelines))?)?;
    headline(timelines).iter().for_each(|line| note!("{line}"));
    note!("Wrote {}, which https://profiler.firefox.com opens", file.display());
    Ok(())
}

fn profile(timelines: &[Timeline]) -> Profile {
    let start = timelines
        .iter()
        .filter_map(|timeline| Some(timeline.samples.first()?.began))
        .min()
        .unwrap_or_else(Instant::now);
    let stamp = |time: Instant| Timestamp::from_nanos_since_reference((time - start).as_nanos() as u64);
    let mut profile = Profile::new(PRODUCT, (SystemTime::now() - start.elapsed()).into(), SamplingInterval::from(UNIT));
    profile.set_symbolicated(true);
    let [own, library, waiting] =
        [("Yours", CategoryColor::Blue), ("Library", CategoryColor::Orange), ("Waiting", CategoryColor::Gray)]
            .map(|(name, colour)| profile.add_category(name, colour).into());
    for (number, timeline) in (1..).zip(timelines) {
        let process = profile.add_process(&timeline.module, number, stamp(start));
        let thread = profile.add_thread(process, number, stamp(start), true);
        let mut stacks = HashMap::new();
        for sample in &timeline.samples {
            let stack = *stacks.entry((sample.stack, sample.is_waiting)).or_insert_with(|| {
                let places = timeline.stacks[sample.stack].iter().rev();
                let labels = places.map(|place| (label(place), if place.is_own { own } else { library }));
                let frames = Vec::from_iter(labels.chain(sample.is_waiting.then(|| (WAITING.into(), waiting))).map(
                    |(label, category_pair)| FrameInfo {
                        frame: Frame::Label(profile.intern_string(&label)),
                        category_pair,
                        flags: FrameFlags::empty(),
                    },
                ));
                profile.intern_stack_frames(thread, frames.into_iter())
            });
            // Rounding each end, and not the length, keeps the sum true.
            let units = |time: Instant| ((time - start).as_nanos() / UNIT.as_nanos()) as i32;
            let weight = units(sample.began + sample.length) - units(sample.began);
            let busy = if sample.is_waiting { CpuDelta::ZERO } else { sample.length.into() };
            if weight > 0 {
                profile.add_sample(thread, stamp(sample.began), stack, busy, weight);
            }
        }
    }
    profile
}

/// Without the line, so that a function is one node of the call tree.
fn label(place: &Place) -> String {
    place.source.as_ref().map_or_else(|| place.function.clone(), |(file, _)| format!("{} ({file})", place.function))
}

/// Time in a library counts for the author's function that called it, and so does a closure's.
fn headline(timelines: &[Timeline]) -> Vec<String> {
    let mut times = HashMap::<String, Duration>::new();
    for Timeline { stacks, samples, .. } in timelines {
        for &Sample { stack, length, is_waiting, .. } in samples {
            let place = stacks[stack]
                .iter()
                .find(|place| place.is_own && !place.function.starts_with("{closure"))
                .or(stacks[stack].first());
            let name = place.filter(|_| !is_waiting).map_or(WAITING.into(), label);
            *times.entry(name).or_default() += length;
        }
    }
    let total: Duration = times.values().sum();
    if total.is_zero() {
        return vec!["The call ended before the first sample; give it more to do".to_owned()];
    }
    let mut times = Vec::from_iter(times);
    times.sort_by_key(|(_, time)| Reverse(*time));
    let line = |(name, time): &(String, Duration)| {
        format!("{:>8} ms {:>4.0} %  {}", time.as_millis(), 100.0 * time.div_duration_f64(total), log::clean(name))
    };
    times.iter().take(SHOWN_FUNCTIONS).map(line).collect()
}
