//! What a new instance is given: its folders, arguments and environment.

mod go;
mod landmark;
mod mounts;
mod tenancy;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use landmark::Landmark;
use mounts::Mounts;
pub use mounts::Tenant;
use tenancy::Tenancy;
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

use super::app::App;
use super::blocking::Abandoned;
use super::disk::Ledger;
use super::end::NoFolders;
use super::folders::{Scratch, TempFolder};
use super::guest_paths::{APP, DISPLACED_APP, HOME, OUTSIDE, OUTSIDE_FOR_NODE, TMP};
use super::pipes::Pipes;
use super::program::{Haste, Program};
use super::sampler::Sampler;
use super::streams::{Reader, Writer};
use super::trees::Unpacked;
use crate::config::{ModuleConfig, Timezone, private_builder};
use crate::http::{Connections, Interceptor};
use crate::log::GuestLog;

/// The folder behind `/app` has this name, beside that behind `/home`.
const APP_FOLDER: &str = "app";

/// What an author's command attaches to the guests that it runs.
#[derive(Clone, Default)]
pub struct Instruments {
    pub interceptor: Option<Arc<dyn Interceptor>>,
    pub sampler: Option<Arc<Sampler>>,
    pub haste: Haste,
}

/// What all instances of one module have in common.
pub struct Setup {
    pub config: Arc<ModuleConfig>,
    pub log: Arc<GuestLog>,
    scratch: Arc<Scratch>,
    zone: Option<String>,
    tenancy: Tenancy,
    pub(super) ledger: Arc<Ledger>,
    pub(super) abandoned: Abandoned,
    pub(super) connections: Arc<Connections>,
    pub(super) instruments: Instruments,
}

/// What stands behind the folders that one instance sees.
pub struct Folders {
    pub tmp: TempFolder,
    pub home: PathBuf,
    app: Option<(Arc<App>, PathBuf)>,
    is_lasting: bool,
    is_for_go: bool,
    is_for_node: bool,
    read_only: Arc<[Unpacked]>,
    mounts: Mounts,
    /// Those of the folders that the host made, as they were at the start.
    own: Vec<Landmark>,
    _stand_ins: Vec<TempFolder>,
}

impl Folders {
    /// Puts back what the read-only trees have lost, and fills `/app` unless an earlier instance of this version has.
    pub async fn fill_app(&self) -> io::Result<()> {
        let (is_lasting, trees) = (self.is_lasting, self.read_only.clone());
        let app = self.app.clone().filter(|(app, _)| !is_lasting || !app.is_installed());
        if app.is_none() && !trees.iter().any(Unpacked::may_need_mending) {
            return Ok(());
        }
        let fill = move || {
            trees.iter().filter(|tree| tree.may_need_mending()).try_for_each(Unpacked::mend)?;
            app.map_or(Ok(()), |(app, folder)| if is_lasting { app.install(&folder) } else { app.copy_to(&folder) })
        };
        tokio::task::spawn_blocking(fill).await?
    }

    /// One that has been removed, as cleaners do with the host's own. The guest cannot get it back.
    pub fn lost(&self) -> Option<&Path> {
        self.own.iter().find(|folder| folder.is_lost()).map(Landmark::path).or_else(|| self.mounts.lost())
    }

    /// `/home` and `/app`.
    pub fn kept(&self) -> Vec<PathBuf> {
        [&self.home].into_iter().chain(self.app.as_ref().map(|(_, folder)| folder)).cloned().collect()
    }

    /// What the module's own files take of those.
    pub fn shipped_bytes(&self) -> u64 {
        self.app.as_ref().map_or(0, |(app, _)| app.disk_bytes)
    }
}

impl Setup {
    pub fn new(config: Arc<ModuleConfig>, scratch: Arc<Scratch>, instruments: Instruments) -> Arc<Self> {
        let zone = config.timezone.map(Timezone::name);
        Arc::new(Self {
            log: GuestLog::new(&config.name),
            config,
            scratch,
            zone,
            tenancy: Tenancy::default(),
            ledger: Arc::default(),
            abandoned: Abandoned::default(),
            connections: Arc::default(),
            instruments,
        })
    }

