//! Modules that work, and are hard on a compiler.

use wasm_encoder::{
    BlockType, BranchHint, BranchHints, CustomSection, Encode, Function, Module, RawSection, Section, ValType,
};
use wasmparser::{BinaryReader, Operator, Parser, Payload, TypeRef};

use crate::support::{Flavour, puppet_version};

const NO_PARAMETERS_AND_NO_RESULTS: [u8; 3] = [0x60, 0, 0];
const LOOP_DEPTH: usize = 60_000;

/// Cranelift needs many minutes for this, and Winch a moment. It is too small for Winch to be tried.
pub fn endless(version: &str) -> Vec<u8> {
    let mut function = Function::new([(1, ValType::I32)]);
    let mut code = function.instructions();
    (0..LOOP_DEPTH).for_each(|_| _ = code.loop_(BlockType::Empty));
    (0..LOOP_DEPTH).for_each(|_| _ = code.local_get(0).br_if(0).end());
    code.end();
    let wasm = puppet_with(version, &function);
    assert!(wasm.len() < 1 << 20);
    wasm
}

/// Keeps even Winch busy for a while.
pub fn with_much_code() -> Vec<u8> {
    let mut function = Function::new([(1, ValType::I32)]);
    let mut code = function.instructions();
    (0..1_000_000).for_each(|_| _ = code.local_get(0).local_get(0).i32_div_u().local_set(0));
    code.end();
    puppet_with("1.0.0", &function)
}

/// Large enough for quick code first, and for `pack` to compile it.
pub fn large(mut wasm: Vec<u8>) -> Vec<u8> {
    CustomSection { name: "padding".into(), data: vec![0; 1 << 20].into() }.append_to(&mut wasm);
    wasm
}

/// The puppet, with what `hint` makes of the offset of each of its branches.
pub fn with_branch_hints(hint: fn(u32) -> BranchHint) -> Vec<u8> {
    let mut wasm = puppet_version(Flavour::Preview1, "1.0.0");
    let (mut hints, mut function) = (BranchHints::new(), 0);
    for payload in Parser::new(0).parse_all(&wasm).map(Result::unwrap) {
        match payload {
            Payload::ImportSection(imports) => {
                let imports = imports.into_imports().map(Result::unwrap);
                function = imports.filter(|import| matches!(import.ty, TypeRef::Func(_))).count() as u32;
            }
            Payload::CodeSectionEntry(body) => {
                let operators = body.get_operators_reader().unwrap().into_iter_with_offsets().map(Result::unwrap);
                let branches = operators.filter(|(it, _)| matches!(it, Operator::BrIf { .. } | Operator::If { .. }));
                let offsets = Vec::from_iter(branches.map(|(_, at)| (at - body.range().start) as u32));
                hints.function_hints(function, offsets.into_iter().map(hint));
                function += 1;
            }
            _ => {}
        }
    }
    hints.append_to(&mut wasm);
    wasm
}

pub fn tiny() -> Vec<u8> {
    wat::parse_str(r#"(module (memory (export "memory") 1) (func (export "_start")))"#).unwrap()
}

/// The puppet with one more function, which nothing calls.
fn puppet_with(version: &str, function: &Function) -> Vec<u8> {
    let puppet = puppet_version(Flavour::Preview1, version);
    let (mut module, mut new_type) = (Module::new(), 0);
    for payload in Parser::new(0).parse_all(&puppet).map(Result::unwrap) {
        let Some((id, range)) = payload.as_section() else { continue };
        let mut data = puppet[range].to_vec();
        match payload {
            Payload::TypeSection(types) => {
                new_type = types.count();
                count_one_more(&mut data).extend(NO_PARAMETERS_AND_NO_RESULTS);
            }
            Payload::FunctionSection(_) => new_type.encode(count_one_more(&mut data)),
            Payload::CodeSectionStart { .. } => function.encode(count_one_more(&mut data)),
            _ => {}
        }
        module.section(&RawSection { id, data: &data });
    }
    module.finish()
}

fn count_one_more(section: &mut Vec<u8>) -> &mut Vec<u8> {
    let (mut reader, mut count) = (BinaryReader::new(section, 0), Vec::new());
    (reader.read_var_u32().unwrap() + 1).encode(&mut count);
    section.splice(..reader.current_position(), count);
    section
}
