//! Explains a module that was built for something other than WASI.

use wasmparser::{Parser, Payload};

const PREVIEW1: &str = "wasi_snapshot_preview1";
pub const HTTP: &str = "executa_http_v1";
const PREVIEW2_PACKAGES: &[&str] = &["cli", "clocks", "filesystem", "http", "io", "random", "sockets"];
const MAX_LISTED: usize = 5;

/// Runs before the compile, which would fail less clearly or take long for nothing.
pub fn check_core(wasm: &[u8]) -> Result<(), String> {
    let mut foreign = Vec::new();
    for payload in Parser::new(0).parse_all(wasm).map_while(Result::ok) {
        if let Payload::ImportSection(section) = payload {
            let imports = section
                .into_imports()
                .map_while(Result::ok)
                .filter(|import| ![PREVIEW1, HTTP].contains(&import.module));
            foreign.extend(imports.map(|import| format!("{}::{}", import.module, import.name)));
            break;
        }
    }
    let any = |marks: &[&str]| foreign.iter().any(|import| marks.iter().any(|mark| import.contains(mark)));
    let advice = if any(&["executa_http_"]) {
        "it was built for a newer host; update executa-wasm"
    } else if any(&["gojs::", "go::"]) {
        "it looks built with GOOS=js; use GOOS=wasip1"
    } else if any(&["wbindgen", "wbg::"]) {
        "it looks built for wasm32-unknown-unknown with wasm-bindgen; build for wasm32-wasip1"
    } else if any(&["emscripten"]) {
        "it looks built with Emscripten; use `zig cc --target=wasm32-wasi` or the WASI SDK"
    } else if any(&["thread-spawn"]) {
        "it looks built for wasm32-wasip1-threads, and the sandbox has no threads; build for wasm32-wasip1"
    } else if any(&["wasi_unstable::"]) {
        "it is built for WASI preview 0; build it with a current toolchain"
    } else {
        "it looks built for wasm32-unknown-unknown or another host, or a library was not linked; build for wasm32-wasip1"
    };
    explain(&foreign, advice)
}

/// Says which of a component's imports are not WASI 0.2, once linking has failed.
pub fn check_component<'a>(imports: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let is_ours = |import: &str| {
        let package = import.strip_prefix("wasi:").and_then(|rest| rest.split_once('/'));
        package.is_some_and(|(package, rest)| PREVIEW2_PACKAGES.contains(&package) && rest.contains("@0.2."))
    };
    let foreign: Vec<_> = imports.filter(|import| !is_ours(import)).map(str::to_owned).collect();
    explain(
        &foreign,
        "it looks built for another host's world; build for wasm32-wasip2, the wasi:cli/command world of WASI 0.2",
    )
}

fn explain(foreign: &[String], advice: &str) -> Result<(), String> {
    if foreign.is_empty() {
        return Ok(());
    }
    let mut listed = foreign[..foreign.len().min(MAX_LISTED)].join(", ");
    if foreign.len() > MAX_LISTED {
        listed += &format!(" and {} more", foreign.len() - MAX_LISTED);
    }
    Err(format!("it imports {listed}, which the host does not provide: {advice}"))
}
