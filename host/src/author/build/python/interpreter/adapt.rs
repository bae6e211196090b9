//! Rewrites the code of the snapshot that componentize-py made.

use anyhow::{Context, Result};
use wasm_encoder::{Component, ComponentSectionId, RawSection};
use wasmparser::{Chunk, Parser, Payload};

use super::extension::{Extension, entry_of};
use super::module::CoreModule;
use super::{addresses, branches, counting, forwarding, frames, hooks, inlining, profile};
use crate::author::build::job::Job;

/// Each library's name in the main module's exports, and a function that it alone defines.
const LIBRARIES: [(&str, &str); 3] =
    [(NATIVE, "PyInit__executa_native"), ("libc.so", "malloc"), (CPYTHON, "Py_Initialize")];
const CPYTHON: &str = "libpython3.14.so";
const NATIVE: &str = "/0/_executa_native.cpython-314-wasm32-wasi.so";

pub(super) fn apply(job: &Job, snapshot: &[u8], extensions: &[Extension]) -> Result<Vec<u8>> {
    let sections = sections(snapshot)?;
    let modules = sections.iter().enumerate().filter(|(_, it)| it.id == ComponentSectionId::CoreModule as u8);
    // An extension may have code that is not understood here, and stays as it is.
    let mut modules = Vec::from_iter(modules.filter_map(|(at, it)| Some((at, CoreModule::parse(it.data).ok()?))));
    // It is taken out first, as it passes on some of the others' functions under their names.
    let base = |module: &CoreModule<'_>| module.initial_value(&format!("{NATIVE}:table_base"));
    let main = modules.iter().enumerate().find_map(|(at, (_, module))| Some((at, base(module)?)));
    let (main, table_base) = main.context("it does not say where our library is")?;
    let (_, main) = modules.remove(main);
    let [native, libc, cpython] = LIBRARIES.map(|(name, function)| {
        let found = modules.iter().position(|(_, module)| module.position_of(function).is_some());
        let (at, mut library) = modules.remove(found.with_context(|| format!("it lacks {name}"))?);
        addresses::fix(&mut library, name, &main);
        anyhow::Ok((at, library))
    });
    let ((native_at, native), (libc_at, mut libc), (cpython_at, mut cpython)) = (native?, libc?, cpython?);

    frames::pad(&mut cpython)?;
    hooks::apply(&native, table_base, &mut [&mut libc, &mut cpython])?;
    branches::move_aside(&mut libc);
    branches::move_aside(&mut cpython);
    // The profile is of the code as it is here, which is the same with any extensions.
    let slots = addresses::slots(&cpython, CPYTHON, &main);
    if cfg!(feature = "count-python") {
        counting::apply(&mut cpython, &slots)?;
    } else if let [first, ..] = profile::apply(&mut cpython, &slots)?[..] {
        job.warn(&format!("{first} in this CPython is not as it was profiled, so Python may run a little slower"));
    }
    for extension in extensions {
        let Some(prefix) = &extension.replaces else { continue };
        let library = modules.iter().find(|(_, module)| module.position_of(&entry_of(&extension.name)).is_some());
        let found = library.zip(main.initial_value(&format!("/0/{}:table_base", extension.path())));
        let ((_, library), table_base) = found.with_context(|| format!("it lacks {}", extension.name))?;
        forwarding::apply(library, table_base, prefix, &mut cpython)?;
    }
    inlining::apply(&mut libc, None);
    inlining::apply(&mut cpython, Some(&libc));
    inlining::copy_where_busy(&mut cpython);
    branches::mark_the_cold(&mut cpython);

    let changed = [(native_at, native.encode()?), (libc_at, libc.encode()?), (cpython_at, cpython.encode()?)];
    let mut component = Component::new();
    for (at, section) in sections.iter().enumerate() {
        let changed = changed.iter().find(|(changed_at, _)| *changed_at == at);
        component.section(&RawSection { id: section.id, data: changed.map_or(section.data, |(_, bytes)| bytes) });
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
