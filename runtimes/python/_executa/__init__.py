"""The runtime that `executa-wasm build` puts around a Python program."""
