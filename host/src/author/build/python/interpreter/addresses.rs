//! Puts addresses into a library's code. It is position-independent, and loads each from a global,
//! but the snapshot has settled where everything is.

use super::body::Op;
use super::module::{CoreModule, sum};

/// An addition wraps round and an access's own offset does not, so they differ for an address below this.
/// That is the far end of the stack, which CPython's limit on recursion keeps clear.
const UNUSED_BYTES: i32 = 16 << 10;

/// `main` has a global for each address that the library of this name imports.
pub(super) fn fix(library: &mut CoreModule<'_>, name: &str, main: &CoreModule<'_>) {
    let mut values = Vec::from_iter(library.imported_globals.iter().map(|import| {
        let symbol = match (import.module, import.name) {
            ("GOT.mem" | "GOT.func", symbol) => symbol,
            ("env", "__memory_base") => "memory_base",
            ("env", "__table_base") => "table_base",
            _ => return None,
        };
        main.initial_value(&format!("{name}:{symbol}"))
    }));
    for global in &library.own_globals {
        values.push(sum(&global.init_expr, &values).filter(|_| !global.ty.mutable));
    }
    for body in &mut library.bodies {
        let mut code = Vec::with_capacity(body.code.len());
        for &op in &body.code {
            let known = if let Op::GlobalGet(global) = op { values[global as usize] } else { None };
            code.push(known.map_or(op, Op::I32Const));
            fold_sum(&mut code);
        }
        body.code = code;
    }
}

/// Where the library's own functions are in the table, as pairs of a slot and a function's index.
pub(super) fn slots(library: &CoreModule<'_>, name: &str, main: &CoreModule<'_>) -> Vec<(i32, u32)> {
    let table_base = main.initial_value(&format!("{name}:table_base"));
    let private = table_base.into_iter().flat_map(|base| (base..).zip(library.elements.iter().copied()));
    // The linker gives an exported function a slot of its own, so that all libraries agree on its address.
    let exported = library.imported_globals.iter().filter(|import| import.module == "GOT.func").filter_map(|import| {
        Some((main.initial_value(&format!("{name}:{}", import.name))?, *library.functions.get(import.name)?))
    });
    private.chain(exported).filter(|&(_, function)| library.position(function).is_some()).collect()
}

/// Does away with an addition among the last steps, if it can.
fn fold_sum(code: &mut Vec<Op<'_>>) {
    use Op::{I32Add, I32Const, Load, LocalGet, Store};

    let (start, folded) = match code[..] {
        [.., I32Const(base), I32Const(offset), I32Add] => (code.len() - 3, I32Const(base.wrapping_add(offset))),
        [.., I32Const(field @ 0..UNUSED_BYTES), I32Add, Load(mut access)] => {
            access.offset += field as u32;
            (code.len() - 3, Load(access))
        }
        [.., I32Const(field @ 0..UNUSED_BYTES), I32Add, value @ (LocalGet(_) | I32Const(_)), Store(mut access)] => {
            access.offset += field as u32;
            let start = code.len() - 4;
            code[start] = value;
            (start + 1, Store(access))
        }
        _ => return,
    };
    code.truncate(start);
    code.push(folded);
}
