//! Lets the usual path through a function run straight on.

use std::collections::HashMap;
use std::mem;

use super::body::{Heat, Op};
use super::module::CoreModule;

/// A stretch is cold if it runs less often than its function by this much.
const COLDER_BY: Heat = 6;

/// Cranelift puts the moves that a `br_if` needs right behind it, so the usual path jumps over them. CPython tests
/// for errors at every step. The same branch within an `if` is laid out after the code that follows it.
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

/// Has the compiler put cold stretches behind the rest, which then fills fewer lines of the CPU's cache.
pub(super) fn mark_the_cold(module: &mut CoreModule<'_>) {
    for body in &mut module.bodies {
        let Some(limit) = body.heat().and_then(|calls| calls.checked_sub(COLDER_BY)) else { continue };
        let mut marks = marks(&body.code, limit);
        for (at, op) in mem::take(&mut body.code).into_iter().enumerate() {
            body.code.extend(marks.remove(&at).into_iter().flatten().chain([op]));
        }
    }
}

/// The steps to put before each position, so that an unlikely branch leads to every stretch that is no warmer than `limit`.
/// Cranelift takes only that one stretch for cold. A branch that is always taken costs nothing, and can carry the hint.
fn marks(code: &[Op<'_>], limit: Heat) -> HashMap<usize, Vec<Op<'static>>> {
    let always = |depth| [Op::I32Const(1), Op::Unlikely, Op::BrIf(depth)];
    // For each open block, whether it is plain, and then the position and depth of a `br` to its end.
    let (mut open, mut marks) = (Vec::new(), HashMap::new());
    for (at, &op) in code.iter().enumerate() {
        let mut way_in = None;
        match op {
            Op::Block(result) | Op::If(result) => open.push((result.is_none(), None)),
            Op::Loop(_) => open.push((false, None)),
            Op::End => way_in = open.pop().and_then(|(_, exit)| exit),
            Op::Br(depth) => {
                if let Some((true, exit)) = open.iter_mut().nth_back(depth as usize) {
                    exit.get_or_insert((at, depth));
                }
            }
            _ => {}
        }
        let stretch = &code[at + 1..];
        if !op.ends_stretch() || stretch.iter().map_while(Op::heat).last().is_none_or(|heat| heat > limit) {
            continue;
        }
        let is_empty = matches!(stretch.iter().find(|op| op.heat().is_none()), None | Some(Op::Else | Op::End));
        // A block of its own comes last, as the moves on the way into the stretch then stay among the warm code.
        marks.extend(match (op, way_in) {
            (Op::If(_), _) => Some((at, vec![Op::Unlikely])),
            (_, Some((at, depth))) => Some((at, always(depth).into())),
            _ => (!is_empty).then(|| (at + 1, [&[Op::Block(None)], &always(0)[..], &[Op::End]].concat())),
        });
    }
    marks
}
