//! Has a library that is linked into CPython give way to an extension's copy of it.
//!
//! CPython's calls of its own SQLite never pass the linker, so the bodies are changed, as for a hook.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::body::Op;
use super::module::CoreModule;

const UNREACHABLE: Op<'_> = Op::Other(&[0x00]);

/// Each function of `cpython` whose name has the prefix calls its namesake in the table. One with none traps, since
/// the two copies must never mix. `table_base` is where the functions of `extension` are in the table.
pub(super) fn apply(
    extension: &CoreModule<'_>,
    table_base: i32,
    prefix: &str,
    cpython: &mut CoreModule<'_>,
) -> Result<()> {
    let slots: HashMap<_, _> = extension.elements.iter().zip(table_base..).collect();
    let namesakes: HashMap<_, _> = extension.names.iter().map(|it| (it.name, it.index)).collect();
    let replaced = Vec::from_iter(cpython.named_bodies().filter(|(name, _)| name.starts_with(prefix)));
    ensure!(!replaced.is_empty(), "it has no function whose name starts with {prefix:?}");
    for (name, position) in replaced {
        let signature = &cpython.bodies[position].signature;
        let call = namesakes.get(name).and_then(|namesake| {
            Some([Op::I32Const(*slots.get(namesake)?), Op::CallIndirect(cpython.type_index(signature)?)])
        });
        let body = &mut cpython.bodies[position];
        body.code = call.map_or(vec![UNREACHABLE], |call| body.arguments().chain(call).collect());
        body.locals.clear();
    }
    Ok(())
}
