//! Has Linux's linkers put side by side the functions that a start runs. Scattered, each few cost a page fault.

use std::path::Path;
use std::{env, fs, io};

/// Patterns of symbols, which `make start-functions` writes. One that no longer matches does no harm.
const FUNCTIONS: &str = include_str!("start-functions.txt");
/// They take no script that adds to their own layout.
const UNFIT_LINKERS: [&str; 3] = ["gold", "mold", "wild"];

pub fn order_functions(out_dir: &Path) -> io::Result<()> {
    let setting = |name| env::var(name).unwrap_or_default();
    let linker = setting("RUSTC_LINKER") + &setting("CARGO_ENCODED_RUSTFLAGS");
    let is_unfit = UNFIT_LINKERS.iter().any(|name| linker.contains(name));
    if setting("CARGO_CFG_TARGET_OS") != "linux" || setting("PROFILE") != "release" || is_unfit {
        return Ok(());
    }
    let in_any_section = |name| format!(".text.{name} .text.hot.{name} .text.unlikely.{name}\n");
    let sections = String::from_iter(FUNCTIONS.lines().map(in_any_section));
    let script = out_dir.join("start.ld");
    fs::write(&script, format!("SECTIONS {{ .text.start : {{ *(\n{sections}) }} }} INSERT BEFORE .text;\n"))?;
    println!("cargo::rustc-link-arg-bins=-T\ncargo::rustc-link-arg-bins={}", script.display());
    Ok(())
}
