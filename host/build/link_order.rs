//! On Linux, has a release build put the functions of a start and of a call side by side.
//! Strewn over 18 MB of code, they cost a page fault or a TLB miss each.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// Written by `make link-order`. A name that is out of date only loses its place.
const SCRIPT: &str = "build/link_order.ld";
/// What LLD writes into a program's `.comment` section.
const LLD_STAMP: &[u8] = b"Linker: LLD";

pub fn apply(out_dir: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let flag = format!("-Wl,-T,{}", std::path::absolute(SCRIPT)?.display());
    if variable("CARGO_CFG_TARGET_OS") == "linux" && variable("PROFILE") == "release" && lld_takes(&flag, out_dir)? {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
    Ok(())
}

/// Only LLD will do: gold refuses the script, and GNU ld spends more than a quarter of an hour on its patterns.
fn lld_takes(flag: &str, out_dir: &Path) -> io::Result<bool> {
    let probe = out_dir.join("probe.rs");
    fs::write(&probe, "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(probe).arg("--out-dir").arg(out_dir).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if !rustc.arg(format!("-Clink-arg={flag}")).output()?.status.success() {
        return Ok(false);
    }
    let program = fs::read(out_dir.join("probe"))?;
    Ok(program.windows(LLD_STAMP.len()).any(|bytes| bytes == LLD_STAMP))
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
