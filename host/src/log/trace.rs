//! The trace: a JSON line for each event, masked as the log is. docs/developing.md lists the events.

use std::time::SystemTime;

use super::{mask_start, sink, trace_file};
use crate::protocol::{Json, Object};

/// Of one string.
pub const MAX_TEXT_BYTES: usize = 2 << 10;
/// Of one member of an event. A larger one is given as the start of its text.
const MAX_DETAIL_BYTES: usize = 16 << 10;

/// Whose event it is.
#[derive(Clone, Copy, Default)]
pub struct Subject<'a> {
    pub module: Option<&'a str>,
    pub instance: Option<u32>,
    pub invoke: Option<&'a str>,
}

pub fn is_on() -> bool {
    trace_file::path().is_some()
}

/// `details` is not called while the trace is off.
pub fn record(subject: Subject<'_>, event: &str, details: impl FnOnce() -> Object) {
    if !is_on() {
        return;
    }
    let name = |name: Option<&str>| name.map_or(Json::NULL, |name| mask_start(name, MAX_TEXT_BYTES).as_str().into());
    let mut line = Object::default()
        .with("time", humantime::format_rfc3339_micros(SystemTime::now()).to_string().as_str())
        .with("pid", std::process::id())
        .with("event", event)
        .with("module", name(subject.module))
        .with("instance", subject.instance.map_or(Json::NULL, Json::from))
        .with("invoke", name(subject.invoke));
    details().retain(|key, value| {
        line.set(key, fit_to_show(value));
        true
    });
    sink::TRACE.write(format!("{}\n", Json::from(line)));
}

fn fit_to_show(value: &Json) -> Json {
    let masked = value.map_scalars(|text| Some(mask_start(text, MAX_TEXT_BYTES)).filter(|shown| shown != text));
    if masked.to_bytes().len() <= MAX_DETAIL_BYTES {
        return masked;
    }
    mask_start(masked.to_bytes(), MAX_TEXT_BYTES).as_str().into()
}
