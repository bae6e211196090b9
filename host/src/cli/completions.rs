use std::io::Write;
use std::process::ExitCode;

use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(executa-wasm completions bash)
  executa-wasm completions fish > ~/.config/fish/completions/executa-wasm.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    let name = command.get_name().to_owned();
    // clap_complete 4.6 spells a hyphen in the program's name two ways in a bash script, which
    // then completes nothing after the command. So the hyphen goes in last, where it is registered.
    let stand_in = if args.shell == Shell::Bash { name.replace('-', "_") } else { name.clone() };
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, &stand_in, &mut script);
    let script = String::from_utf8(script)?.replace(&format!(" {stand_in}\n"), &format!(" {name}\n"));
    std::io::stdout().write_all(script.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
