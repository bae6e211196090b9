//! Why a module cannot become a program.

use std::io;
use std::time::Duration;

use bytesize::ByteSize;

pub const TIME_VARIABLE: &str = "EXECUTA_WASM_COMPILE_TIME";
pub const MEMORY_VARIABLE: &str = "EXECUTA_WASM_COMPILE_MEMORY";

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("it is not valid WebAssembly for this host ({0:#}); build it again")]
    Invalid(wasmtime::Error),
    #[error("{0}")]
    Imports(String),
    #[error("it does not fit WASI as this host provides it ({0:#}); build for wasm32-wasip1 or wasm32-wasip2")]
    Link(wasmtime::Error),
    #[error("it has no entry point ({0}), so it is a library; build it as a program with a `main` function")]
    NoEntryPoint(&'static str),
    #[error("its files cannot be unpacked: {0}")]
    Files(#[from] io::Error),
    #[error(
        "compiling it took more than {} of processor time; split its largest functions, or raise {TIME_VARIABLE}",
        humantime::format_duration(*.0)
    )]
    OutOfTime(Duration),
    #[error(
        "compiling it took more than {} of memory; split its largest functions, or raise {MEMORY_VARIABLE}",
        ByteSize(*.0)
    )]
    OutOfMemory(u64),
    #[error("the compiler crashed on it ({0}); build it with other settings, and please report this")]
    Crashed(String),
    #[error("the compiler was ended before it had finished ({0}); check that the machine has memory to spare")]
    Interrupted(String),
    #[error("its compiled code cannot be loaded ({0:#}); check that the machine has memory to spare")]
    NotLoaded(wasmtime::Error),
    #[error("its compile was cancelled, as it is no longer wanted")]
    Unwanted,
}

impl CompileError {
    /// Whether the cause may be the machine's and not the module's, so that another try could succeed.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::Interrupted(_) | Self::NotLoaded(_) => true,
            Self::Files(error) => error.kind() != io::ErrorKind::InvalidData,
            Self::Invalid(_)
            | Self::Imports(_)
            | Self::Link(_)
            | Self::NoEntryPoint(_)
            | Self::OutOfTime(_)
            | Self::OutOfMemory(_)
            | Self::Crashed(_)
            | Self::Unwanted => false,
        }
    }
}
