//! Notes in CPython's code how often each part runs, from `profile.txt`, which `make python-profile` measures.
//!
//! A line has a function's name, and then a digit in base 36 with the [`Heat`] of each of its stretches. Each further word is
//! `CALL:TARGET:HEAT`: where its call through a pointer of that number often leads. A wrong figure only costs speed.

use std::collections::HashMap;
use std::mem;

use anyhow::{Context, Result};

use super::body::{Body, Heat, Op};
use super::direct_calls::{self, Target};
use super::module::CoreModule;

pub(super) const TEXT: &str = include_str!("profile.txt");
const RADIX: u32 = 36;

struct Line<'a> {
    name: &'a str,
    stretches: Vec<Heat>,
    /// The number of a call, and the name of a function that it reaches.
    targets: Vec<(usize, &'a str, Heat)>,
}

/// Gives the name of each line that fits no function. `slots` is as [`super::addresses::slots`] gives it.
pub(super) fn apply(cpython: &mut CoreModule<'_>, slots: &[(i32, u32)]) -> Result<Vec<&'static str>> {
    let mut positions = HashMap::<_, Vec<_>>::new();
    cpython.named_bodies().for_each(|(name, position)| positions.entry(name).or_default().push(position));
    let named = |name| positions.get(name).into_iter().flatten().copied();
    let slots: HashMap<_, _> =
        slots.iter().map(|&(slot, function)| (cpython.position(function), (slot, function))).collect();
    let mut misfits = Vec::new();
    for text in TEXT.lines() {
        let Line { name, stretches, targets } =
            parse(text).with_context(|| format!("its profile has the line {text:?}"))?;
        let fits = |body: &Body<'_>| {
            body.heat().is_none() && body.code.iter().filter(|op| op.ends_stretch()).count() + 1 == stretches.len()
        };
        let Some(position) = named(name).find(|&position| fits(&cpython.bodies[position])) else {
            misfits.push(name);
            continue;
        };
        let targets = Vec::from_iter(targets.into_iter().filter_map(|(call, name, heat)| {
            let &(slot, function) = named(name).find_map(|position| slots.get(&Some(position)))?;
            Some(Target { call, slot, function, heat })
        }));
        note(&mut cpython.bodies[position], stretches);
        direct_calls::add(cpython, position, &targets);
    }
    Ok(misfits)
}

fn parse(line: &str) -> Option<Line<'_>> {
    let heat = |digit: char| Some(digit.to_digit(RADIX)? as Heat);
    let mut words = line.split(' ');
    let (name, stretches) = (words.next()?, words.next()?.chars().map(heat).collect::<Option<_>>()?);
    let targets = words.map(|word| {
        let mut parts = word.split(':');
        Some((parts.next()?.parse().ok()?, parts.next()?, heat(parts.next()?.parse().ok()?)?))
    });
    Some(Line { name, stretches, targets: targets.collect::<Option<_>>()? })
}

fn note(body: &mut Body<'_>, stretches: Vec<Heat>) {
    let mut heats = stretches.into_iter().map(Op::Heat);
    for op in mem::replace(&mut body.code, Vec::from_iter(heats.next())) {
        body.code.push(op);
        if op.ends_stretch() {
            body.code.extend(heats.next());
        }
    }
}
