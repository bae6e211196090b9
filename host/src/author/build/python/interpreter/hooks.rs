//! Has functions of libc and CPython run those of `runtimes/python/native`.
//!
//! componentize-py's linker lets libc win over a library that has the same name, so the bodies are changed instead.
//! A hook is copied into its target if that reaches all that it names, and is otherwise called through the table.
//!
//! | Exported as | The function `NAME` |
//! |---|---|
//! | `replace:NAME` | Runs the hook alone |
//! | `before:NAME` | Runs the hook, drops its result and goes on |
//! | `shortcut:NAME` | Runs the hook, and goes on only if that gives 0. Otherwise it has the hook's result, if it has any |

use std::mem;

use anyhow::{Context, Result, bail};
use wasmparser::ValType;

use super::body::{Body, Op};
use super::inlining;
use super::module::CoreModule;

/// `table_base` is where the functions of `native` are in the table.
pub(super) fn apply<'a>(native: &CoreModule<'a>, table_base: i32, targets: &mut [&mut CoreModule<'a>]) -> Result<()> {
    for (export, &index) in &native.functions {
        let Some(((kind, name), hook)) = export.split_once(':').zip(native.position(index)) else { continue };
        let hook = &native.bodies[hook];
        let found = targets.iter_mut().find_map(|target| Some((target.position_of(name)?, target)));
        let (position, target) = found.with_context(|| format!("it lacks {name}"))?;
        let through_table = || {
            let slot = table_base + native.elements.iter().position(|element| *element == index)? as i32;
            let call = [Op::I32Const(slot), Op::CallIndirect(target.type_index(&hook.signature)?)];
            Some(Body { code: hook.arguments().chain(call).collect(), locals: Vec::new(), ..hook.clone() })
        };
        let hook = target.port(hook, native).or_else(through_table);
        let hook = hook.with_context(|| format!("the hook for {name} is not in the table"))?;
        let body = &mut target.bodies[position];
        match kind {
            "replace" => *body = hook,
            "before" => prepend(body, &hook, |_| vec![Op::Drop]),
            "shortcut" => prepend(body, &hook, return_unless_zero),
            _ => bail!("{export} is not a kind of hook"),
        }
    }
    Ok(())
}

/// `then` gives the steps that take the hook's result.
fn prepend<'a>(body: &mut Body<'a>, hook: &Body<'a>, then: fn(&mut Body<'a>) -> Vec<Op<'a>>) {
    let arguments = body.arguments().collect();
    let original = mem::replace(&mut body.code, arguments);
    inlining::append(body, hook, None, &mut Vec::new());
    let then = then(body);
    body.code.extend(then.into_iter().chain(original));
}

fn return_unless_zero<'a>(body: &mut Body<'a>) -> Vec<Op<'a>> {
    if body.signature.result.is_none() {
        return vec![Op::If(None), Op::Return, Op::End];
    }
    let result = body.add_local(ValType::I32);
    vec![Op::LocalTee(result), Op::If(None), Op::LocalGet(result), Op::Return, Op::End]
}
