//! Makes CPython's recursion checks work on WebAssembly.
//!
//! They measure the C stack, in linear memory. A function whose variables all fit in wasm locals takes
//! none of that, so it could recurse until the engine's own stack traps. Each such function gets a frame.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_encoder::Instruction;
use wasmparser::Operator;

use super::module::{CoreModule, Function, encode};

const FRAME_BYTES: i32 = 128;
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
        let has_frame = matches!(&code[..], [(first, _), (Operator::I32Const { .. }, _), ..] if reads_pointer(first));
        let checks_depth = code.iter().any(|(operator, _)| match operator {
            Operator::Call { function_index } => checks.contains(function_index),
            other => reads_pointer(other),
        });
        if checks_depth && !has_frame {
            bodies.insert(position, with_frame(function, &code, pointer)?);
        }
    }
    Ok(bodies)
}

/// LLVM leaves a function only by `return` or at its end.
fn with_frame(function: &Function<'_>, code: &[(Operator<'_>, usize)], pointer: u32) -> Result<Vec<u8>> {
    let shift = |bytes| {
        use Instruction::{GlobalGet, GlobalSet, I32Add, I32Const};
        encode([GlobalGet(pointer), I32Const(bytes), I32Add, GlobalSet(pointer)])
    };
    let (bytes, start) = (function.body.as_bytes(), function.body.range().start);
    let (locals, _) = function.split()?;
    let (mut body, mut copied) = ([locals, &shift(-FRAME_BYTES)].concat(), locals.len());
    for (_, exit) in code.iter().filter(|(operator, _)| *operator == Operator::Return).chain(code.last()) {
        body.extend(&bytes[copied..exit - start]);
        body.extend(shift(FRAME_BYTES));
        copied = exit - start;
    }
    body.extend(&bytes[copied..]);
    Ok(body)
}
