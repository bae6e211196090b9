//! Source lines of a Go module. Go writes no DWARF for WebAssembly, but its runtime's own table is in the data.
//!
//! Go's program counter is a function's number, shifted by 16, plus a step within it. The code stores that of the next
//! step just before each call, which is how an offset leads to it.

use std::collections::HashMap;
use std::ffi::CStr;

use wasmparser::{BinaryReader, DataKind, FunctionBody, Operator, Parser, Payload};

use super::place::Place;
use crate::log::is_own_go_code;

/// How the table begins since Go 1.20: its version, two zeros, and the sizes of a step and of a pointer.
const TABLE_START: [u8; 8] = [0xf1, 0xff, 0xff, 0xff, 0, 0, 1, 8];
/// Go numbers the functions from here.
const FIRST_FUNCTION: i64 = 0x1000;
const MAX_DATA_BYTES: usize = 1 << 30;

/// `runtime.pcHeader`, and all that follows it.
struct Table<'a>(&'a [u8]);

/// The offsets of the header's fields, each of which leads to a part of the table.
#[derive(Clone, Copy)]
enum Part {
    Names = 32,
    Units = 40,
    Files = 48,
    Values = 56,
    Functions = 64,
}

/// The offsets of the fields of `runtime._func`.
#[derive(Clone, Copy)]
enum Field {
    Name = 4,
    Files = 20,
    Lines = 24,
    Unit = 32,
}

pub fn locate(wasm: &[u8], offsets: &[usize]) -> Option<HashMap<usize, Vec<Place>>> {
    let (bodies, memory) = read(wasm)?;
    let table = Table(&memory[memchr::memmem::find(&memory, &TABLE_START)?..]);
    let place = |&offset: &usize| {
        let function = bodies.partition_point(|body| body.range().end <= offset);
        Some((offset, vec![table.place(function, step_at(bodies.get(function)?, function, offset)?)?]))
    };
    Some(offsets.iter().filter_map(place).collect())
}

/// The functions, and the memory that the module starts with.
fn read(wasm: &[u8]) -> Option<(Vec<FunctionBody<'_>>, Vec<u8>)> {
    let (mut bodies, mut memory) = (Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.ok()? {
            Payload::CodeSectionEntry(body) => bodies.push(body),
            Payload::DataSection(segments) => {
                for segment in segments.into_iter().map_while(Result::ok) {
                    let DataKind::Active { offset_expr, .. } = segment.kind else { continue };
                    let Operator::I32Const { value } = offset_expr.get_operators_reader().read().ok()? else {
                        continue;
                    };
                    let start = usize::try_from(value).ok().filter(|start| *start < MAX_DATA_BYTES)?;
                    memory.resize(memory.len().max(start + segment.data.len()), 0);
                    memory[start..][..segment.data.len()].copy_from_slice(segment.data);
                }
            }
            _ => {}
        }
    }
    Some((bodies, memory))
}

/// The step of the last call at or before `offset`, or 0 if there is none.
fn step_at(body: &FunctionBody<'_>, function: usize, offset: usize) -> Option<u64> {
    let operators = body.get_operators_reader().ok()?.into_iter_with_offsets().map_while(Result::ok);
    let returns = operators.take_while(|(_, at)| *at <= offset).filter_map(|(operator, _)| match operator {
        Operator::I64Const { value } if value >> 16 == FIRST_FUNCTION + function as i64 => Some(value as u64 & 0xffff),
        _ => None,
    });
    Some(returns.last().map_or(0, |next| next.saturating_sub(1)))
}

impl Table<'_> {
    fn place(&self, function: usize, step: u64) -> Option<Place> {
        // Each function has two words: its entry, and where its record is.
        let record = self.word(Part::Functions, 8 * function + 4)?;
        let field = |field: Field| self.word(Part::Functions, record + field as usize);
        let file = field(Field::Unit)? + self.value_at(field(Field::Files)?, step)? as usize;
        let file = self.text(Part::Files, self.word(Part::Units, 4 * file)?)?;
        let (function, line) =
            (self.text(Part::Names, field(Field::Name)?)?, self.value_at(field(Field::Lines)?, step)?);
        Some(Place { is_own: is_own_go_code(&function, &file), function, source: Some((file, line)) })
    }

    /// A list of values is pairs of a change, in zigzag form, and the number of steps that the result holds for.
    fn value_at(&self, list: usize, step: u64) -> Option<u32> {
        let mut pairs = BinaryReader::new(self.part(Part::Values)?.get(list..)?, 0);
        let (mut value, mut end) = (-1, 0);
        while end <= step {
            let change = i64::from(pairs.read_var_u32().ok().filter(|change| *change != 0 || end == 0)?);
            value += (change >> 1) ^ -(change & 1);
            end += u64::from(pairs.read_var_u32().ok()?);
        }
        value.try_into().ok()
    }

    fn part(&self, part: Part) -> Option<&[u8]> {
        self.0.get(u32::from_le_bytes(*self.0.get(part as usize..)?.first_chunk()?) as usize..)
    }

    fn word(&self, part: Part, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.part(part)?.get(at..)?.first_chunk()?) as usize)
    }

    fn text(&self, part: Part, at: usize) -> Option<String> {
        Some(CStr::from_bytes_until_nul(self.part(part)?.get(at..)?).ok()?.to_string_lossy().into_owned())
    }
}
