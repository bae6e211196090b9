//! Unpacks the chosen versions, from the same files on every machine wherever there is a wheel.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use super::lock::{Origin, Pin};
use super::marker::GUEST_PYTHON;
use super::request::Request;
use super::resolution::Resolved;
use super::uv::{Uv, attempt};

/// A platform that only pure wheels fit, as its own were for another Python.
const PURE: Files = Files::Wheel { platform: "wasm32-pyodide2024", python: GUEST_PYTHON };
/// Native wheels are taken for their Python files, which are much the same in all of them.
const NATIVE_PLATFORM: &str = "x86_64-manylinux_2_40";
const NATIVE_PYTHONS: [&str; 7] = [GUEST_PYTHON, "3.13", "3.12", "3.11", "3.10", "3.9", "3.8"];

#[derive(Clone, Copy)]
enum Files {
    Wheel {
        platform: &'static str,
        python: &'static str,
    },
    /// Whatever this machine can use or build.
    Any,
}

pub(super) fn install(uv: &Uv, request: &Request, packages: &[Resolved], target: &Path) -> Result<()> {
    let installer = Installer { uv, request, target };
    let (pure, mut others): (Vec<_>, Vec<_>) = packages.iter().partition(|package| installer.has_pure_wheel(package));
    if !pure.is_empty() && installer.attempt(&pure, PURE)?.is_err() {
        others = packages.iter().collect();
    }
    others.into_iter().try_for_each(|package| installer.install_alone(package))
}

struct Installer<'a> {
    uv: &'a Uv<'a>,
    request: &'a Request<'a>,
    target: &'a Path,
}

impl Installer<'_> {
    fn install_alone(&self, package: &Resolved) -> Result<()> {
        let mut choices = Vec::new();
        if package.url.as_ref().is_none_or(|url| url.contains(".whl")) {
            choices.extend((package.url.is_some() || self.has_pure_wheel(package)).then_some(PURE));
            choices.extend(NATIVE_PYTHONS.map(|python| Files::Wheel { platform: NATIVE_PLATFORM, python }));
        }
        let mut complaints = Vec::new();
        for files in choices.into_iter().chain([Files::Any]) {
            let Err(complaint) = self.attempt(&[package], files)? else { return Ok(()) };
            // Any other fault, such as the network's, must not change which file is taken.
            let is_about_this_file =
                ["No solution found", "Hash mismatch", "compatible"].iter().any(|words| complaint.contains(words));
            complaints.push(complaint);
            if !is_about_this_file {
                break;
            }
        }
        let Resolved { name, version, .. } = package;
        if let Some(mismatch) = complaints.iter().find(|complaint| complaint.contains("Hash mismatch")) {
            bail!(
                "`{name}` {version} is not the file that the project pins; check the index, or pin it again: {mismatch}"
            );
        }
        bail!(
            "cannot install `{name}` {version}; if it needs a compiler, choose a version that has a wheel: {}",
            complaints.pop().unwrap_or_default()
        )
    }

    fn attempt(&self, packages: &[&Resolved], files: Files) -> Result<Result<(), String>> {
        let (mut requirements, mut hashed) = (Vec::new(), String::new());
        for package in packages {
            let Resolved { name, version, url, .. } = package;
            let requirement = url.as_ref().map_or(format!("{name}=={version}"), |url| format!("{name} @ {url}"));
            if let hashes @ [_, ..] = self.hashes(package) {
                hashed += &format!("{requirement} --hash={}\n", hashes.join(" --hash="));
            }
            requirements.push(requirement);
        }
        self.uv.write_project(&requirements, self.request.options.clone())?;
        fs::write(self.uv.folder().join("hashes.txt"), hashed)?;

        let mut command = self.uv.pip("install");
        command.args(["--no-deps", "--requirements=pyproject.toml", "--constraints=hashes.txt", "--link-mode=copy"]);
        if let Files::Wheel { platform, python } = files {
            command.args(["--only-binary=:all:", "--python-platform", platform, "--python-version", python]);
        }
        attempt(command.arg("--target").arg(self.target))
    }

    /// One that the project's hashes allow.
    fn has_pure_wheel(&self, package: &Resolved) -> bool {
        let allowed = self.hashes(package);
        package
            .pure_wheels
            .iter()
            .any(|hash| allowed.is_empty() || hash.as_ref().is_none_or(|hash| allowed.contains(hash)))
    }

    fn hashes(&self, package: &Resolved) -> &[String] {
        // A stale lock's hashes say nothing of a package that has since been given another source.
        let has_same_source = |pin: &&Pin| match pin.origin {
            Origin::Archive => package.url.is_some(),
            Origin::PyPi => package.url.is_none() && !self.request.has_own_index(&package.name),
            _ => package.url.is_none(),
        };
        let locked = self.request.lock.find(&package.name, &package.version).filter(has_same_source);
        self.request.hashes.get(&package.name).or(locked.map(|pin| &pin.hashes)).map_or(&[], Vec::as_slice)
    }
}
