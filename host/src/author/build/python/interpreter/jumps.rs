//! Gives an extension `longjmp` without exceptions, which neither componentize-py nor Winch takes.
//!
//! Clang makes it a `throw` of a pointer. Here that pointer goes into a global instead, and the code looks at the
//! global after each call: it goes to its handler if it has one, and otherwise returns.

use std::mem;

use anyhow::{Result, bail};
use wasm_encoder::{ConstExpr, GlobalSection, GlobalType, Module, RawSection, ValType};
use wasmparser::{BinaryReader, BlockType, Catch, Parser, Payload, TryTable};

use super::body::{Body, Op};
use super::module::CoreModule;

const THROW: u8 = 0x08;
const TRY_TABLE: u8 = 0x1f;

pub(super) fn lower(extension: &[u8]) -> Result<Vec<u8>> {
    if !Parser::new(0).parse_all(extension).any(|payload| matches!(payload, Ok(Payload::TagSection(_)))) {
        return Ok(extension.to_vec());
    }
    let with_global = with_global_for_tag(extension)?;
    let mut module = CoreModule::parse(&with_global)?;
    let jumping = (module.imported_globals.len() + module.own_globals.len() - 1) as u32;
    let first_own = module.imported_functions.len() as u32;
    module.bodies.iter_mut().try_for_each(|body| rewrite(body, jumping, first_own))?;
    module.encode()
}

/// The new global is the last. The section of globals, if there is one, directly follows that of tags.
fn with_global_for_tag(extension: &[u8]) -> Result<Vec<u8>> {
    let payloads = Parser::new(0).parse_all(extension).collect::<Result<Vec<_>, _>>()?;
    let mut globals = GlobalSection::new();
    for payload in &payloads {
        let Payload::GlobalSection(section) = payload else { continue };
        for global in section.clone().into_iter_with_offsets() {
            let (start, global) = global?;
            globals.raw(&extension[start..global.init_expr.get_binary_reader().range().end]);
        }
    }
    globals.global(GlobalType { val_type: ValType::I32, mutable: true, shared: false }, &ConstExpr::i32_const(0));
    let mut module = Module::new();
    for payload in payloads {
        match (&payload, payload.as_section()) {
            (Payload::TagSection(_), _) => _ = module.section(&globals),
            (Payload::GlobalSection(_), _) | (_, None) => {}
            (_, Some((id, range))) => _ = module.section(&RawSection { id, data: &extension[range] }),
        }
    }
    Ok(module.finish())
}

/// A function of another library, which is numbered below `first_own`, never jumps.
fn rewrite(body: &mut Body<'_>, jumping: u32, first_own: u32) -> Result<()> {
    // For each open block, the label that it gives a jump to, as seen from outside that block.
    let mut handlers = Vec::new();
    for op in mem::take(&mut body.code) {
        match op {
            Op::Other([TRY_TABLE, table @ ..]) => {
                let (block, handler) = block_for(table)?;
                body.code.push(block);
                handlers.push(Some(handler));
                continue;
            }
            Op::Other([THROW, ..]) => {
                body.code.push(Op::GlobalSet(jumping));
                leave(body, &handlers, jumping);
                continue;
            }
            Op::Block(_) | Op::Loop(_) | Op::If(_) => handlers.push(None),
            Op::End => _ = handlers.pop(),
            _ => {}
        }
        body.code.push(op);
        if matches!(op, Op::CallIndirect(_)) || op.callee().is_some_and(|callee| callee >= first_own) {
            body.code.extend([Op::GlobalGet(jumping), Op::If(None)]);
            leave(body, &[&handlers[..], &[None]].concat(), jumping);
            body.code.push(Op::End);
        }
    }
    Ok(())
}

fn block_for(table: &[u8]) -> Result<(Op<'static>, u32)> {
    let table: TryTable = BinaryReader::new(table, 0).read()?;
    match (table.ty, &table.catches[..]) {
        (BlockType::Empty, [Catch::One { label, .. }]) => Ok((Op::Block(None), *label)),
        (BlockType::Type(result), [Catch::One { label, .. }]) => Ok((Op::Block(Some(result)), *label)),
        _ => bail!("it has exceptions other than `longjmp`"),
    }
}

/// The handler restores the stack pointer, so the functions on the way to it need not.
fn leave(body: &mut Body<'_>, handlers: &[Option<u32>], jumping: u32) {
    match handlers.iter().rev().zip(1..).find_map(|(handler, depth)| Some((*handler)? + depth)) {
        Some(label) => {
            body.code.extend([Op::GlobalGet(jumping), Op::I32Const(0), Op::GlobalSet(jumping), Op::Br(label)])
        }
        None => body.code.extend(body.signature.result.map(Op::Zero).into_iter().chain([Op::Return])),
    }
}
