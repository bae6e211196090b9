//! On Linux, has a release build put the functions of a start and of a call side by side.
//! Strewn over 18 MB of code, they cost a page fault or a TLB miss each.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// Written by `make link-order`. A name that is out of date only loses its place.
const SCRIPT: &str = "build/link_order.ld";

pub fn apply(out_dir: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let flag = format!("-Wl,-T,{}", std::path::absolute(SCRIPT)?.display());
    if variable("CARGO_CFG_TARGET_OS") == "linux" && variable("PROFILE") == "release" && linker_takes(&flag, out_dir)? {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
    Ok(())
}

/// gold and mold do not.
fn linker_takes(flag: &str, out_dir: &Path) -> io::Result<bool> {
    let probe = out_dir.join("probe.rs");
    fs::write(&probe, "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(probe).arg("--out-dir").arg(out_dir).args(["--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={flag}")).output()?.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
