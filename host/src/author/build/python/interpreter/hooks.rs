//! Points functions of the snapshot's libc at those of `runtimes/python/native`.
//!
//! componentize-py's linker lets libc win over a library that has the same name, so libc's bodies are changed instead.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_encoder::{Component, Instruction, RawSection};
use wasmparser::{Chunk, Parser, Payload};

use super::frames;
use super::module::{CoreModule, encode};

/// An export by which each of the snapshot's modules is known.
const LIBC: &str = "malloc";
const CPYTHON: &str = "Py_Initialize";
const NATIVE: &str = "PyInit__executa_native";
/// The main module says where the library's functions are in the table.
const NATIVE_TABLE_BASE: &str = "/0/_executa_native.cpython-314-wasm32-wasi.so:table_base";

pub(super) fn apply(snapshot: &[u8]) -> Result<Vec<u8>> {
    let sections = sections(snapshot)?;
    let is_module = |section: &RawSection<'_>| section.id == wasm_encoder::ComponentSectionId::CoreModule as u8;
    let modules =
        sections.iter().map(|section| is_module(section).then(|| CoreModule::parse(section.data)).transpose());
    let modules = modules.collect::<Result<Vec<_>>>()?;
    // The main module passes on some of the others' functions under their names.
    let defines =
        |module: &CoreModule<'_>, name| module.position(name).is_some() && module.constant(NATIVE_TABLE_BASE).is_none();
    let native = modules.iter().flatten().find(|module| defines(module, NATIVE)).context("it lacks our library")?;
    let table_base = modules.iter().flatten().find_map(|module| module.constant(NATIVE_TABLE_BASE));
    let table_base = table_base.context("it does not say where our library is")?;

    let mut component = Component::new();
    for (section, module) in sections.iter().zip(&modules) {
        let changed = match module {
            Some(libc) if defines(libc, LIBC) => Some(libc.with_bodies(&hooked(libc, native, table_base)?)?),
            Some(cpython) if defines(cpython, CPYTHON) => Some(cpython.with_bodies(&frames::padded(cpython)?)?),
            _ => None,
        };
        component.section(&RawSection { id: section.id, data: changed.as_deref().unwrap_or(section.data) });
    }
    Ok(component.finish())
}

/// The outermost ones.
fn sections(component: &[u8]) -> Result<Vec<RawSection<'_>>> {
    let (mut parser, mut offset, mut sections) = (Parser::new(0), 0, Vec::new());
    while let Chunk::Parsed { consumed, payload } = parser.parse(&component[offset..], true)? {
        offset += consumed;
        if let Payload::End(_) = payload {
            break;
        }
        if let Some((id, range)) = payload.as_section() {
            offset = range.end;
            sections.push(RawSection { id, data: component.get(range).context("it is cut short")? });
        }
    }
    Ok(sections)
}

fn hooked(libc: &CoreModule<'_>, native: &CoreModule<'_>, table_base: i32) -> Result<HashMap<usize, Vec<u8>>> {
    let mut bodies = HashMap::new();
    for (kind, name, index) in native
        .exports
        .values()
        .filter_map(|export| export.name.split_once(':').map(|(kind, name)| (kind, name, export.index)))
    {
        let position = libc.position(name).with_context(|| format!("its libc lacks {name}"))?;
        let slot = native.elements.iter().position(|element| *element == index);
        let slot = table_base + slot.with_context(|| format!("the hook for {name} is not in the table"))? as i32;
        let function = &libc.functions[position];
        let call = Instruction::CallIndirect { type_index: function.type_index, table_index: 0 };
        let call =
            encode((0..function.parameters).map(Instruction::LocalGet).chain([Instruction::I32Const(slot), call]));
        let (locals, original) = function.split()?;
        let body = match kind {
            "before" => [locals, &call, &encode([Instruction::Drop]), original].concat(),
            _ => [locals, &call, &encode([Instruction::End])].concat(),
        };
        bodies.insert(position, body);
    }
    Ok(bodies)
}
