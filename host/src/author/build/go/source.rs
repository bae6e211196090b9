//! Go source as words and strings, without its comments.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A name, a number or one mark.
    Word(&'a str),
    /// What stands between a string's quotes, with its escapes as they are.
    Text(&'a str),
}

pub(super) fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        let Some(first) = rest.chars().next() else { return tokens };
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '/' if after.starts_with('/') => after.split_once('\n').unwrap_or_default().1,
            '/' if after.starts_with('*') => after[1..].split_once("*/").unwrap_or_default().1,
            '"' | '\'' | '`' => {
                let end = closing(after, first);
                tokens.extend((first != '\'').then_some(Token::Text(&after[..end])));
                after.get(end + 1..).unwrap_or_default()
            }
            _ => {
                let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
                let (word, after) = rest.split_at(word.max(first.len_utf8()));
                tokens.push(Token::Word(word));
                after
            }
        };
    }
}

fn closing(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let is_end = |c: char| {
        let is_end = c == quote && !is_escaped;
        is_escaped = c == '\\' && quote != '`' && !is_escaped;
        is_end
    };
    text.find(is_end).unwrap_or(text.len())
}

pub(super) fn has(tokens: &[Token<'_>], words: &[&str]) -> bool {
    tokens.windows(words.len()).any(|found| found.iter().copied().eq(words.iter().map(|word| Token::Word(word))))
}

pub(super) fn declares_main(text: &str) -> bool {
    has(&tokens(text), &["func", "main", "("])
}

#[cfg(test)]
mod tests {
    use super::Token::{Text, Word};
    use super::*;

    #[test]
    fn comments_and_quotes_hide_each_other() {
        let found = tokens("é(\"a//b\\\"\\\\\", '\"') // \"c\"\n/*/ func main( */ `d\\` \"open");
        assert_eq!(found, [Word("é"), Word("("), Text(r#"a//b\"\\"#), Word(","), Word(")"), Text(r"d\"), Text("open")]);
    }
}
