//! Changes the strings and numbers in a JSON value, and leaves the spelling of all others.

use super::Json;

impl Json {
    /// Drops all spacing. `change` sees each key, string and number, and may give a string to put in its place.
    pub fn map_scalars(&self, mut change: impl FnMut(&str) -> Option<String>) -> Self {
        let text = self.to_string();
        let (mut rest, mut mapped) = (text.trim_start(), String::with_capacity(text.len()));
        while let Some(first) = rest.chars().next() {
            let (token, changed) = match first {
                '"' => {
                    let token = &rest[..string_length(rest)];
                    // Half a surrogate pair does not decode, and is shown as it is spelled.
                    let decoded = serde_json::from_str::<String>(token);
                    (token, change(decoded.as_deref().unwrap_or(token.trim_matches('"'))))
                }
                '-' | '0'..='9' => {
                    let token = rest.split([',', ']', '}', ' ', '\t', '\r', '\n']).next().unwrap_or(rest);
                    (token, change(token))
                }
                _ => (&rest[..first.len_utf8()], None),
            };
            match changed {
                Some(changed) => mapped += &Self::from(changed.as_str()).to_string(),
                None => mapped += token,
            }
            rest = rest[token.len()..].trim_start();
        }
        Self::parse(&mapped).unwrap_or(Self::NULL)
    }

    pub fn without_spacing(&self) -> Self {
        self.map_scalars(|_| None)
    }
}

/// With both its quotes.
fn string_length(text: &str) -> usize {
    let mut at = 1;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text.as_bytes()[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changed_scalars_are_respelled() {
        let json =
            Json::parse(r#" {"a7": [1.50, 17, "\u0037 \"\\", "\u00e9 \ud800", true, null], "": -1e2} "#).unwrap();
        let mapped = json.map_scalars(|text| text.contains('7').then(|| text.replace('7', "\"")));
        assert_eq!(mapped.to_string(), r#"{"a\"":[1.50,"1\"","\" \"\\","\u00e9 \ud800",true,null],"":-1e2}"#);
    }
}
