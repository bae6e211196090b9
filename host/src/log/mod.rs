//! The host's stderr. Anna keeps it in traces, so every line is masked and made
//! printable; and Anna may not be reading it, so writing never blocks. The same holds for the author's trace.

mod guest;
mod instance;
mod secrets;
mod sink;
mod stream;
mod subscriber;
pub mod trace;
mod trace_file;
mod wiretap;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex};

pub use guest::GuestLog;
pub use instance::InstanceLog;
pub use secrets::{MASK, MIN_PART_BYTES};
pub use sink::flush;
pub use stream::{GuestStream, LastWords, is_own_go_code};
pub use subscriber::init;
pub use trace_file::is_trace_file;
pub use wiretap::Wiretap;

use self::secrets::Secrets;
use crate::grants::{MaskStream, Masker};

const GUEST_TARGET: &str = "executa_wasm::guest";
/// Messages quote guests, and go into the log, errors and `health`.
const MAX_MESSAGE_BYTES: usize = 8 << 10;
/// Bounds what a guest can make the host remember by being refused in ever new ways.
const MAX_DISTINCT_WARNINGS: usize = 256;

static SECRETS: LazyLock<Mutex<Secrets>> = LazyLock::new(Mutex::default);
static SETTINGS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// From now on, `value` is masked in the log and by [`clean`]. Each use of it should say so again.
pub fn hide(value: &str) {
    crate::lock(&SECRETS).note_use(value);
}

/// Likewise, unless the credential is a setting.
pub fn hide_credential(name: &str, value: &str) {
    if !crate::lock(&SETTINGS).contains(name) {
        hide(value);
    }
}

/// Anna's form says that these credentials are not secret, and an error must be able to name their folders.
pub fn show_settings<'a>(names: impl Iterator<Item = &'a str>) {
    crate::lock(&SETTINGS).extend(names.map(str::to_owned));
}

/// Text that is safe to show: masked, of bounded length, on one line, and unable to drive a terminal.
pub fn clean(text: &str) -> String {
    clean_start(text.as_bytes(), MAX_MESSAGE_BYTES)
}

fn clean_start(text: &[u8], limit: usize) -> String {
    printable(mask_start(text, limit))
}

/// Up to `limit` bytes of `text`, masked, and an ellipsis if it had more.
pub fn mask_start(text: impl AsRef<[u8]>, limit: usize) -> String {
    let masked = match text.as_ref().split_at_checked(limit) {
        // The cut may fall inside a secret, whose start a stream holds back.
        Some((start, [_, ..])) => [&MaskStream::default().feed(&masker(), start), "…".as_bytes()].concat(),
        _ => masker().mask(text.as_ref()),
    };
    String::from_utf8_lossy(&masked).into_owned()
}

/// Logs each distinct warning once.
#[derive(Default)]
pub struct Once(Mutex<BTreeSet<String>>);

impl Once {
    pub fn warn(&self, message: &str) {
        self.warn_about(message, message);
    }

    /// Logs only the first warning about each `subject`.
    pub fn warn_about(&self, subject: &str, message: &str) {
        let mut seen = crate::lock(&self.0);
        if seen.len() < MAX_DISTINCT_WARNINGS
            && seen.insert(subject[..subject.floor_char_boundary(MAX_MESSAGE_BYTES)].into())
        {
            tracing::warn!("{message}");
        }
    }
}

fn masker() -> Arc<Masker> {
    crate::lock(&SECRETS).masker()
}

/// Text on one line, which cannot drive a terminal.
pub fn printable(text: impl AsRef<[u8]>) -> String {
    let reorders_text = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    String::from_utf8_lossy(text.as_ref()).replace(|c: char| c.is_control() || reorders_text(c), " ")
}