    pub(super) fn folders(
        &self,
        program: &Program,
        home: Option<&Path>,
        tenant: Option<Tenant>,
    ) -> io::Result<Folders> {
        let mut stand_ins = Vec::new();
        let mut stand_in = || self.scratch.folder().map(|folder| stand_ins.push_mut(folder).path.clone());
        let mounts = self.config.mounts.iter().map(|it| (it.write && home.is_none()).then(&mut stand_in).transpose());
        let mounts = Mounts::new(tenant, mounts.collect::<io::Result<_>>()?);
        let app = match (program.app.clone(), home) {
            (Some(app), Some(home)) => {
                let folder = home.with_file_name(APP_FOLDER);
                if !folder.is_dir() {
                    app.forget_installation();
                    private_builder().create(&folder)?;
                }
                Some((app, folder))
            }
            (app, _) => app.map(|app| stand_in().map(|folder| (app, folder))).transpose()?,
        };
        let (is_lasting, home) = (home.is_some(), home.map_or_else(stand_in, |home| self.enter_home(home))?);
        let (tmp, read_only) = (self.scratch.folder()?, program.read_only.clone());
        read_only.iter().try_for_each(Unpacked::ensure_folder)?;
        let own = [&home, &tmp.path].into_iter().chain(app.iter().map(|(_, folder)| folder));
        let own = own.chain(read_only.iter().map(|tree| &tree.folder));
        let own = own.map(|path| Landmark::of(path)).collect();
        Ok(Folders {
            app,
            home,
            tmp,
            is_lasting,
            is_for_go: program.is_go,
            is_for_node: program.is_node,
            read_only,
            mounts,
            own,
            _stand_ins: stand_ins,
        })
    }

    fn enter_home(&self, home: &Path) -> io::Result<PathBuf> {
        if !home.is_dir() {
            private_builder().create(home)?;
        }
        if self.config.mode.has_one_instance() && self.tenancy.finds_another_host(home) {
            self.log.once.warn(&format!(
                "another host is using the /home of module \"{}\" too ({}), so two instances may write it at once; \
                 stop one, or give it its own EXECUTA_WASM_STATE_DIR",
                self.config.name,
                home.display()
            ));
        }
        Ok(home.into())
    }

    pub(super) fn wasi(&self, folders: &Folders, pipes: &Arc<Pipes>) -> wasmtime::Result<WasiCtxBuilder> {
        let config = &self.config;
        let mut wasi = WasiCtxBuilder::new();
        wasi.stdin(Reader(pipes.clone())).stdout(Writer::stdout(pipes.clone())).stderr(Writer::stderr(pipes.clone()));
        wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        let app_root = if config.mounts.iter().any(|mount| mount.guest == APP) { DISPLACED_APP } else { APP };
        let cwd = match (config.cwd.as_deref().unwrap_or(HOME), &folders.app) {
            (APP, Some((app, _))) => app.project.as_ref().map_or(app_root.into(), |own| format!("{app_root}/{own}")),
            (cwd, _) => cwd.to_owned(),
        };
        wasi.arg(&config.name).args(&config.args).initial_cwd(&cwd);

        let zone = self.zone.as_deref().map(|zone| ("TZ", zone));
        let defaults = [("HOME", HOME), ("PWD", &cwd), ("TMPDIR", TMP)].into_iter().chain(zone);
        let defaults = defaults.map(|(name, value)| (name.into(), value.into()));
        let defaults = defaults.chain(folders.is_for_go.then(|| go::variables(config.memory)).into_iter().flatten());
        let passed = config.pass_env.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?)));
        // A variable set in the user's environment wins, so that `env` can give it a default.
        let variables = defaults.chain(config.env.iter().cloned()).chain(passed);
        for (name, value) in variables.collect::<BTreeMap<String, String>>() {
            wasi.env(name, value);
        }

        let own = [(&folders.home, HOME, true), (&folders.tmp.path, TMP, true)];
        let mounts = folders.mounts.open(config)?;
        let mounted = mounts.iter().map(|(host, mount)| (host, mount.guest.as_str(), mount.write));
        let app = folders.app.as_ref().map(|(_, folder)| (folder, app_root, true));
        let tree_paths = Vec::from_iter(folders.read_only.iter().map(|tree| format!("/.{}", tree.name)));
        let trees = folders.read_only.iter().zip(&tree_paths).map(|(tree, guest)| (&tree.folder, &**guest, false));
        // Any folder would do, as no path is ever looked up in it.
        let outside = (&folders.tmp.path, if folders.is_for_node { OUTSIDE_FOR_NODE } else { OUTSIDE }, false);
        for (host, guest, write) in own.into_iter().chain(mounted).chain(app).chain(trees).chain([outside]) {
            let opened = wasi.preopened_dir(host, guest, if write { FsPerms::ReadWrite } else { FsPerms::ReadOnly });
            opened.map_err(|error| NoFolders(format!("{} cannot be opened as {guest}: {error:#}", host.display())))?;
        }
        Ok(wasi)
    }
}
