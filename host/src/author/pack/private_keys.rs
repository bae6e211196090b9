//! Recognises private keys by what they hold, whatever their files are called.

use std::path::Path;

use memchr::memmem;

/// How the second line of a minisign secret key starts, with a password and without.
const MINISIGN_STARTS: [&[u8]; 2] = [b"RWRTY0Iy", b"RWQAAEIy"];
/// What precedes the base64 of a PEM, OpenSSH, PGP or PuTTY private key.
const HEADER_ENDS: [&[u8]; 3] = [b"PRIVATE KEY-----", b"PRIVATE KEY BLOCK-----", b"Private-Lines: "];
/// Containers of keys, which are binary and mostly encrypted.
const KEY_STORE_EXTENSIONS: [&str; 4] = ["p12", "pfx", "jks", "keystore"];
/// Libraries hold the headers as constants, so a header counts only with a line of key after it.
const KEY_LINE_CHARS: usize = 60;
/// Room between a header and its key for fields such as `DEK-Info`.
const HEADER_FIELDS_BYTES: usize = 256;

pub fn found_in(path: &Path, bytes: &[u8]) -> bool {
    let extension = path.extension().unwrap_or_default();
    KEY_STORE_EXTENSIONS.iter().any(|store| extension.eq_ignore_ascii_case(store))
        || holds_key(bytes)
        // Windows tools often save text as UTF-16.
        || encoding_rs::Encoding::for_bom(bytes)
            .is_some_and(|(encoding, _)| holds_key(encoding.decode(bytes).0.as_bytes()))
}

fn holds_key(bytes: &[u8]) -> bool {
    let after = |marker: &'static [u8]| memmem::find_iter(bytes, marker).map(move |at| &bytes[at + marker.len()..]);
    let has_key_line = |rest: &[u8]| {
        // In JSON and TOML strings, lines end in a backslash and `n`.
        let window = &rest[..rest.len().min(HEADER_FIELDS_BYTES + KEY_LINE_CHARS)];
        window.split(|byte| b"\n\\".contains(byte)).skip(1).any(starts_with_key)
    };
    MINISIGN_STARTS.into_iter().flat_map(after).any(starts_with_key)
        || HEADER_ENDS.into_iter().flat_map(after).any(has_key_line)
}

fn starts_with_key(line: &[u8]) -> bool {
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    line.trim_ascii_start().iter().take_while(is_base64).nth(KEY_LINE_CHARS - 1).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> bool {
        found_in(Path::new("notes.txt"), text.as_bytes())
    }

    #[test]
    fn finds_keys_in_the_forms_that_people_keep_them() {
        let pem = rcgen::KeyPair::generate().unwrap().serialize_pem();
        assert!(found(&pem));
        assert!(found(&pem.replace('\n', "\r\n    ")));
        assert!(found(&serde_json::json!({"private_key": pem}).to_string()));
        assert!(found(&pem.replacen('\n', "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1)));
        let utf16: Vec<_> = format!("\u{feff}{pem}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(found_in(Path::new("notes.txt"), &utf16));
        assert!(found_in(Path::new("signing.PFX"), b""));
        let keys = minisign::KeyPair::generate_unencrypted_keypair().unwrap();
        assert!(found(&keys.sk.to_box(None).unwrap().to_string()));
    }

    #[test]
    fn leaves_public_keys_and_mere_headers() {
        let keys = minisign::KeyPair::generate_unencrypted_keypair().unwrap();
        assert!(!found(&keys.pk.to_box().unwrap().to_string()));
        assert!(!found(&rcgen::KeyPair::generate().unwrap().public_key_pem()));
        assert!(!found("expected -----BEGIN PRIVATE KEY-----\nor -----END PRIVATE KEY-----"));
    }
}
