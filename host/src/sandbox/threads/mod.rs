//! Cooperative threads for a component with the `threads` grant. docs/architecture.md gives the interface.
//!
//! The component model's thread built-ins are not settled, so no module holds them: they are added here, at load.

use wasm_encoder::{
    Alias, CanonicalFunctionSection, ComponentAliasSection, ComponentImportSection, ComponentSection,
    ComponentSectionId, ComponentTypeRef, ComponentTypeSection, ConstExpr, CoreTypeSection, ExportKind, ExportSection,
    GlobalSection, GlobalType, InstanceSection, Module, ModuleArg, PrimitiveValType, RawSection, RefType, TableSection,
    TableType, ValType,
};
use wasmparser::types::{Types, TypesRef};
use wasmparser::{Parser, ValidPayload, Validator, WasmFeatures};

use super::engine::THREAD_STACK_BYTES;

pub const GLUE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/threads_glue.wasm"));
/// The glue's import from the host. A component that imports it too is not valid.
pub const RESERVE: &str = "executa-reserve-stacks";
const ATTACH: &str = "executa_threads_v1_attach";
const TABLE: &str = "__indirect_function_table";

/// Gives `None` for a component that has no use for threads.
pub fn with_glue(component: &[u8]) -> wasmtime::Result<Option<Vec<u8>>> {
    let types = types(component)?;
    let types = types.as_ref();
    let exporter = |name: &str| {
        (0..types.core_instance_count()).find(|&at| types[types.core_instance_at(at)].exports(types).contains_key(name))
    };
    Ok(exporter(ATTACH).zip(exporter(TABLE)).map(|(guest, main)| append_glue(component.to_vec(), types, guest, main)))
}

/// Refuses a component with built-ins of its own, which the engine for threads would accept.
fn types(component: &[u8]) -> wasmtime::Result<Types> {
    let concurrency = WasmFeatures::CM_ASYNC | WasmFeatures::CM_THREADING;
    let mut validator = Validator::new_with_features(WasmFeatures::default() - concurrency);
    let mut outermost = None;
    // Function bodies are left to the engine.
    for payload in Parser::new(0).parse_all(component) {
        if let ValidPayload::End(types) = validator.payload(&payload?)? {
            outermost = Some(types);
        }
    }
    outermost.ok_or_else(|| wasmtime::format_err!("it is cut short"))
}

/// Each new item takes the next index of its kind.
fn append_glue(mut component: Vec<u8>, before: TypesRef<'_>, guest: u32, main: u32) -> Vec<u8> {
    let (own_module, glue_module) = (before.module_count(), before.module_count() + 1);
    let (own, host) = (before.core_instance_count(), before.core_instance_count() + 1);
    let out = &mut component;
    for data in [&own_things()[..], GLUE] {
        RawSection { id: ComponentSectionId::CoreModule.into(), data }.append_to_component(out);
    }
    InstanceSection::new().instantiate::<_, &str>(own_module, []).append_to_component(out);
    let own_table = Alias::CoreInstanceExport { instance: own, kind: ExportKind::Table, name: "table" };
    ComponentAliasSection::new().alias(own_table).append_to_component(out);

    let mut reserve_type = ComponentTypeSection::new();
    reserve_type.function().params([("threads", PrimitiveValType::U32)]).result(Some(PrimitiveValType::Bool.into()));
    reserve_type.append_to_component(out);
    let reserve = ComponentTypeRef::Func(before.component_type_count());
    ComponentImportSection::new().import(RESERVE, reserve).append_to_component(out);
    let mut life_type = CoreTypeSection::new();
    life_type.ty().core().function([ValType::I32], []);
    life_type.append_to_component(out);

    CanonicalFunctionSection::new()
        .lower(before.component_function_count(), [])
        .thread_new_indirect(before.core_type_count_in_component(), before.table_count())
        .thread_index()
        .thread_suspend_then_resume(false)
        .thread_resume_later()
        .append_to_component(out);
    let names = ["reserve", "new", "current", "switch", "resume_later"].into_iter().enumerate();
    let functions = names.map(|(at, name)| (name, ExportKind::Func, before.function_count() + at as u32));
    let arguments = [("guest", guest), ("main", main), ("own", own), ("host", host)];
    InstanceSection::new()
        .export_items(functions)
        .instantiate(glue_module, arguments.map(|(name, instance)| (name, ModuleArg::Instance(instance))))
        .append_to_component(out);
    component
}

/// A built-in names its table, and so that must exist before the glue does.
fn own_things() -> Vec<u8> {
    let table = TableType { element_type: RefType::FUNCREF, table64: false, minimum: 1, maximum: None, shared: false };
    let constant = GlobalType { val_type: ValType::I32, mutable: false, shared: false };
    let mut module = Module::new();
    module
        .section(TableSection::new().table(table))
        .section(GlobalSection::new().global(constant, &ConstExpr::i32_const(THREAD_STACK_BYTES as i32)))
        .section(ExportSection::new().export("table", ExportKind::Table, 0).export(
            "stack_bytes",
            ExportKind::Global,
            0,
        ));
    module.finish()
}
