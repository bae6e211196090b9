//! Compiled code as a file, in the cache or in an archive: what Wasmtime serialised, followed by a CRC-32 of the
//! file's name and that code. With the name in it, one module's code cannot stand in for another's.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

pub const SUFFIX: &str = ".cwasm";
const READ_BUFFER_BYTES: usize = 256 << 10;

type Ending = [u8; 4];

/// Of code alone.
#[derive(Default)]
pub struct Checksum(crc32fast::Hasher);

/// An open file, of which nothing has been checked.
pub struct CodeFile {
    file: File,
    name: String,
    code_bytes: u64,
    ending: Ending,
}

impl Checksum {
    pub fn of(code: &[u8]) -> Self {
        let mut checksum = Self::default();
        checksum.0.update(code);
        checksum
    }

    /// What follows the code in a file of this name.
    pub fn ending(&self, name: &str) -> Ending {
        let mut whole = Self::of(name.as_bytes()).0;
        whole.combine(&self.0);
        whole.finalize().to_le_bytes()
    }
}

impl CodeFile {
    pub fn new(mut file: File, name: &str) -> io::Result<Self> {
        let mut ending = Ending::default();
        let code_bytes = file.metadata()?.len().checked_sub(ending.len() as u64).ok_or_else(damaged)?;
        file.seek(SeekFrom::Start(code_bytes))?;
        file.read_exact(&mut ending)?;
        Ok(Self { file, name: name.into(), code_bytes, ending })
    }

    /// Only a file with the same name and code gives the same, so a copy serves no host that lacks such a file.
    pub fn name_of_copy(&self) -> String {
        format!("{}-{:x}-{}{SUFFIX}", self.name.trim_end_matches(SUFFIX), self.code_bytes, hex::encode(self.ending))
    }

    pub fn code(&self) -> io::Result<Vec<u8>> {
        let mut code = Vec::new();
        code.try_reserve_exact(self.code_bytes.try_into().unwrap_or(usize::MAX))?;
        self.copy_code(&mut code).map(|_| code)
    }

    /// Checks the very bytes that it copies, so it also fails for a file that changes meanwhile.
    pub fn copy_code(&self, to: &mut impl Write) -> io::Result<Checksum> {
        (&self.file).rewind()?;
        let mut code = BufReader::with_capacity(READ_BUFFER_BYTES, (&self.file).take(self.code_bytes));
        let mut checksum = Checksum::default();
        while let chunk @ [_, ..] = code.fill_buf()? {
            checksum.0.update(chunk);
            to.write_all(chunk)?;
            let length = chunk.len();
            code.consume(length);
        }
        if checksum.ending(&self.name) == self.ending { Ok(checksum) } else { Err(damaged()) }
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is damaged or cut short")
}
