//! Python source as tokens: enough to tell code from comments and strings. Any text gives some tokens.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// What stands between a string's quotes, with its escapes as they were typed.
    Text(&'a str),
    Mark(char),
    /// Of a statement.
    End,
}

/// Without comments and docstrings.
pub(super) fn of(source: &str) -> Vec<Token<'_>> {
    let (mut rest, mut tokens, mut depth) = (source, Vec::new(), 0_usize);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '#' => length = rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '\\' if rest.starts_with("\\\r\n") => length = 3,
            '\\' if rest.starts_with("\\\n") => length = 2,
            '\n' | '\r' | ';' if depth == 0 => end_statement(&mut tokens),
            '"' | '\'' => {
                let text;
                (text, length) = string(rest);
                tokens.push(Token::Text(text));
            }
            _ if is_in_word(first) => {
                length = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                let (word, after) = rest.split_at(length);
                let is_prefix = after.starts_with(['"', '\'']) && word.chars().all(|c| "rbfutRBFUT".contains(c));
                tokens.extend((!is_prefix).then_some(Token::Word(word)));
            }
            _ if first.is_whitespace() => {}
            _ => {
                depth = (depth + usize::from("([{".contains(first))).saturating_sub(")]}".contains(first).into());
                tokens.push(Token::Mark(first));
            }
        }
        rest = &rest[length..];
    }
    end_statement(&mut tokens);
    tokens
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn end_statement(tokens: &mut Vec<Token<'_>>) {
    match tokens[..] {
        [] | [.., Token::End] => {}
        [Token::Text(_)] | [.., Token::End, Token::Text(_)] => _ = tokens.pop(),
        _ => tokens.push(Token::End),
    }
}

/// The string that `source` starts with, and its length with its quotes.
fn string(source: &str) -> (&str, usize) {
    let is_long = source.starts_with(r#"""""#) || source.starts_with("'''");
    let (quote, body) = source.split_at(if is_long { 3 } else { 1 });
    let mut bytes = body.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.nth(body.as_bytes()[at + 1..].starts_with(b"\r\n").into()),
            b'\n' if !is_long => return (&body[..at], quote.len() + at),
            b'"' | b'\'' if body[at..].starts_with(quote) => return (&body[..at], 2 * quote.len() + at),
            _ => {}
        }
    }
    (body, source.len())
}

#[cfg(test)]
mod tests {
    use super::Token::{End, Mark, Text, Word};
    use super::*;

    #[test]
    fn comments_and_docstrings_are_no_code() {
        let source = "'''sys.stdin ' '''\r\nf(rb'#\\'', # it's\r\n  2); x \\\r\n= \"\"\n  \"doc\"\n";
        let call = [Word("f"), Mark('('), Text("#\\'"), Mark(','), Word("2"), Mark(')'), End];
        assert_eq!(of(source), [&call[..], &[Word("x"), Mark('='), Text(""), End]].concat());
    }
}
