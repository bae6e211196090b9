//! Makes CPython's recursion checks work on WebAssembly.
//!
//! They measure the C stack, in linear memory. A function whose variables fit in wasm locals takes little
//! or none of that, so it could recurse until the engine's own stack traps. Each such function gets a larger frame.

use anyhow::{Context, Result};

use super::body::{Body, Op};
use super::module::CoreModule;

/// With these, no recursion that was tried takes three times as much of the engine's stack as of the C stack.
const FRAME_BYTES: i32 = 160;
const INTERPRETER_PADDING_BYTES: i32 = 160;
/// Any recursion through Python code passes here, and through several small functions with no check.
const INTERPRETER: &str = "_PyEval_EvalFrameDefault";
/// The checks that are not inlined. The others read the stack pointer in place.
const CHECKS: [&str; 2] = ["Py_EnterRecursiveCall", "_Py_CheckRecursiveCall"];

pub(super) fn pad(cpython: &mut CoreModule<'_>) -> Result<()> {
    let pointer = cpython.imported_global("__stack_pointer").context("CPython has no stack pointer")?;
    let checks = Vec::from_iter(CHECKS.iter().filter_map(|name| cpython.functions.get(name).copied().map(Op::Call)));
    let interpreter = cpython.position_of(INTERPRETER);
    for (position, body) in cpython.bodies.iter_mut().enumerate() {
        let frame = match body.code[..] {
            [Op::GlobalGet(global), Op::I32Const(bytes), ..] if global == pointer => bytes,
            _ => 0,
        };
        let checks_depth =
            body.code.iter().any(|op| checks.contains(op) || frame == 0 && *op == Op::GlobalGet(pointer));
        if interpreter == Some(position) {
            add_padding(body, pointer, INTERPRETER_PADDING_BYTES);
        } else if checks_depth && frame < FRAME_BYTES {
            add_padding(body, pointer, FRAME_BYTES - frame);
        }
    }
    Ok(())
}

/// LLVM leaves a function only by `return` or at its end.
fn add_padding(body: &mut Body<'_>, pointer: u32, padding: i32) {
    let shift = |bytes| [Op::GlobalGet(pointer), Op::I32Const(bytes), Op::I32Add, Op::GlobalSet(pointer)];
    let mut code = Vec::from(shift(-padding));
    for &op in &body.code {
        if op == Op::Return {
            code.extend(shift(padding));
        }
        code.push(op);
    }
    code.extend(shift(padding));
    body.code = code;
}
