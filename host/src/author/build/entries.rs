//! What `build` says in any language when it cannot tell which program a project is.

use anyhow::anyhow;

use crate::log::clean;

pub(super) const NAME_IT: &str = "with `--entry`, or with `entry` in the config";

pub(super) fn undecided(cause: &str, candidates: impl Iterator<Item = String>) -> anyhow::Error {
    let listed: String = candidates.map(|candidate| format!("\n    {}", clean(&candidate))).collect();
    let heading = if listed.is_empty() { "" } else { ". The candidates are:" };
    anyhow!("{cause}. Name the program {NAME_IT}{heading}{listed}")
}
