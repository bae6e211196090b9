//! A setting's value, as a person types or pastes it into a form.
//!
//! An error completes "The setting NAME …". None repeats the value, which may be a key in the wrong field.

use std::path::{Path, PathBuf};

use url::Url;

use crate::config::Origin;

/// Longer than any path that a system opens, or any URL that a server takes.
const MAX_VALUE_BYTES: usize = 8 << 10;
const QUOTES: [(char, char); 6] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('<', '>')];
const SHELL_SIGNS: &str = " !\"#$&'()*,;<=>?[]^`{|}~";
const FOLDER_EXAMPLE: &str = if cfg!(windows) { r"C:\Users\me\Notes" } else { "~/Documents/Notes" };
const URL_EXAMPLE: &str = "https://shop.example.com";

/// Without the spaces, the invisible marks and the quotes around it.
pub fn bare(typed: &str) -> &str {
    // Windows' dialogs put a mark of direction before a copied path.
    let is_blank =
        |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}');
    let text = typed.trim_matches(is_blank);
    let unquoted = QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    unquoted.unwrap_or(text).trim_matches(is_blank)
}

/// The absolute path that [`bare`] text names.
pub fn folder(text: &str) -> Result<PathBuf, String> {
    let not_a_path = |why: &str| format!("{why}. Enter a folder's full path, such as {FOLDER_EXAMPLE},");
    if text.len() > MAX_VALUE_BYTES || text.contains(char::is_control) {
        return Err(not_a_path("is too long, or has more than one line"));
    }
    if let Some(path) = Url::parse(text).ok().filter(|url| url.scheme() == "file").and_then(|it| it.to_file_path().ok())
    {
        return Ok(path);
    }
    let text = if cfg!(windows) { text.replace('/', "\\") } else { unescaped(text).replace('\\', "/") };
    let path = match Path::new(&text).strip_prefix("~") {
        Ok(below) => dirs::home_dir().ok_or_else(|| not_a_path("has a `~`, and there is no home folder"))?.join(below),
        Err(_) => PathBuf::from(&text),
    };
    match text.as_bytes() {
        _ if path.is_absolute() => Ok(path.components().collect()),
        [_, b':', b'/', ..] => Err(not_a_path("names a Windows drive, and the tool is not running on Windows")),
        _ => Err(not_a_path("is not a full path")),
    }
}

/// A terminal puts a backslash before each space and sign of a folder that is dragged into it.
fn unescaped(text: &str) -> String {
    let signs = SHELL_SIGNS.chars().filter(|_| text.contains('/'));
    signs.fold(text.to_owned(), |text, sign| text.replace(&format!("\\{sign}"), &sign.to_string()))
}

/// The origin that [`bare`] text grants, and the URL in one spelling.
pub fn server(text: &str) -> Result<(Origin, String), String> {
    let not_a_url = |why: &str| format!("is not a server's address: {why}. Enter one such as {URL_EXAMPLE}");
    if text.len() > MAX_VALUE_BYTES || text.contains(char::is_control) {
        return Err(not_a_url("it is too long, or has more than one line"));
    }
    let url = Url::parse(text).map_err(|error| match error {
        url::ParseError::RelativeUrlWithoutBase => not_a_url("it must start with https:// or http://"),
        error => not_a_url(&error.to_string()),
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(not_a_url("it has a user name or a password in it"));
    }
    let origin = Origin::of(&url).map_err(not_a_url)?;
    if url.domain().is_some_and(|name| !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))) {
        return Err(not_a_url("it must name one server"));
    }
    if matches!(url.domain(), Some("http" | "https")) {
        return Err(not_a_url("it has http:// or https:// twice"));
    }
    let ends_with_its_path = url.query().is_none() && url.fragment().is_none();
    Ok((origin, if ends_with_its_path { url.as_str().trim_end_matches('/') } else { url.as_str() }.to_owned()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_folder_is_the_same_however_it_is_typed() {
        #[rustfmt::skip]
        let spellings = [
            "/a/My Notes", "  /a/My Notes/ \n", "\"/a/My Notes\"", "' /a/My Notes '", "“/a/My Notes”", r"\a\My Notes\",
            r"/a/My\ Notes", "/a//./My Notes", "file:///a/My%20Notes/", "\u{202a}/a/My Notes\u{a0}",
        ];
        for typed in spellings {
            assert_eq!(folder(bare(typed)).as_deref(), Ok(Path::new("/a/My Notes")), "{typed:?}");
        }
        assert_eq!(folder(r"~\Notes"), Ok(dirs::home_dir().unwrap().join("Notes")));
        assert_eq!(folder(r"/a/iCloud\~md\~x/R\&D\ \(1\)").as_deref(), Ok(Path::new("/a/iCloud~md~x/R&D (1)")));
        assert_eq!(folder(r"\a\(old)").as_deref(), Ok(Path::new("/a/(old)")));
        assert!(folder(r"C:\Notes").unwrap_err().contains("Windows drive"));
        for typed in ["Notes", "./Notes", "~me/Notes", "$HOME/Notes", "/a\n/b", "/a\0"] {
            assert!(folder(typed).is_err(), "{typed:?}");
        }
    }

    #[test]
    fn a_server_is_the_same_however_it_is_typed() {
        for typed in [
            " https://Shop.test/wp/ ",
            "'HTTPS://shop.test:443/wp'",
            r"https:\\shop.test\wp\",
            "<https://shop.test/wp>",
        ] {
            let (origin, url) = server(bare(typed)).unwrap();
            assert_eq!((origin.to_string().as_str(), url.as_str()), ("https://shop.test", "https://shop.test/wp"));
        }
        #[rustfmt::skip]
        let malformed = [
            "shop.test", "localhost:8080", "https://https://shop.test", "ftp://shop.test", "https://", "https://*.shop.test", "https://a.test,b.test",
            "https://me:hunter2@shop.test", "https://shop.test:99999", "https://a.test https://b.test", "https://a.\ntest",
        ];
        for typed in malformed {
            assert!(!server(typed).unwrap_err().contains("hunter2"), "{typed:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn the_guest_is_shown_the_origin_that_is_granted(typed in "https?:[/\\\\]{0,3}[aé1.:@#?*/\\\\ \\[\\]]{1,12}") {
            if let Ok((origin, url)) = server(bare(&typed)) {
                prop_assert_eq!(Origin::of(&url.parse().unwrap()), Ok(origin));
            }
        }
    }
}
