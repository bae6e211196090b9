//! What a new instance is given: its folders, arguments and environment.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

use super::disk::Meter;
use super::folders::{Scratch, TempFolder};
use super::pipes::Pipes;
use super::streams::{Reader, Writer};
use crate::config::{ModuleConfig, private_builder};
use crate::log::GuestLog;

pub(super) const TMP: &str = "/tmp";
pub(super) const HOME: &str = "/home";

/// What all instances of one module have in common.
pub struct Setup {
    pub config: Arc<ModuleConfig>,
    pub log: Arc<GuestLog>,
    scratch: Arc<Scratch>,
    pub(super) home_meter: Meter,
}

/// What stands behind the folders that one instance sees.
pub(super) struct Folders {
    pub tmp: TempFolder,
    pub home: PathBuf,
    /// The folder behind each of the config's mounts.
    mounts: Vec<PathBuf>,
    _stand_ins: Vec<TempFolder>,
}

impl Setup {
    pub fn new(config: Arc<ModuleConfig>, scratch: Arc<Scratch>) -> Arc<Self> {
        Arc::new(Self { log: GuestLog::new(&config.name), config, scratch, home_meter: Meter::default() })
    }

    pub(super) fn folders(&self, home: Option<&Path>) -> io::Result<Folders> {
        let mut stand_ins = Vec::new();
        let mut stand_in = || self.scratch.folder().map(|folder| stand_ins.push_mut(folder).path.clone());
        let mounts = self.config.mounts.iter();
        let mounts =
            mounts.map(|mount| if mount.write && home.is_none() { stand_in() } else { Ok(mount.host.clone()) });
        let mounts = mounts.collect::<io::Result<_>>()?;
        let home = match home {
            Some(home) if home.is_dir() => home.into(),
            Some(home) => private_builder().create(home).map(|()| home.into())?,
            None => stand_in()?,
        };
        Ok(Folders { tmp: self.scratch.folder()?, home, mounts, _stand_ins: stand_ins })
    }

    pub(super) fn wasi(&self, folders: &Folders, pipes: &Arc<Pipes>) -> anyhow::Result<WasiCtxBuilder> {
        let config = &self.config;
        let mut wasi = WasiCtxBuilder::new();
        wasi.stdin(Reader(pipes.clone())).stdout(Writer::stdout(pipes.clone())).stderr(Writer::stderr(pipes.clone()));
        wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        wasi.arg(&config.name).args(&config.args).initial_cwd(HOME);

        let defaults =
            [("HOME", HOME), ("PWD", HOME), ("TMPDIR", TMP)].map(|(name, value)| (name.into(), value.into()));
        let passed = config.pass_env.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?)));
        // A variable set in the user's environment wins, so that `env` can give it a default.
        let variables = defaults.into_iter().chain(config.env.iter().cloned()).chain(passed);
        for (name, value) in variables.collect::<BTreeMap<String, String>>() {
            wasi.env(name, value);
        }

        let own = [(&folders.home, HOME, true), (&folders.tmp.path, TMP, true)];
        let mounted =
            folders.mounts.iter().zip(&config.mounts).map(|(host, mount)| (host, mount.guest.as_str(), mount.write));
        for (host, guest, write) in own.into_iter().chain(mounted) {
            let opened = wasi.preopened_dir(host, guest, if write { FsPerms::ReadWrite } else { FsPerms::ReadOnly });
            opened
                .map_err(anyhow::Error::from)
                .with_context(|| format!("{} cannot be opened as {guest}", host.display()))?;
        }
        Ok(wasi)
    }
}
