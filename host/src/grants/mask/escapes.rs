//! Reads one character as JSON, JSON inside JSON, or a URL may have escaped it.

/// The bytes that can begin an escape.
pub const STARTS: [u8; 3] = *b"\\%+";

#[derive(PartialEq, Eq)]
pub enum Unread {
    NoEscape,
    /// The text ended in what may yet become one.
    CutShort,
}

/// A character, and how many bytes spelled it.
pub type Reading = Result<(char, usize), Unread>;

pub fn begins_one(byte: u8) -> bool {
    matches!(byte, b'\\' | b'%' | b'+')
}

/// The ways to read the start of `text`, other than as itself.
pub fn readings(text: &[u8]) -> [Reading; 2] {
    let read = |how: fn(&mut Reader<'_>) -> Result<char, Unread>| {
        let mut reader = Reader(text);
        how(&mut reader).map(|character| (character, text.len() - reader.0.len()))
    };
    match text.first() {
        Some(b'\\') => [read(|reader| reader.json(false)), read(|reader| reader.json(true))],
        Some(b'%') => [read(|reader| reader.percent()), Err(Unread::NoEscape)],
        Some(b'+') => [Ok((' ', 1)), Err(Unread::NoEscape)],
        _ => [Err(Unread::NoEscape), Err(Unread::NoEscape)],
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn json(&mut self, is_nested: bool) -> Result<char, Unread> {
        let backslash: &[u8] = if is_nested { br"\\" } else { br"\" };
        self.expect(backslash)?;
        Ok(match self.byte()? {
            b'\\' if is_nested => match self.byte()? {
                byte @ (b'"' | b'\\') => byte.into(),
                _ => return Err(Unread::NoEscape),
            },
            b'"' if is_nested => return Err(Unread::NoEscape),
            byte @ (b'"' | b'\\' | b'/' | b'\'') => byte.into(),
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'u' => {
                let first = self.hex(4)?;
                if let Some(character) = char::from_u32(first.into()) {
                    return Ok(character);
                }
                self.expect(backslash)?;
                self.expect(b"u")?;
                char::decode_utf16([first, self.hex(4)?]).next().and_then(Result::ok).ok_or(Unread::NoEscape)?
            }
            _ => return Err(Unread::NoEscape),
        })
    }

    fn percent(&mut self) -> Result<char, Unread> {
        let mut utf8 = [0; 4];
        for length in 1..=utf8.len() {
            self.expect(b"%")?;
            utf8[length - 1] = self.hex(2)? as u8;
            match str::from_utf8(&utf8[..length]) {
                Ok(text) => return text.chars().next().ok_or(Unread::NoEscape),
                Err(error) if error.error_len().is_some() => break,
                Err(_) => {}
            }
        }
        Err(Unread::NoEscape)
    }

    fn hex(&mut self, digits: usize) -> Result<u16, Unread> {
        (0..digits)
            .try_fold(0, |sum, _| Ok(sum << 4 | char::from(self.byte()?).to_digit(16).ok_or(Unread::NoEscape)? as u16))
    }

    fn expect(&mut self, wanted: &[u8]) -> Result<(), Unread> {
        wanted.iter().try_for_each(|&byte| if self.byte()? == byte { Ok(()) } else { Err(Unread::NoEscape) })
    }

    /// Escapes may be in either case.
    fn byte(&mut self) -> Result<u8, Unread> {
        self.0.split_off_first().map(u8::to_ascii_lowercase).ok_or(Unread::CutShort)
    }
}
