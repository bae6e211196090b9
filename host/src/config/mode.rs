//! How a module's calls are shared among instances.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Serial,
    Pool,
    Fresh,
    Shared,
}

impl Mode {
    pub(super) const NAMES: [(&str, Self); 4] =
        [("serial", Self::Serial), ("pool", Self::Pool), ("fresh", Self::Fresh), ("shared", Self::Shared)];

    /// Whether one instance serves every call, and so never shares `/home` with another.
    pub fn has_one_instance(self) -> bool {
        matches!(self, Self::Serial | Self::Shared)
    }
}
