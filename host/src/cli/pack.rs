use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::author::pack::{self, Request};
use crate::author::platform::Platform;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  executa-wasm pack --hosts https://example.com/releases/v0.1.0 --hosts-key minisign.pub\n  executa-wasm pack --hosts ~/executa-wasm-release"
)]
pub struct Args {
    /// The folder that holds executa-wasm.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Anna's platform keys, such as linux-x86_64 [default: all five with --hosts, else this machine's]
    #[arg(long, value_name = "KEY", num_args = 1.., value_delimiter = ',')]
    platform: Vec<Platform>,
    /// The URL or the folder that has the files of a release of executa-wasm
    #[arg(long, value_name = "URL|DIR")]
    hosts: Option<PathBuf>,
    /// The public key that signed that release, or its .pub file; needed with a URL
    #[arg(long, value_name = "KEY", requires = "hosts")]
    hosts_key: Option<String>,
    /// Where the archives go [default: dist in the project's folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Ship no compiled code: archives are smaller, and the first call after an install waits for the compiler
    #[arg(long)]
    no_compile: bool,
}

pub fn run(Args { dir, platform, hosts, hosts_key, out, no_compile }: Args) -> anyhow::Result<ExitCode> {
    let request = Request { project: dir, platforms: platform, hosts, hosts_key, out, compiles: !no_compile };
    let packed = pack::pack(&request)?;
    writeln!(std::io::stderr(), "{}", packed.rights)?;
    for warning in packed.warnings {
        writeln!(std::io::stderr(), "warning: {warning}")?;
    }
    for archive in packed.archives {
        writeln!(std::io::stdout(), "{}", archive.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
