//! Makes CPython's recursion checks work on WebAssembly.
//!
//! They measure the C stack, in linear memory. A function whose variables fit in wasm locals takes little
//! or none of that, so it could recurse until the engine's own stack traps. Each such function gets a larger frame.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_encoder::Instruction;
use wasmparser::Operator;

use super::module::{CoreModule, Function, encode};

/// With these, no recursion that was tried takes three times as much of the engine's stack as of the C stack.
const FRAME_BYTES: i32 = 160;
const INTERPRETER_PADDING_BYTES: i32 = 160;
/// Any recursion through Python code passes here, and through several small functions with no check.
const INTERPRETER: &str = "_PyEval_EvalFrameDefault";
/// The checks that are not inlined. The others read the stack pointer in place.
const CHECKS: [&str; 2] = ["Py_EnterRecursiveCall", "_Py_CheckRecursiveCall"];

pub(super) fn padded(cpython: &CoreModule<'_>) -> Result<HashMap<usize, Vec<u8>>> {
    let pointer = cpython.imported_globals.iter().position(|name| *name == "__stack_pointer");
    let pointer = pointer.context("CPython has no stack pointer")? as u32;
    let checks = Vec::from_iter(CHECKS.iter().filter_map(|name| Some(cpython.exports.get(name)?.index)));
    let mut bodies = HashMap::new();
    for (position, function) in cpython.functions.iter().enumerate() {
        let code = function.body.get_operators_reader()?.into_iter_with_offsets().collect::<Result<Vec<_>, _>>()?;
        let reads_pointer = |it: &Operator<'_>| *it == Operator::GlobalGet { global_index: pointer };
        let frame = match &code[..] {
            [(first, _), (Operator::I32Const { value }, _), ..] if reads_pointer(first) => *value,
            _ => 0,
        };
        let checks_depth = code.iter().any(|(operator, _)| match operator {
            Operator::Call { function_index } => checks.contains(function_index),
            other => frame == 0 && reads_pointer(other),
        });
        if cpython.position(INTERPRETER) == Some(position) {
            bodies.insert(position, with_padding(function, &code, pointer, INTERPRETER_PADDING_BYTES)?);
        } else if checks_depth && frame < FRAME_BYTES {
            bodies.insert(position, with_padding(function, &code, pointer, FRAME_BYTES - frame)?);
        }
    }
    Ok(bodies)
}

/// LLVM leaves a function only by `return` or at its end.
fn with_padding(
    function: &Function<'_>,
    code: &[(Operator<'_>, usize)],
    pointer: u32,
    padding: i32,
) -> Result<Vec<u8>> {
    let shift = |bytes| {
        use Instruction::{GlobalGet, GlobalSet, I32Add, I32Const};
        encode([GlobalGet(pointer), I32Const(bytes), I32Add, GlobalSet(pointer)])
    };
    let (bytes, start) = (function.body.as_bytes(), function.body.range().start);
    let (locals, _) = function.split()?;
    let (mut body, mut copied) = ([locals, &shift(-padding)].concat(), locals.len());
    for (_, exit) in code.iter().filter(|(operator, _)| *operator == Operator::Return).chain(code.last()) {
        body.extend(&bytes[copied..exit - start]);
        body.extend(shift(padding));
        copied = exit - start;
    }
    body.extend(&bytes[copied..]);
    Ok(body)
}
