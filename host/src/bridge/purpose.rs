//! What a session is for, which decides how much of the host it starts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Serving Anna, with modules swapped and updated meanwhile.
    Serve,
    /// A few invokes, with the modules as they are now.
    Call,
    /// Likewise, but each instance has scratch folders for `/home`, `/app` and writable mounts.
    Test,
    /// `describe` alone, so no sealed module is compiled.
    Describe,
    /// Asking a module's own code: any seal is ignored, and `/home` is a scratch folder.
    Ask,
}

impl Purpose {
    pub(super) fn keeps_state(self) -> bool {
        !matches!(self, Self::Test | Self::Ask)
    }
}
