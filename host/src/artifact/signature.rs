//! The minisign signature that ends a signed module.

use std::io::Cursor;

use minisign::{SecretKey, SignatureBox};
use serde::{Deserialize, Serialize};

use super::{Artifact, ArtifactError, sections};
use crate::config::Trust;

/// No signature covers this line, so it is fixed: then no byte of a file can change unnoticed.
const UNTRUSTED_COMMENT: &str = "executa-wasm module";

/// What a signature claims. Only [`Artifact::verify`] shows that it is true.
#[derive(Debug)]
pub struct Signer {
    /// As `minisign` prints it.
    pub key_id: String,
    pub module: String,
    pub version: String,
}

#[derive(Serialize, Deserialize)]
struct TrustedComment {
    name: String,
    version: String,
}

/// Gives the sealed module with a signature for `name`, in place of any that it had.
pub fn sign(artifact: &Artifact, name: &str, key: &SecretKey) -> Result<Vec<u8>, ArtifactError> {
    let manifest = artifact.manifest.as_ref().ok_or(ArtifactError::Unsealed)?;
    let comment = TrustedComment { name: name.into(), version: manifest.version.clone().unwrap_or_default() };
    let comment = serde_json::to_string(&comment).map_err(|error| ArtifactError::Signing(error.to_string()))?;
    let mut signed = sections::without(&artifact.bytes, [artifact.layout.signature, None]);
    let signature = minisign::sign(None, key, signed.as_slice(), Some(&comment), Some(UNTRUSTED_COMMENT))
        .map_err(|error| ArtifactError::Signing(error.to_string()))?;
    sections::append(&mut signed, sections::SIGNATURE, &signature.to_bytes());
    Ok(signed)
}

impl Artifact {
    /// `None` for an unsigned module.
    pub fn signer(&self) -> Option<Result<Signer, ArtifactError>> {
        self.layout.signature.map(|_| self.signature().map(|(_, _, signer)| signer))
    }

    /// Checks that a trusted key signed exactly these bytes, for the module `name`.
    pub fn verify(&self, name: &str, trust: &Trust) -> Result<(), ArtifactError> {
        let (covered, signature, signer) = self.signature()?;
        let mut keys = trust.keys.iter().filter(|key| key.keynum() == signature.keynum()).peekable();
        if keys.peek().is_none() {
            return Err(ArtifactError::UntrustedKey(signer.key_id));
        }
        if !keys.any(|key| minisign::verify(key, &signature, Cursor::new(covered), true, false, false).is_ok()) {
            return Err(ArtifactError::BadSignature);
        }
        if signer.module != name {
            return Err(ArtifactError::WrongName { signed: signer.module, loaded: name.into() });
        }
        self.manifest.as_ref().map(drop).ok_or(ArtifactError::Unsealed)
    }

    fn signature(&self) -> Result<(&[u8], SignatureBox, Signer), ArtifactError> {
        let section = self.layout.signature.ok_or(ArtifactError::Unsigned)?;
        let (covered, tail) = self.bytes.split_at(section.start as usize);
        let data = &self.bytes[section.data as usize..section.end as usize];
        let (signature, signer) = parse(data, tail).ok_or(ArtifactError::BadSignature)?;
        Ok((covered, signature, signer))
    }
}

/// Accepts only the one encoding that [`sign`] writes, with nothing after it.
fn parse(data: &[u8], tail: &[u8]) -> Option<(SignatureBox, Signer)> {
    let signature = SignatureBox::from_string(str::from_utf8(data).ok()?).ok()?;
    let comment: TrustedComment = serde_json::from_str(&signature.trusted_comment().ok()?).ok()?;
    let mut canonical = Vec::new();
    sections::append(&mut canonical, sections::SIGNATURE, &signature.to_bytes());
    if canonical != tail || signature.untrusted_comment().ok()? != UNTRUSTED_COMMENT {
        return None;
    }
    let key_id = format!("{:016X}", u64::from_le_bytes(signature.keynum().try_into().ok()?));
    Some((signature, Signer { key_id, module: comment.name, version: comment.version }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_single_bit_of_a_signed_module_can_change() {
        let keys = minisign::KeyPair::generate_unencrypted_keypair().unwrap();
        let trust = Trust { keys: vec![keys.pk] };
        let sealed = super::super::seal(b"\0asm\x01\0\0\0", br#"{"version":"1.0.0","tools":[]}"#).unwrap();
        let signed = sign(&Artifact::parse(sealed).unwrap(), "notes", &keys.sk).unwrap();
        let loads = |bytes: Vec<u8>| Artifact::parse(bytes).and_then(|module| module.verify("notes", &trust)).is_ok();
        assert!(loads(signed.clone()));
        for bit in 0..signed.len() * 8 {
            let mut changed = signed.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert!(!loads(changed), "byte {}, bit {}", bit / 8, bit % 8);
        }
    }
}
