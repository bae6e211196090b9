//! JSON laid out for people, with every key and value spelled as it came.

use super::Json;

const INDENT: &str = "  ";

impl Json {
    /// Going through a tree would round big integers and respell numbers.
    pub fn pretty(&self) -> String {
        let text = self.to_string();
        let mut characters = text.chars().peekable();
        let (mut pretty, mut depth, mut in_string) = (String::new(), 0, false);
        let new_line = |depth: usize| format!("\n{}", INDENT.repeat(depth));
        while let Some(character) = characters.next() {
            match character {
                '\\' => pretty.extend(Some(character).into_iter().chain(characters.next())),
                '"' => {
                    in_string = !in_string;
                    pretty.push(character);
                }
                _ if in_string => pretty.push(character),
                '{' | '[' => {
                    pretty.push(character);
                    while characters.next_if(char::is_ascii_whitespace).is_some() {}
                    match characters.next_if(|next| matches!(next, '}' | ']')) {
                        Some(close) => pretty.push(close),
                        None => {
                            depth += 1;
                            pretty += &new_line(depth);
                        }
                    }
                }
                '}' | ']' => {
                    depth -= 1;
                    pretty += &new_line(depth);
                    pretty.push(character);
                }
                ',' => pretty += &format!(",{}", new_line(depth)),
                ':' => pretty += ": ",
                _ => pretty.extend(Some(character).filter(|character| !character.is_ascii_whitespace())),
            }
        }
        pretty
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_serde_jsons() {
        let value = serde_json::json!({ "a": [1, {}, [], { "b\\": "x\", [y]: {" }], "c": null });
        assert_eq!(Json::from(value.clone()).pretty(), format!("{value:#}"));
    }
}
