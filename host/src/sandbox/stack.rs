//! Where in its source a guest trapped.

use wasmtime::WasmBacktrace;
use wasmtime_wasi::I32Exit;

use super::end::Outcome;
use super::symbols::{Frame, Place, Symbols};
use crate::log::InstanceLog;

const MAX_LOGGED_PLACES: usize = 12;

/// Logs the stack of a trap, and gives its innermost line of the author's. `None` for a module that was built elsewhere.
pub async fn report(outcome: &Outcome, symbols: Symbols, log: &InstanceLog) -> Option<String> {
    let error = outcome.as_ref().ok()?.as_ref().err().filter(|error| !error.is::<I32Exit>() && symbols.are_kept())?;
    let frames = Vec::from_iter(error.downcast_ref::<WasmBacktrace>()?.frames().iter().map(Frame::from));
    let locate = move || {
        let places = symbols.locate(frames.iter());
        Vec::from_iter(frames.iter().flat_map(|frame| &places[frame]).cloned())
    };
    let mut stack = tokio::task::spawn_blocking(locate).await.ok()?;
    stack.dedup();
    let has_own_line = |place: &Place| place.is_own && place.source.is_some();
    let own = stack.iter().position(has_own_line).or_else(|| stack.iter().position(|place| place.source.is_some()))?;
    // What lies further in is mostly the language's own way to abort, and further out its way to start.
    let outermost = stack.iter().rposition(has_own_line).unwrap_or(stack.len());
    let shown = stack.iter().take(outermost + 1).skip(own.saturating_sub(1)).take(MAX_LOGGED_PLACES);
    log.stack(shown.map(ToString::to_string));
    Some(stack[own].to_string())
}
