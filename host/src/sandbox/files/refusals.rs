//! Says in the log which paths a guest was refused. The guest itself gets an ordinary error.

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::handles::Area;
use super::open::Files;
use crate::grants::{self, PathUse, Refusal};
use crate::log;

const MAX_SHOWN_BYTES: usize = 256;

impl Files {
    /// Due before every call on a path. The stock call refuses a change to what is read-only.
    pub fn admit(&self, base: &Dir, path: &str, used: PathUse) -> FsResult<()> {
        match self.area(&base.dir) {
            Area::Outside => {
                self.refuse(path, |path| grants::outside_refusal(&self.config, path, used));
                return Err(ErrorCode::NoEntry.into());
            }
            Area::Mount if used == PathUse::Change && base.perms.write_not_permitted() => {
                self.refuse(path, |path| {
                    Some(grants::read_only_refusal(&self.config, &self.root(&base.dir).path, path))
                });
            }
            _ => {}
        }
        Ok(())
    }

    /// Due when the stock call has answered an open with `EPERM`.
    pub fn note_forbidden_open(&self, base: &Dir, path: &str, used: PathUse) {
        if used != PathUse::Change || !base.perms.write_not_permitted() {
            self.refuse(path, |path| Some(grants::escape_refusal(&self.config, &self.root(&base.dir).path, path)));
        }
    }

    /// A refusal takes the path apart, and no mask would find a secret in the pieces.
    pub(super) fn refuse(&self, path: &str, why: impl FnOnce(&str) -> Option<Refusal>) {
        let path = log::mask_start(path, MAX_SHOWN_BYTES);
        why(&path).inspect(|why| self.log.refuse_file(&path, &why.0));
    }
}
