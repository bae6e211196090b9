//! Copies small and busy functions into their callers.
//!
//! CPython comes without link-time optimisation, and a call costs several times what it does natively:
//! each checks the stack and the epoch, and finds the memory again.

use std::mem;

use wasmparser::ValType;

use super::body::{Body, Heat, Op};
use super::module::CoreModule;

/// With its own callees copied in. Copying all larger ones gains nothing, as the code outgrows the CPU's caches.
const MOST_STEPS: usize = 32;
/// A larger one is copied where the call has this [`Heat`] for each of its steps.
const HEAT_FOR_A_STEP: u32 = 12;
const MOST_BUSY_STEPS: usize = 1500;
/// In a caller as large as the interpreter's loop, whose values already overflow the registers, a copy gains less.
const HUGE_STEPS: usize = 30_000;
const HEAT_FOR_A_STEP_IF_HUGE: u32 = 16;

/// Also takes functions from `library`, which `module` imports from.
pub(super) fn apply<'a>(module: &mut CoreModule<'a>, library: Option<&CoreModule<'a>>) {
    let is_small = |body: &&Body<'a>| body.size() <= MOST_STEPS;
    let port = |name: Option<&str>| {
        let library = library?;
        module.port(library.bodies.get(library.position_of(name?)?).filter(is_small)?, library)
    };
    // By the index of each function.
    let mut small = Vec::from_iter(module.imported_functions.iter().copied().map(port));
    let first_own = small.len();
    small.resize(first_own + module.bodies.len(), None);
    for position in callees_first(module) {
        let body = &mut module.bodies[position];
        expand(body, |function, _| small[function as usize].as_ref());
        small[first_own + position] = Some(&*body).filter(is_small).cloned();
    }
}

/// Comes last, so that a small function which calls a larger one has been copied while it was small.
pub(super) fn copy_where_busy(cpython: &mut CoreModule<'_>) {
    let first_own = cpython.imported_functions.len();
    let mut measured = vec![None; first_own + cpython.bodies.len()];
    for position in callees_first(cpython) {
        let body = &mut cpython.bodies[position];
        let price = if body.size() < HUGE_STEPS { HEAT_FOR_A_STEP } else { HEAT_FOR_A_STEP_IF_HUGE };
        expand(body, |function, heat| {
            let (callee, size): &(_, usize) = measured[function as usize].as_ref()?;
            (heat? as u32 >= price + size.ilog2()).then_some(callee)
        });
        let size = body.size();
        measured[first_own + position] =
            (body.heat().is_some() && (1..=MOST_BUSY_STEPS).contains(&size)).then(|| (body.clone(), size));
    }
}

/// The positions of its functions, each after those that it calls, except in a recursion.
fn callees_first(module: &CoreModule<'_>) -> Vec<usize> {
    let callees = |position: usize| {
        Vec::from_iter(module.bodies[position].code.iter().filter_map(|op| module.position(op.callee()?)))
    };
    let (mut order, mut is_seen) = (Vec::new(), vec![false; module.bodies.len()]);
    let mut path = vec![(None, Vec::from_iter(0..module.bodies.len()))];
    while let Some((caller, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(callee) if mem::replace(&mut is_seen[callee], true) => {}
            Some(callee) => path.push((Some(callee), callees(callee))),
            None => {
                order.extend(*caller);
                path.pop();
            }
        }
    }
    order
}

/// `choose` takes a function's index and the heat of a call of it, and gives its body if that is to be copied.
fn expand<'a: 'b, 'b>(caller: &mut Body<'a>, choose: impl Fn(u32, Option<Heat>) -> Option<&'b Body<'a>>) {
    let (mut heat, mut spare) = (None, Vec::new());
    for op in mem::take(&mut caller.code) {
        heat = op.heat().or(heat);
        match op.callee().and_then(|function| choose(function, heat)) {
            Some(callee) => append(caller, callee, heat, &mut spare),
            None => caller.code.push(op),
        }
    }
}

/// Ends `caller` with what a call of `callee` does, at a place of this `heat`. `spare` is for [`Body::borrow_locals`].
pub(super) fn append<'a>(
    caller: &mut Body<'a>,
    callee: &Body<'a>,
    heat: Option<Heat>,
    spare: &mut Vec<(ValType, u32)>,
) {
    let parameters = &callee.signature.parameters;
    let locals = caller.borrow_locals(parameters.iter().chain(&callee.locals), spare);
    // The copy has only this caller's share of the runs.
    let cooling = callee.heat().unwrap_or_default().saturating_sub(heat.unwrap_or_default());
    let local = |index: u32| locals[index as usize].1;
    caller.code.extend((0..parameters.len() as u32).rev().map(|index| Op::LocalSet(local(index))));
    for &(kind, index) in &locals[parameters.len()..] {
        caller.code.extend([Op::Zero(kind), Op::LocalSet(index)]);
    }
    caller.code.push(Op::Block(callee.signature.result));
    let mut depth = 0;
    for &op in &callee.code {
        match op {
            Op::Block(_) | Op::Loop(_) | Op::If(_) => depth += 1,
            Op::End => depth -= 1,
            _ => {}
        }
        caller.code.push(match op {
            Op::Return => Op::Br(depth),
            Op::LocalGet(index) => Op::LocalGet(local(index)),
            Op::LocalSet(index) => Op::LocalSet(local(index)),
            Op::LocalTee(index) => Op::LocalTee(local(index)),
            Op::Heat(heat) => Op::Heat(heat.saturating_sub(cooling)),
            same => same,
        });
    }
    caller.code.extend([Op::End].into_iter().chain(heat.map(Op::Heat)));
    spare.extend(locals);
}
