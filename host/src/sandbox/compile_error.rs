//! Why a module cannot become a program.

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
    Files(#[from] std::io::Error),
}
