//! A core module inside the snapshot, as far as changing the bodies of its functions takes.

use std::collections::HashMap;

use anyhow::{Context, Result};
use wasm_encoder::{CodeSection, Encode, Instruction, RawSection};
use wasmparser::{ElementItems, Export, ExternalKind, FunctionBody, Operator, Parser, Payload, TypeRef};

#[derive(Default)]
pub(super) struct CoreModule<'a> {
    bytes: &'a [u8],
    pub(super) exports: HashMap<&'a str, Export<'a>>,
    /// The names of the imported globals, and then the value of each own one that is a constant.
    pub(super) imported_globals: Vec<&'a str>,
    own_globals: Vec<Option<i32>>,
    /// The functions that it puts in the table, in order.
    pub(super) elements: Vec<u32>,
    imported_functions: u32,
    parameter_counts: Vec<u32>,
    pub(super) functions: Vec<Function<'a>>,
}

pub(super) struct Function<'a> {
    pub(super) type_index: u32,
    pub(super) parameters: u32,
    pub(super) body: FunctionBody<'a>,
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
                for function_type in types.into_iter_err_on_gc_types() {
                    self.parameter_counts.push(function_type?.params().len() as u32);
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports().collect::<Result<Vec<_>, _>>()? {
                    match import.ty {
                        TypeRef::Func(_) => self.imported_functions += 1,
                        TypeRef::Global(_) => self.imported_globals.push(import.name),
                        _ => {}
                    }
                }
            }
            Payload::FunctionSection(functions) => *type_indexes = functions.into_iter().collect::<Result<_, _>>()?,
            Payload::GlobalSection(globals) => {
                for global in globals {
                    self.own_globals.push(match global?.init_expr.get_operators_reader().read()? {
                        Operator::I32Const { value } => Some(value),
                        _ => None,
                    });
                }
            }
            Payload::ExportSection(exports) => {
                self.exports = exports.into_iter().map(|it| it.map(|it| (it.name, it))).collect::<Result<_, _>>()?;
            }
            Payload::ElementSection(elements) => {
                for element in elements {
                    if let ElementItems::Functions(functions) = element?.items {
                        self.elements.extend(functions.into_iter().collect::<Result<Vec<_>, _>>()?);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => {
                let type_index = *type_indexes.get(self.functions.len()).context("a function has no type")?;
                let parameters = *self.parameter_counts.get(type_index as usize).context("a type is missing")?;
                self.functions.push(Function { type_index, parameters, body });
            }
            _ => {}
        }
        Ok(())
    }

    /// Where an exported function is among [`Self::functions`].
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        let export = self.exports.get(name).filter(|export| export.kind == ExternalKind::Func)?;
        export.index.checked_sub(self.imported_functions).map(|position| position as usize)
    }

    /// The value of an exported global.
    pub(super) fn constant(&self, name: &str) -> Option<i32> {
        let export = self.exports.get(name).filter(|export| export.kind == ExternalKind::Global)?;
        *self.own_globals.get((export.index as usize).checked_sub(self.imported_globals.len())?)?
    }

    /// The module with these bodies in place of those at their positions.
    pub(super) fn with_bodies(&self, bodies: &HashMap<usize, Vec<u8>>) -> Result<Vec<u8>> {
        let mut module = wasm_encoder::Module::new();
        for payload in Parser::new(0).parse_all(self.bytes) {
            let payload = payload?;
            if let Payload::CodeSectionStart { .. } = payload {
                let mut code = CodeSection::new();
                for (position, function) in self.functions.iter().enumerate() {
                    code.raw(bodies.get(&position).map_or(function.body.as_bytes(), |body| body));
                }
                module.section(&code);
            } else if let Some((id, range)) = payload.as_section() {
                module.section(&RawSection { id, data: &self.bytes[range] });
            }
        }
        Ok(module.finish())
    }
}

impl Function<'_> {
    /// The declarations of its locals, and its instructions.
    pub(super) fn split(&self) -> Result<(&[u8], &[u8])> {
        let start = self.body.get_operators_reader()?.original_position() - self.body.range().start;
        Ok(self.body.as_bytes().split_at(start))
    }
}

pub(super) fn encode<'a>(instructions: impl IntoIterator<Item = Instruction<'a>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    instructions.into_iter().for_each(|instruction| instruction.encode(&mut bytes));
    bytes
}
