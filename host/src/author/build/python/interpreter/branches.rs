//! Lets code run straight on where a branch is not taken.
//!
//! Cranelift puts the moves that a `br_if` needs right behind it, so the usual path jumps over them. CPython tests
//! for errors at every step. The same branch within an `if` is laid out after the code that follows it.

use std::mem;

use super::body::Op;
use super::module::CoreModule;

pub(super) fn move_aside(module: &mut CoreModule<'_>) {
    for body in &mut module.bodies {
        // For each open block, whether a branch to it leads forwards and carries no value.
        let mut is_plain = Vec::new();
        for op in mem::take(&mut body.code) {
            match op {
                Op::Block(result) | Op::If(result) => is_plain.push(result.is_none()),
                Op::Loop(_) => is_plain.push(false),
                Op::End => _ = is_plain.pop(),
                Op::BrIf(depth) if is_plain.iter().nth_back(depth as usize) == Some(&true) => {
                    body.code.extend([Op::If(None), Op::Br(depth + 1), Op::End]);
                    continue;
                }
                _ => {}
            }
            body.code.push(op);
        }
    }
}
