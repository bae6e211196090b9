mod identity;
mod layout;
mod runtimes;
mod starters;

use std::path::Path;
use std::{env, io};

fn main() -> io::Result<()> {
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    starters::lay_out(Path::new(&out_dir))?;
    runtimes::lay_out(Path::new(&out_dir))?;
    layout::order_functions(Path::new(&out_dir))?;
    identity::publish()
}
