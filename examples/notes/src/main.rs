//! Searches a folder that the user chooses. The same source runs natively, where the credential holds the real path.

use std::fs;
use std::path::Path;

use executa::{Arguments, Context, Credential, Error, Executa, Result, tool};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

const FOLDER: &str = "NOTES_FOLDER";
const EXTENSIONS: [&str; 4] = ["md", "markdown", "org", "txt"];
const MAX_MATCHES: usize = 50;
const MAX_SHOWN_CHARS: usize = 300;
/// A larger file is not a note.
const MAX_NOTE_BYTES: u64 = 8 << 20;

#[derive(Deserialize, Arguments)]
struct Search {
    /// Words that must all be on one line, in any order and any case.
    query: String,
}

#[derive(Serialize)]
struct Found {
    matches: Vec<Match>,
    /// There are more matches than these.
    is_cut_short: bool,
}

#[derive(Serialize)]
struct Match {
    note: String,
    line: usize,
    text: String,
}

/// Finds lines in the user's notes.
#[tool]
fn search(cx: &Context, args: Search) -> Result<Found> {
    let Some(folder) = cx.credential(FOLDER).map(Path::new) else {
        return Err(Error::new(format!("Enter the folder of your notes as {FOLDER} in this tool's settings.")));
    };
    let query = args.query.to_lowercase();
    let words = Vec::from_iter(query.split_whitespace());
    if words.is_empty() {
        return Err(Error::invalid_argument("query", "has no word"));
    }
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    let notes = entries.flatten().filter(is_note);
    let mut matches = notes.flat_map(|note| matches_in(note.path(), folder, &words));
    Ok(Found { matches: matches.by_ref().take(MAX_MATCHES).collect(), is_cut_short: matches.next().is_some() })
}

fn is_note(entry: &DirEntry) -> bool {
    entry.path().extension().is_some_and(|extension| EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)))
        && entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_NOTE_BYTES)
}

/// A note that cannot be read has none, and does not spoil the search.
fn matches_in(path: &Path, folder: &Path, words: &[&str]) -> Vec<Match> {
    let bytes = fs::read(path).unwrap_or_default();
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let note = path.strip_prefix(folder).unwrap_or(path).display();
    let has_all = |line: String| words.iter().all(|word| line.contains(word));
    let lines = (1..).zip(text.lines()).filter(|(_, line)| has_all(line.to_lowercase()));
    let shown = |line: &str| line.trim().chars().take(MAX_SHOWN_CHARS).collect();
    lines.map(|(line, text)| Match { note: note.to_string(), line, text: shown(text) }).collect()
}

fn main() {
    Executa::new("notes", env!("CARGO_PKG_VERSION"), "Searches your notes.")
        .credential(Credential::new(FOLDER, "It looks in Markdown, Org and text files."))
        .tool::<search>()
        .serve();
}
