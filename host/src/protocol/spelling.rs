//! "Did you mean": the known word behind a mistyped one.

/// A slip changes at most one character in this many.
const SLIP_SHARE: usize = 4;

/// The known word that is most like `word`, however little that is.
pub fn nearest<'a>(word: &str, known: &[&'a str]) -> &'a str {
    let word = word.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, candidate);
    known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

/// The nearest of the known words that `word` could be a slip for.
pub fn slip_for<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.to_lowercase();
    let is_close =
        |candidate: &&str| strsim::damerau_levenshtein(&word, candidate) <= candidate.len().div_ceil(SLIP_SHARE);
    let close: Vec<_> = known.iter().copied().filter(is_close).collect();
    (!close.is_empty()).then(|| nearest(&word, &close))
}
