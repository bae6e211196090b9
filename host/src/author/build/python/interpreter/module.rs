//! A core module inside the snapshot, as far as changing the bodies of its functions takes.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_encoder::{BranchHints, CodeSection, RawSection};
use wasmparser::{
    ConstExpr, ElementItems, ExternalKind, Global, Import, KnownCustom, Name, Naming, Operator, Parser, Payload,
    TypeRef,
};

use super::body::{Body, Op, Signature};

#[derive(Default)]
pub(super) struct CoreModule<'a> {
    bytes: &'a [u8],
    pub(super) types: Vec<Signature>,
    /// The name of each that another library defines, and `None` for those of WASI.
    pub(super) imported_functions: Vec<Option<&'a str>>,
    pub(super) imported_globals: Vec<Import<'a>>,
    pub(super) own_globals: Vec<Global<'a>>,
    /// The index of each function that it exports, or imports from another library.
    pub(super) functions: HashMap<&'a str, u32>,
    /// The name of each function in its source, also of those that it does not export.
    pub(super) names: Vec<Naming<'a>>,
    exported_globals: HashMap<&'a str, u32>,
    /// The functions that it puts in the table, in order.
    pub(super) elements: Vec<u32>,
    /// Those of its own functions, which are numbered after the imported ones.
    pub(super) bodies: Vec<Body<'a>>,
}

impl<'a> CoreModule<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self { bytes, ..Self::default() };
        let mut type_indexes = Vec::new();
        for payload in Parser::new(0).parse_all(bytes) {
            module.read(payload?, &mut type_indexes)?;
        }
        Ok(module)
    }

    fn read(&mut self, payload: Payload<'a>, type_indexes: &mut Vec<u32>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => {
                for it in types.into_iter_err_on_gc_types().collect::<Result<Vec<_>, _>>()? {
                    self.types
                        .push(Signature { parameters: it.params().into(), result: it.results().first().copied() });
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports().collect::<Result<Vec<_>, _>>()? {
                    match import.ty {
                        TypeRef::Func(_) => {
                            self.imported_functions.push((import.module == "env").then_some(import.name))
                        }
                        TypeRef::Global(_) => self.imported_globals.push(import),
                        _ => {}
                    }
                }
                self.functions
                    .extend(self.imported_functions.iter().zip(0..).filter_map(|(name, at)| Some(((*name)?, at))));
            }
            Payload::FunctionSection(functions) => *type_indexes = functions.into_iter().collect::<Result<_, _>>()?,
            Payload::GlobalSection(globals) => self.own_globals = globals.into_iter().collect::<Result<_, _>>()?,
            Payload::ExportSection(exports) => {
                for export in exports.into_iter().collect::<Result<Vec<_>, _>>()? {
                    match export.kind {
                        ExternalKind::Func => self.functions.insert(export.name, export.index),
                        ExternalKind::Global => self.exported_globals.insert(export.name, export.index),
                        _ => None,
                    };
                }
            }
            Payload::ElementSection(elements) => {
                for element in elements {
                    if let ElementItems::Functions(functions) = element?.items {
                        self.elements.extend(functions.into_iter().collect::<Result<Vec<_>, _>>()?);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => {
                let type_index = *type_indexes.get(self.bodies.len()).context("a function has no type")?;
                let signature = self.types.get(type_index as usize).context("a type is missing")?;
                self.bodies.push(Body::parse(signature.clone(), &body)?);
            }
            Payload::CustomSection(section) => {
                if let KnownCustom::Name(parts) = section.as_known() {
                    for part in parts {
                        if let Name::Function(names) = part? {
                            self.names = names.into_iter().collect::<Result<_, _>>()?;
                        }
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Where a function is among [`Self::bodies`], unless it is imported.
    pub(super) fn position(&self, function: u32) -> Option<usize> {
        (function as usize).checked_sub(self.imported_functions.len())
    }

    pub(super) fn position_of(&self, export: &str) -> Option<usize> {
        self.position(*self.functions.get(export)?)
    }

    /// The name and position of each of its own functions. Several may have one name.
    pub(super) fn named_bodies(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.names.iter().filter_map(|it| Some((it.name, self.position(it.index)?)))
    }

    pub(super) fn type_index(&self, signature: &Signature) -> Option<u32> {
        self.types.iter().position(|it| it == signature).map(|index| index as u32)
    }

    pub(super) fn imported_global(&self, name: &str) -> Option<u32> {
        self.imported_globals.iter().position(|import| import.name == name).map(|index| index as u32)
    }

    /// What an exported global holds at the start.
    pub(super) fn initial_value(&self, name: &str) -> Option<i32> {
        let position = (*self.exported_globals.get(name)? as usize).checked_sub(self.imported_globals.len())?;
        sum(&self.own_globals.get(position)?.init_expr, &[])
    }

    /// A function of `other` as one of this module, if this reaches all that it names.
    pub(super) fn port(&self, body: &Body<'a>, other: &Self) -> Option<Body<'a>> {
        let global = |index: u32| self.imported_global(other.imported_globals.get(index as usize)?.name);
        let port = |op: &Op<'a>| match *op {
            Op::Call(index) => {
                self.functions.get((*other.imported_functions.get(index as usize)?)?).copied().map(Op::Call)
            }
            Op::CallIndirect(index) => self.type_index(&other.types[index as usize]).map(Op::CallIndirect),
            Op::GlobalGet(index) => global(index).map(Op::GlobalGet),
            Op::GlobalSet(index) => global(index).map(Op::GlobalSet),
            same => Some(same),
        };
        let code = body.code.iter().map(port).collect::<Option<_>>()?;
        Some(Body { signature: body.signature.clone(), locals: body.locals.clone(), code })
    }

    /// With its bodies as they are now.
    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let mut module = wasm_encoder::Module::new();
        for payload in Parser::new(0).parse_all(self.bytes) {
            let payload = payload?;
            if let Payload::CodeSectionStart { .. } = payload {
                let (mut code, mut all_hints) = (CodeSection::new(), BranchHints::new());
                for (body, function) in self.bodies.iter().zip(self.imported_functions.len() as u32..) {
                    let (bytes, hints) = body.encode();
                    code.raw(&bytes);
                    if !hints.is_empty() {
                        all_hints.function_hints(function, hints);
                    }
                }
                module.section(&all_hints).section(&code);
            } else if let Some((id, range)) = payload.as_section() {
                module.section(&RawSection { id, data: &self.bytes[range] });
            }
        }
        Ok(module.finish())
    }
}

/// The value of an expression that only adds numbers and known globals.
pub(super) fn sum(expression: &ConstExpr<'_>, globals: &[Option<i32>]) -> Option<i32> {
    expression.get_operators_reader().into_iter().try_fold(0i32, |total, operator| match operator.ok()? {
        Operator::I32Const { value } => Some(total.wrapping_add(value)),
        Operator::GlobalGet { global_index } => Some(total.wrapping_add((*globals.get(global_index as usize)?)?)),
        Operator::I32Add | Operator::End => Some(total),
        _ => None,
    })
}
