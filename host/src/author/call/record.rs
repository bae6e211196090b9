//! `--record`: writes a call as a case, and tries that case at once.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::agent::{Invoke, Script, Until};
use crate::author::build::outputs;
use crate::author::cases::{self, CaseFile};
use crate::author::settings;
use crate::author::test::{self, Replay};
use crate::config::Config;
use crate::protocol::Object;

/// Before the call, which may not be one to make twice.
pub(super) fn check_place(file: &Path) -> Result<()> {
    let is_one_case = || file.is_file() && CaseFile::read(file).is_ok_and(|file| file.cases.len() <= 1);
    let is_free = file.metadata().map_or(true, |it| it.is_file() && it.len() == 0) || is_one_case();
    ensure!(is_free, "--record replaces only a file with one case, which {} is not; name another", file.display());
    Ok(())
}

pub(super) fn write(
    file: &Path,
    script: &Script,
    mut invoke: Invoke,
    response: &Object,
    config: &Config,
    until: &Until,
) -> Result<()> {
    let (recording, (_, gaps)) = (script.take_recording().unwrap_or_default(), script.end());
    ensure!(gaps.is_empty(), "nothing was recorded, as the call lacked a mock; add it as shown above");
    let settings = settings::take_for_a_case(config, &mut invoke.credentials);
    let case = recording.into_case(&invoke, settings, response).context("nothing was recorded")?;
    let mut members = case.to_object().unwrap_or_default();
    let mut lines = Vec::new();
    members.retain(|key, value| {
        lines.push(format!("  \"{key}\": {}", cases::laid_out(value).replace('\n', "\n  ")));
        true
    });
    let text = format!("{{\n{}\n}}\n", lines.join(",\n"));
    let mut written = CaseFile::parse(file, text.clone()).context("nothing was recorded")?;
    outputs::write(file, text.as_bytes())?;
    note!("Recorded {}", file.display());

    let mut replay = Replay::start(config, until)?;
    for case in &mut written.cases {
        let verdict = replay.run(case)?;
        if !verdict.has_passed() {
            let hidden = if invoke.credentials.is_empty() {
                ""
            } else {
                r#", or give "credentials" made-up values that the tool can use"#
            };
            let advice = format!(r#"Put "$any" in place of what varies, such as a time or an id{hidden}"#);
            note!("warning: the case fails when it is replayed. {advice}{}", test::explained(&verdict));
        }
    }
    Ok(())
}
