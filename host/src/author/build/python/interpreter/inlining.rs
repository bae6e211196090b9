//! Copies small functions into their callers.
//!
//! CPython comes without link-time optimisation, and a call costs several times what it does natively:
//! each checks the stack and the epoch, and finds the memory again.

use std::mem;

use wasmparser::ValType;

use super::body::{Body, Op};
use super::module::CoreModule;

/// With its own callees copied in. Copying all larger ones gains nothing, as the code outgrows the CPU's caches.
const MOST_STEPS: usize = 30;
/// Larger ones that pay all the same: they run for most calls, objects, lookups and matches.
const BUSIEST: [&str; 11] = [
    "_PyThreadState_PushFrame",
    "_PyThreadState_PopFrame",
    "_PyFrame_PushUnchecked",
    "_PyFrame_ClearExceptCode",
    "PyObject_Malloc",
    "PyObject_Free",
    "gc_alloc",
    "_PyObject_GC_Link",
    "PyObject_GC_UnTrack",
    "unicodekeys_lookup_unicode",
    "sre_ucs1_charset",
];

/// Also takes functions from `library`, which `module` imports from.
pub(super) fn apply<'a>(module: &mut CoreModule<'a>, library: Option<&CoreModule<'a>>) {
    let is_small = |body: &&Body<'a>| body.code.len() <= MOST_STEPS;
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
        expand(body, &small);
        small[first_own + position] = Some(&*body).filter(is_small).cloned();
    }
}

/// Comes last, so that a small function which calls one of them has been copied while it was small.
pub(super) fn copy_the_busiest(cpython: &mut CoreModule<'_>) {
    let first_own = cpython.imported_functions.len();
    let mut copied = vec![None; first_own + cpython.bodies.len()];
    let busiest =
        Vec::from_iter(cpython.names.iter().filter(|it| BUSIEST.contains(&it.name)).map(|it| it.index as usize));
    for position in callees_first(cpython) {
        let body = &mut cpython.bodies[position];
        expand(body, &copied);
        copied[first_own + position] = busiest.contains(&(first_own + position)).then(|| body.clone());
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

fn expand<'a>(caller: &mut Body<'a>, small: &[Option<Body<'a>>]) {
    let mut spare = Vec::new();
    for op in mem::take(&mut caller.code) {
        match op.callee().and_then(|function| small[function as usize].as_ref()) {
            Some(callee) => append(caller, callee, &mut spare),
            None => caller.code.push(op),
        }
    }
}

/// Ends `caller` with what a call of `callee` does. `spare` has the locals that earlier copies have finished with.
pub(super) fn append<'a>(caller: &mut Body<'a>, callee: &Body<'a>, spare: &mut Vec<(ValType, u32)>) {
    let parameters = &callee.signature.parameters;
    let locals = Vec::from_iter(parameters.iter().chain(&callee.locals).map(|&kind| {
        match spare.iter().position(|(spare_kind, _)| *spare_kind == kind) {
            Some(at) => spare.swap_remove(at),
            None => (kind, caller.add_local(kind)),
        }
    }));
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
            same => same,
        });
    }
    caller.code.push(Op::End);
    spare.extend(locals);
}
