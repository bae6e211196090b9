//! The names on disk of files that a guest has named.

/// How much of the end of the guest's name is kept.
const READABLE_CHARS: usize = 48;

/// `unique` tells the file from all others. The harmless characters of `name` follow, to let a person recognise and open it.
pub(super) fn readable_name(unique: &str, name: &str) -> String {
    let readable: String = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' }).collect();
    let readable = &readable[readable.len().saturating_sub(READABLE_CHARS)..];
    format!("{unique}-{}", if cfg!(windows) { readable.trim_end_matches('.') } else { readable })
}
