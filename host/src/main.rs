fn main() -> std::process::ExitCode {
    executa_wasm::main()
}
