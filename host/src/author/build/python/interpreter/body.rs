//! A function's code as a list of steps. Only those that a rewrite must understand are decoded.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use wasm_encoder::{BranchHint, Encode, Instruction};
use wasmparser::{BinaryReader, BlockType, FunctionBody, Operator, ValType};

/// The opcodes from `i32.load` to `i64.load32_u`, and from `i32.store` to `i64.store32`.
const LOADS: RangeInclusive<u8> = 0x28..=0x35;
const STORES: RangeInclusive<u8> = 0x36..=0x3e;
/// As a branch hint says it.
const UNLIKELY: u32 = 0;

/// The binary logarithm of a number of runs, for each 2³⁰ calls of a function. 0 stands for none.
pub(super) type Heat = u8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op<'a> {
    Block(Option<ValType>),
    Loop(Option<ValType>),
    If(Option<ValType>),
    Else,
    End,
    Br(u32),
    BrIf(u32),
    Return,
    Call(u32),
    /// With the index of its type.
    CallIndirect(u32),
    LocalGet(u32),
    LocalSet(u32),
    LocalTee(u32),
    GlobalGet(u32),
    GlobalSet(u32),
    I32Const(i32),
    Zero(ValType),
    I32Add,
    Drop,
    Load(Access),
    Store(Access),
    /// Not an instruction: how often the steps after it run.
    Heat(Heat),
    /// Not an instruction: the branch after it is seldom taken.
    Unlikely,
    /// Any other instruction, as it is encoded. It means the same in each library, as they share one memory.
    Other(&'a [u8]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Access {
    opcode: u8,
    alignment: u8,
    pub(super) offset: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Signature {
    pub(super) parameters: Vec<ValType>,
    pub(super) result: Option<ValType>,
}

#[derive(Clone, Debug)]
pub(super) struct Body<'a> {
    pub(super) signature: Signature,
    /// They are numbered after the parameters.
    pub(super) locals: Vec<ValType>,
    /// Without the `end` that closes the function.
    pub(super) code: Vec<Op<'a>>,
}

impl<'a> Body<'a> {
    pub(super) fn parse(signature: Signature, body: &FunctionBody<'a>) -> Result<Self> {
        let mut locals = Vec::new();
        for group in body.get_locals_reader()? {
            let (count, kind) = group?;
            locals.extend((0..count).map(|_| kind));
        }
        let (mut reader, mut code) = (body.get_operators_reader()?, Vec::new());
        let (bytes, origin) = (body.as_bytes(), body.range().start);
        while !reader.eof() {
            let (operator, start) = reader.read_with_offset()?;
            code.push(Op::of(operator, &bytes[start - origin..reader.original_position() - origin])?);
        }
        code.pop();
        Ok(Self { signature, locals, code })
    }

    pub(super) fn add_local(&mut self, kind: ValType) -> u32 {
        self.locals.push(kind);
        (self.signature.parameters.len() + self.locals.len() - 1) as u32
    }

    /// A local of each kind. `spare` has those that earlier borrowers have finished with, as each takes room on the stack.
    pub(super) fn borrow_locals<'k>(
        &mut self,
        kinds: impl Iterator<Item = &'k ValType>,
        spare: &mut Vec<(ValType, u32)>,
    ) -> Vec<(ValType, u32)> {
        Vec::from_iter(kinds.map(|&kind| match spare.iter().position(|(spare_kind, _)| *spare_kind == kind) {
            Some(at) => spare.swap_remove(at),
            None => (kind, self.add_local(kind)),
        }))
    }

    /// The steps that pass its arguments on.
    pub(super) fn arguments(&self) -> impl Iterator<Item = Op<'a>> + use<'a> {
        (0..self.signature.parameters.len() as u32).map(Op::LocalGet)
    }

    /// The number of its instructions.
    pub(super) fn size(&self) -> usize {
        self.code.iter().filter(|op| !matches!(op, Op::Heat(_))).count()
    }

    /// How often it is called, if it has been measured.
    pub(super) fn heat(&self) -> Option<Heat> {
        self.code.first()?.heat()
    }

    pub(super) fn encode(&self) -> (Vec<u8>, Vec<BranchHint>) {
        let function = wasm_encoder::Function::new_with_locals_types(self.locals.iter().copied().map(encodable));
        let (mut bytes, mut hints) = (function.into_raw_body(), Vec::new());
        for op in self.code.iter().chain([&Op::End]) {
            if *op == Op::Unlikely {
                hints.push(BranchHint { branch_func_offset: bytes.len() as u32, branch_hint_value: UNLIKELY });
            }
            op.encode(&mut bytes);
        }
        (bytes, hints)
    }
}

