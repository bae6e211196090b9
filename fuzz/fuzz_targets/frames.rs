//! Any bytes, cut anywhere, give frames that are written as one line and read back unchanged.

#![no_main]

use executa_wasm_fuzz::protocol::{Frame, Line, LineSplitter, Malformed, Manifest, RpcError};

const LINE_LIMIT: usize = 2048;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut splitter = LineSplitter::with_limit(LINE_LIMIT);
    for chunk in bytes.chunks(1 + bytes.len() % 61) {
        splitter.feed(chunk, check);
    }
    splitter.finish(check);
    if let Ok(manifest) = Manifest::parse(bytes) {
        assert!(Manifest::parse(manifest.json.pretty().as_bytes()).is_ok());
    }
});

fn check(line: Line) {
    let parsed = match line {
        Line::Complete(text) => Frame::parse(&text),
        Line::TooLong { head } => Err(Malformed::too_long(&head)),
        Line::Endless => return,
    };
    let frame = parsed.unwrap_or_else(|Malformed { fault, id, .. }| {
        Frame::error(id.unwrap_or_else(|| 0.into()), RpcError::from(&fault))
    });
    let written = frame.encode().into_bytes();
    let text = written.slice(..written.len() - 1);
    assert!(!text.contains(&b'\n') && !text.contains(&b'\r') && str::from_utf8(&text).is_ok());
    assert_eq!(Frame::parse(&text).unwrap().encode().into_bytes(), written);
}
