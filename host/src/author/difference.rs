//! Two values, as the lines in which they differ.

use std::time::Duration;

use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::log;

const CONTEXT_LINES: usize = 3;
const MAX_LINES: usize = 80;
const MAX_LINE_CHARS: usize = 200;
/// After this the difference is still right, but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// `-` starts a line that was expected, and `+` one that came.
pub(super) fn lines(expected: &Value, actual: &Value) -> Vec<String> {
    let (expected, actual) = (pieces(expected), pieces(actual));
    let (expected, actual) =
        (Vec::from_iter(expected.iter().map(String::as_str)), Vec::from_iter(actual.iter().map(String::as_str)));
    let difference = TextDiff::configure().timeout(SEARCH_TIME).diff_slices(&expected, &actual);
    let mut lines = Vec::new();
    for group in difference.grouped_ops(CONTEXT_LINES) {
        lines.extend((!lines.is_empty()).then(|| "  …".to_owned()));
        for change in group.iter().flat_map(|operation| difference.iter_changes(operation)) {
            let mark = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            lines.push(log::printable(format!("{mark} {}", change.value())));
        }
    }
    if let Some(more) = lines.len().checked_sub(MAX_LINES).filter(|&more| more > 1) {
        lines.splice(MAX_LINES.., [format!("  … and {more} more lines")]);
    }
    lines
}

/// A long string is cut at its line ends and then by length, so that what differs in it can be found.
fn pieces(value: &Value) -> Vec<String> {
    let mut pieces = Vec::new();
    for line in format!("{value:#}").lines().map(|line| line.strip_suffix(',').unwrap_or(line)) {
        if line.len() <= MAX_LINE_CHARS {
            pieces.push(line.to_owned());
            continue;
        }
        for part in line.split_inclusive(r"\n").map(|part| Vec::from_iter(part.chars())) {
            pieces.extend(part.chunks(MAX_LINE_CHARS).map(String::from_iter));
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_text_shows_only_around_its_changed_line() {
        let text = |fiftieth| String::from_iter((1..100).map(|n| format!("{}\n", if n == 50 { fiftieth } else { n })));
        let shown = lines(&json!(text(50)), &json!(text(0))).concat();
        assert_eq!(shown, r"  47\n  48\n  49\n- 50\n+ 0\n  51\n  52\n  53\n");
    }
}
