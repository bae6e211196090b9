//! Has CPython count what it runs, for `make python-profile`. Only that builds a host with the feature `count-python`.
//!
//! `sys._is_interned(array)` then starts the counting, into a `bytearray` of 32-bit numbers. The lines that are printed here say which is which.

use std::mem;

use anyhow::{Context, Result};
use wasmparser::ValType;

use super::body::Op;
use super::module::CoreModule;

const STARTER: &str = "sys__is_interned";
/// Holds the array's address, or 0. It is at the far end of the stack, which nothing reaches.
const CELL: i32 = 8;
/// Each call through a pointer has a counter for each slot of the table.
const SLOTS: i32 = 1 << 14;
const COUNTER_BYTES: i32 = 4;
const I32_AND: Op<'_> = Op::Other(&[0x71]);
const I32_MUL: Op<'_> = Op::Other(&[0x6c]);
const LOAD: Op<'_> = Op::Other(&[0x28, 2, 0]);
const STORE: Op<'_> = Op::Other(&[0x36, 2, 0]);

pub(super) fn apply(cpython: &mut CoreModule<'_>, slots: &[(i32, u32)]) -> Result<()> {
    let named = Vec::from_iter(cpython.named_bodies());
    for &(slot, function) in slots {
        let name = named.iter().find(|(_, position)| cpython.position(function) == Some(*position));
        println!("slot {slot} {}", name.context("a function has no name")?.0);
    }
    let mut next = 0;
    for &(name, position) in &named {
        let body = &mut cpython.bodies[position];
        let [address, pointer] = [ValType::I32; 2].map(|kind| body.add_local(kind));
        let (mut stretches, mut calls) = (Vec::new(), Vec::new());
        let mut count = |list: &mut Vec<i32>, width: i32| {
            list.push(next);
            next += width;
            increment(next - width, width, pointer, address)
        };
        for op in mem::replace(&mut body.code, count(&mut stretches, 1)) {
            if let Op::CallIndirect(_) = op {
                body.code.push(Op::LocalTee(pointer));
                body.code.extend(count(&mut calls, SLOTS));
            }
            body.code.push(op);
            if op.ends_stretch() {
                body.code.extend(count(&mut stretches, 1));
            }
        }
        println!("function {name} {}", serde_json::json!([stretches, calls]));
    }
    println!("counters {next} {SLOTS}");

    let &(_, starter) = named.iter().find(|(name, _)| *name == STARTER).context("it lacks the starter")?;
    let [content, truth] = ["PyByteArray_AsString", "PyBool_FromLong"].map(|name| Op::Call(cpython.functions[name]));
    cpython.bodies[starter].code = vec![Op::I32Const(CELL), Op::LocalGet(1), content, STORE, Op::I32Const(1), truth];
    Ok(())
}

/// Adds 1 to one of the `width` counters from `first` on, which the local `pointer` picks. `address` is a local to work in.
fn increment(first: i32, width: i32, pointer: u32, address: u32) -> Vec<Op<'static>> {
    use Op::{End, I32Add, I32Const, If, LocalGet, LocalTee};

    let is_counting = [I32Const(CELL), LOAD, LocalTee(address)];
    let number = [LocalGet(pointer), I32Const(width - 1), I32_AND, I32Const(first), I32Add];
    let place = [I32Const(COUNTER_BYTES), I32_MUL, LocalGet(address), I32Add, LocalTee(address)];
    let add = [LocalGet(address), LOAD, I32Const(1), I32Add, STORE];
    [&is_counting[..], &[If(None)], &number, &place, &add, &[End]].concat()
}
