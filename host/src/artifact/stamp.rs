//! The stamp that ends an interpreter. Its snapshot holds random bytes, so two that were made from
//! the same recipe differ, and only the stamp tells that either will do.

use super::sections;

const SECTION: &str = "executa.interpreter.v1";
const RECIPE_BYTES: usize = 32;

/// A digest of all that an interpreter is made from.
pub type Recipe = [u8; RECIPE_BYTES];

pub fn append(code: &mut Vec<u8>, recipe: &Recipe) {
    let section = section(code, recipe);
    code.extend(section);
}

/// The recipe of code that is stamped, and unchanged since.
pub fn recipe(code: &[u8]) -> Option<Recipe> {
    let recipe = code.last_chunk()?;
    let (stamped, stamp) = code.split_at(code.len().checked_sub(section(&[], recipe).len())?);
    (stamp == section(stamped, recipe)).then_some(*recipe)
}

fn section(code: &[u8], recipe: &Recipe) -> Vec<u8> {
    let mut section = Vec::new();
    sections::append(&mut section, SECTION, &[&crc32fast::hash(code).to_le_bytes()[..], recipe].concat());
    section
}
