//! Turns this crate's `tracing` events into lines. Nothing uses spans, so no registry of them is set up.

use std::fmt;

use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

use super::{GUEST_TARGET, clean, sink};

const LEVEL_VARIABLE: &str = "EXECUTA_WASM_LOG";

struct Lines(LevelFilter);

pub fn init() {
    let setting = std::env::var(LEVEL_VARIABLE).ok().filter(|level| !level.is_empty());
    let level = setting.map_or(Ok(LevelFilter::INFO), |level| level.trim().parse());
    // Fails only if a subscriber is set already, and then that one serves.
    let _ = tracing::subscriber::set_global_default(Lines(*level.as_ref().unwrap_or(&LevelFilter::INFO)));
    if level.is_err() {
        tracing::warn!("{LEVEL_VARIABLE} must be off, error, warn, info or debug; using info");
    }
}

impl Subscriber for Lines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= self.0 && metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0)
    }

    fn event(&self, event: &Event<'_>) {
        let mut message = String::new();
        event.record(&mut |_: &tracing::field::Field, value: &dyn fmt::Debug| message = format!("{value:?}"));
        let prefix = match *event.metadata().level() {
            _ if event.metadata().target() == GUEST_TARGET => "",
            Level::ERROR => "executa-wasm: error: ",
            Level::WARN => "executa-wasm: warning: ",
            _ => "executa-wasm: ",
        };
        sink::STDERR.write(format!("{prefix}{}\n", clean(&message)));
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
