//! Work that tools do, with the crates that they would use. Each gives a number, which both builds must agree on.

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::LazyLock;

use executa::{Arguments, Context, Error, Executa, Result, Value, json, tool};
use regex_automata::meta::Regex;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use similar::{ChangeTag, TextDiff};

const LOG_LINES: usize = 40_000;
const SIEVE_LIMIT: usize = 10_000_000;
const MATRIX_SIDE: usize = 300;

static LOG: LazyLock<String> = LazyLock::new(|| {
    let line =
        |n: u64| format!("order {n} of user{}@example.com is {}\n", n % 5000, ["paid", "open"][(n % 2) as usize]);
    numbers().take(LOG_LINES).map(line).collect()
});
static EDITED_LOG: LazyLock<String> = LazyLock::new(|| LOG.replace("00@", "00+new@"));
static CONFIG: LazyLock<String> = LazyLock::new(|| {
    let table = |(n, line)| format!("[orders.o{n}]\nnote = \"{line}\"\nsizes = [{n}, 2.5]\n");
    LOG.lines().take(LOG_LINES / 8).enumerate().map(table).collect()
});

#[derive(Deserialize, Arguments)]
struct Work {
    /// Which.
    name: String,
}

/// Does one piece of work.
#[tool]
fn compute(_: &Context, args: Work) -> Result<Value> {
    let value = match args.name.as_str() {
        "search" => Regex::new(r"(?i)\w+@\w+\.com is paid")?.find_iter(&*LOG).count(),
        "words" => count_words(&LOG),
        "diff" => count_insertions(&LOG, &EDITED_LOG),
        "toml" => CONFIG.parse::<toml::Table>()?["orders"].as_table().map_or(0, toml::Table::len),
        "sort" => sort_lines(&LOG),
        "digest" => Sha256::digest(&*LOG)[0].into(),
        "matrix" => square_matrix(black_box(MATRIX_SIDE)) as usize,
        "sieve" => count_primes(black_box(SIEVE_LIMIT)),
        other => return Err(Error::new(format!("there is no work {other}"))),
    };
    Ok(json!({ "value": value }))
}

fn numbers() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(1), |seed| Some(seed * 48_271 % 2_147_483_647))
}

fn count_words(text: &str) -> usize {
    let mut counts = HashMap::<&str, u32>::new();
    text.split_whitespace().for_each(|word| *counts.entry(word).or_default() += 1);
    counts.len()
}

fn count_insertions(old: &str, new: &str) -> usize {
    TextDiff::from_lines(old, new).iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert).count()
}

fn sort_lines(text: &str) -> usize {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort();
    lines[lines.len() / 2].len()
}

fn square_matrix(side: usize) -> f64 {
    let matrix = Vec::from_iter(numbers().take(side * side).map(|n| (n % 10) as f64));
    let mut square = vec![0.0; side * side];
    for (sums, factors) in square.chunks_mut(side).zip(matrix.chunks(side)) {
        for (factor, row) in factors.iter().zip(matrix.chunks(side)) {
            sums.iter_mut().zip(row).for_each(|(sum, cell)| *sum += factor * cell);
        }
    }
    square.iter().sum()
}

/// It steps through the slice, where the sieve of ../tool indexes it. LLVM makes other loops of the two.
fn count_primes(below: usize) -> usize {
    let mut is_prime = vec![true; below];
    for number in 2..=below.isqrt() {
        if is_prime[number] {
            is_prime[number * number..].iter_mut().step_by(number).for_each(|multiple| *multiple = false);
        }
    }
    is_prime[2..].iter().filter(|&&is_prime| is_prime).count()
}

fn main() {
    Executa::new("bench-workloads", "1.0.0", "For benchmarks.").tool::<compute>().serve();
}
