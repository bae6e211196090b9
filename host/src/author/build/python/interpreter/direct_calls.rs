//! Calls the usual targets of a pointer by name.
//!
//! A call through the table checks its bounds and the target's type, in two loads that often miss the CPU's cache.
//! Comparing the pointer first costs less, and the direct call can be inlined.

use std::mem;

use wasmparser::ValType;

use super::body::{Heat, Op};
use super::module::CoreModule;

const I32_EQ: Op<'_> = Op::Other(&[0x46]);

pub(super) struct Target {
    /// Which of the caller's calls through a pointer it is for.
    pub(super) call: usize,
    /// Where `function` is in the table, which no library changes once it is linked.
    pub(super) slot: i32,
    pub(super) function: u32,
    pub(super) heat: Heat,
}

/// The `targets` of each call are tried in their order.
pub(super) fn add(module: &mut CoreModule<'_>, position: usize, targets: &[Target]) {
    let mut body = module.bodies[position].clone();
    let (mut calls, mut heat, mut spare) = (0.., 0, Vec::new());
    for op in mem::take(&mut body.code) {
        heat = op.heat().unwrap_or(heat);
        let Op::CallIndirect(type_index) = op else {
            body.code.push(op);
            continue;
        };
        let (call, signature) = (calls.next(), &module.types[type_index as usize]);
        let fits = |function| module.position(function).is_some_and(|at| module.bodies[at].signature == *signature);
        let targets = Vec::from_iter(targets.iter().filter(|it| Some(it.call) == call && fits(it.function)));
        if targets.is_empty() {
            body.code.push(op);
            continue;
        }
        let locals = body.borrow_locals(signature.parameters.iter().chain([&ValType::I32]), &mut spare);
        let operands = Vec::from_iter(locals.iter().map(|&(_, local)| Op::LocalGet(local)));
        let (arguments, pointer) = operands.split_at(signature.parameters.len());
        body.code.extend(locals.iter().rev().map(|&(_, local)| Op::LocalSet(local)));
        body.code.push(Op::Block(signature.result));
        for target in targets {
            let test = [Op::I32Const(target.slot), I32_EQ, Op::If(None), Op::Heat(target.heat)];
            let call = [Op::Call(target.function), Op::Br(1), Op::End, Op::Heat(heat)];
            body.code.extend([pointer, &test, arguments, &call].concat());
        }
        body.code.extend(operands.into_iter().chain([op, Op::End, Op::Heat(heat)]));
        spare.extend(locals);
    }
    module.bodies[position] = body;
}
