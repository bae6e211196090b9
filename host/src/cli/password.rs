//! The password of a signing key.

use anyhow::{Context, ensure};

pub const VARIABLE: &str = "EXECUTA_WASM_KEY_PASSWORD";

pub fn existing() -> anyhow::Result<String> {
    std::env::var(VARIABLE).or_else(|_| prompt("Password: "))
}

pub fn new() -> anyhow::Result<String> {
    let password = std::env::var(VARIABLE).or_else(|_| {
        let password = prompt("Password for the new key: ")?;
        ensure!(prompt("Once more: ")? == password, "the two passwords differ; no key was written");
        Ok(password)
    })?;
    ensure!(!password.is_empty(), "the password is empty; for a key with none, pass --no-password");
    Ok(password)
}

fn prompt(text: &str) -> anyhow::Result<String> {
    rpassword::prompt_password(text)
        .with_context(|| format!("there is no terminal to ask for the key's password; set {VARIABLE}"))
}