impl<'a> Op<'a> {
    fn of(operator: Operator<'a>, bytes: &'a [u8]) -> Result<Self> {
        let result = |kind| match kind {
            BlockType::Empty => Ok(None),
            BlockType::Type(result) => Ok(Some(result)),
            BlockType::FuncType(_) => bail!("a block has parameters or several results"),
        };
        Ok(match operator {
            Operator::Block { blockty } => Self::Block(result(blockty)?),
            Operator::Loop { blockty } => Self::Loop(result(blockty)?),
            Operator::If { blockty } => Self::If(result(blockty)?),
            Operator::Else => Self::Else,
            Operator::End => Self::End,
            Operator::Br { relative_depth } => Self::Br(relative_depth),
            Operator::BrIf { relative_depth } => Self::BrIf(relative_depth),
            Operator::Return => Self::Return,
            Operator::Call { function_index } => Self::Call(function_index),
            Operator::CallIndirect { type_index, table_index: 0 } => Self::CallIndirect(type_index),
            Operator::LocalGet { local_index } => Self::LocalGet(local_index),
            Operator::LocalSet { local_index } => Self::LocalSet(local_index),
            Operator::LocalTee { local_index } => Self::LocalTee(local_index),
            Operator::GlobalGet { global_index } => Self::GlobalGet(global_index),
            Operator::GlobalSet { global_index } => Self::GlobalSet(global_index),
            Operator::I32Const { value } => Self::I32Const(value),
            Operator::I32Add => Self::I32Add,
            Operator::Drop => Self::Drop,
            _ if LOADS.contains(&bytes[0]) => Self::Load(Access::parse(bytes)?),
            _ if STORES.contains(&bytes[0]) => Self::Store(Access::parse(bytes)?),
            _ => Self::Other(bytes),
        })
    }

    pub(super) fn callee(&self) -> Option<u32> {
        if let Self::Call(function) = *self { Some(function) } else { None }
    }

    pub(super) fn heat(&self) -> Option<Heat> {
        if let Self::Heat(heat) = *self { Some(heat) } else { None }
    }

    /// Whether a stretch begins after it: steps that all run equally often.
    pub(super) fn ends_stretch(&self) -> bool {
        matches!(self, Self::Loop(_) | Self::If(_) | Self::Else | Self::End | Self::BrIf(_))
    }

    fn encode(&self, bytes: &mut Vec<u8>) {
        let block = |result: Option<ValType>| {
            result.map_or(wasm_encoder::BlockType::Empty, |it| wasm_encoder::BlockType::Result(encodable(it)))
        };
        let instruction = match *self {
            Self::Block(result) => Instruction::Block(block(result)),
            Self::Loop(result) => Instruction::Loop(block(result)),
            Self::If(result) => Instruction::If(block(result)),
            Self::Else => Instruction::Else,
            Self::End => Instruction::End,
            Self::Br(depth) => Instruction::Br(depth),
            Self::BrIf(depth) => Instruction::BrIf(depth),
            Self::Return => Instruction::Return,
            Self::Call(function) => Instruction::Call(function),
            Self::CallIndirect(type_index) => Instruction::CallIndirect { type_index, table_index: 0 },
            Self::LocalGet(local) => Instruction::LocalGet(local),
            Self::LocalSet(local) => Instruction::LocalSet(local),
            Self::LocalTee(local) => Instruction::LocalTee(local),
            Self::GlobalGet(global) => Instruction::GlobalGet(global),
            Self::GlobalSet(global) => Instruction::GlobalSet(global),
            Self::I32Const(value) => Instruction::I32Const(value),
            Self::Zero(ValType::I64) => Instruction::I64Const(0),
            Self::Zero(ValType::F32) => Instruction::F32Const(0.0.into()),
            Self::Zero(ValType::F64) => Instruction::F64Const(0.0.into()),
            Self::Zero(ValType::V128) => Instruction::V128Const(0),
            Self::Zero(_) => Instruction::I32Const(0),
            Self::I32Add => Instruction::I32Add,
            Self::Drop => Instruction::Drop,
            Self::Load(access) | Self::Store(access) => {
                bytes.extend([access.opcode, access.alignment]);
                return access.offset.encode(bytes);
            }
            Self::Heat(_) | Self::Unlikely => return,
            Self::Other(encoded) => return bytes.extend_from_slice(encoded),
        };
        instruction.encode(bytes);
    }
}

impl Access {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = BinaryReader::new(bytes, 0);
        Ok(Self { opcode: reader.read_u8()?, alignment: reader.read_u8()?, offset: reader.read_var_u32()? })
    }
}

/// C has no references.
fn encodable(kind: ValType) -> wasm_encoder::ValType {
    match kind {
        ValType::I64 => wasm_encoder::ValType::I64,
        ValType::F32 => wasm_encoder::ValType::F32,
        ValType::F64 => wasm_encoder::ValType::F64,
        ValType::V128 => wasm_encoder::ValType::V128,
        ValType::I32 | ValType::Ref(_) => wasm_encoder::ValType::I32,
    }
}
