//! What a session is for, which decides how much of the host it starts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Serving Anna, with modules swapped and updated meanwhile.
    Serve,
    /// A few invokes, with the modules as they are now.
    Call,
    /// `describe` alone, so no sealed module is compiled.
    Describe,
    /// Asking a module's own code: any seal is ignored, and `/home` is a scratch folder.
    Ask,
}
