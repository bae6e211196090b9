//! Why storage turns a request down, with Anna's codes.

use std::io;

use crate::protocol::{Json, RpcError};

pub(super) const MAX_VALUE_BYTES: usize = 64 << 10;
pub(super) const MAX_FILE_BYTES: u64 = 256 << 20;
pub(super) const MAX_UPLOAD_BYTES: u64 = 20 << 20;

pub(super) type Outcome = Result<Json, Refusal>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("{0}")]
    NotFound(String),
    #[error("`{0}` has changed since that etag was read")]
    Changed(String),
    #[error("the value takes {0} bytes, and Anna stores at most {MAX_VALUE_BYTES} under one key; use a file")]
    TooLarge(usize),
    #[error("the file takes {0} bytes, and Anna stores at most {most} MiB in one; split or compress it", most = MAX_FILE_BYTES >> 20)]
    FileTooLarge(u64),
    #[error("the upload of `{0}` was begun and not completed; write the file again, or delete it")]
    Pending(String),
    #[error("`{0}` is not a valid path; write it like `reports/q3.pdf`")]
    BadPath(String),
    #[error("invalid request: {0}")]
    Invalid(String),
    #[error("invalid upload: {0}")]
    BadUpload(String),
    #[error("the upload takes {0} bytes, and Anna takes at most {most} MiB; split or compress it", most = MAX_UPLOAD_BYTES >> 20)]
    UploadTooLarge(u64),
    #[error("nothing was uploaded under that `r2_key`; negotiate, and PUT the file to the `put_url` first")]
    NotNegotiated,
    #[error("local storage failed: {0}")]
    Io(#[from] io::Error),
}

impl From<Refusal> for RpcError {
    fn from(refusal: Refusal) -> Self {
        let (code, name) = match refusal {
            Refusal::NotFound(_) => (-32022, "STORAGE_NOT_FOUND"),
            Refusal::Changed(_) => (-32023, "STORAGE_PRECONDITION_FAILED"),
            Refusal::TooLarge(_) | Refusal::FileTooLarge(_) => (-32025, "STORAGE_VALUE_TOO_LARGE"),
            Refusal::BadPath(_) => (-32027, "STORAGE_INVALID_PATH"),
            Refusal::Invalid(_) => (-32028, "STORAGE_INVALID_REQUEST"),
            Refusal::BadUpload(_) => (-32203, "UPLOAD_INVALID_REQUEST"),
            Refusal::UploadTooLarge(_) => (-32204, "UPLOAD_TOO_LARGE"),
            Refusal::NotNegotiated => (-32212, "UPLOAD_NOT_FOUND"),
            Refusal::Io(_) | Refusal::Pending(_) => (-32029, "STORAGE_UPSTREAM"),
        };
        Self::new(code, refusal).named(name)
    }
}
