//! The soak's modules and their host, and what happens to their files.

use std::{env, fs};

use rustix::fs::{CWD, FileType, Mode, mknodat};
use serde_json::json;

use crate::compiling::modules::endless;
use crate::network::echo;
use crate::several_modules::config;
use crate::support::{
    BINARY, Flavour, Host, Project, Server, build_in_place, manifest, outputs, puppet, puppet_variant, repository,
    sealed,
};

/// Every version is this plus a patch, so that all have one length.
const FIRST_PATCH: u64 = 1_000_000_000;
/// Most swaps only reseal, so that they find their code in the cache.
const INVOKES_PER_COMPILE: u64 = 50_000;
pub const LISTED_FILES: usize = 200;

pub struct Module {
    pub name: &'static str,
    mode: &'static str,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Puppet(Flavour),
    /// A folder in tests/projects.
    Interpreted(&'static str),
}

pub const MODULES: [Module; 5] = [
    Module { name: "a", mode: "serial", kind: Kind::Puppet(Flavour::Preview1) },
    Module { name: "b", mode: "pool", kind: Kind::Puppet(Flavour::Preview2) },
    Module { name: "c", mode: "fresh", kind: Kind::Puppet(Flavour::Preview1) },
    Module { name: "python", mode: "serial", kind: Kind::Interpreted("soak-python") },
    Module { name: "node", mode: "serial", kind: Kind::Interpreted("soak-node") },
];

pub struct Scene {
    pub host: Host,
    pub project: Project,
    pub server: Server,
    code: [Vec<u8>; MODULES.len()],
    patches: [u64; MODULES.len()],
}

impl Scene {
    pub fn start() -> Self {
        let (project, server) = (Project::new(), Server::start(echo));
        let code = MODULES.each_ref().map(|module| match module.kind {
            Kind::Puppet(flavour) => puppet(flavour),
            Kind::Interpreted(folder) => build(folder),
        });
        (0..MODULES.len()).for_each(|index| write(&project, index, &code[index], 0));
        (1..LISTED_FILES).for_each(|number| _ = project.write(&format!("data/{number}"), ""));
        mknodat(CWD, project.path("data/pipe"), FileType::Fifo, Mode::RWXU, 0).unwrap();
        let settings = MODULES.each_ref().map(|Module { name, mode, .. }| {
            format!(
                "mode = '{mode}'\ntool_prefix = '{name}_'\ndisk = '1MiB'\nmounts = [{{ host = 'data', guest = '/data' }}]\n\
                 capabilities = ['aps.kv']\ncredentials = ['TOKEN']\nhttp = ['{}']",
                server.origin()
            )
        });
        let tables = MODULES.iter().zip(&settings).map(|(module, settings)| (module.name, settings.as_str()));
        project.write("executa-wasm.toml", config(&Vec::from_iter(tables)));
        let mut host = Host::start(project.program(env::var("SOAK_HOST").unwrap_or(BINARY.into())).arg("run"));
        host.health_where(|health| health["status"] == "ready");
        Self { host, project, server, code, patches: [0; MODULES.len()] }
    }

    pub fn install(&mut self, index: usize, patch: u64) {
        write(&self.project, index, &self.code[index], patch);
        self.patches[index] = patch;
    }

    /// One whose compile never ends, or one whose trial fails and is tried again.
    pub fn offer_a_bad_version(&mut self, turn: u64) {
        let crashing = || puppet_variant(Flavour::Preview1, json!({ "start": [["exit", 1]] }));
        self.project.replace("a.wasm", if turn.is_multiple_of(2) { endless("2.0.0") } else { crashing() });
    }

    /// Mends the bad version, and waits until nothing is under way.
    pub fn come_to_rest(&mut self, patch: u64) {
        self.install(0, patch);
        self.server.seen();
        for (module, patch) in MODULES.iter().zip(self.patches) {
            self.host
                .module_where(module.name, |state| state["version"] == version(patch) && state["compiling"].is_null());
            // So that each has an instance.
            outputs(&self.host.invoke(&format!("{}_do", module.name), json!({ "steps": [["list_count", "/data"]] })));
        }
        for module in &MODULES {
            self.host.module_where(module.name, |state| {
                state["old_instances"] == 0 && (module.mode != "fresh" || state["instances"] == 0)
            });
        }
    }

    /// In one step, as the host may still be tidying up inside it.
    pub fn remove_the_state_folder(&self) {
        fs::rename(self.project.state(), tempfile::tempdir_in(self.project.outside("")).unwrap().path()).unwrap();
    }
}

fn version(patch: u64) -> String {
    format!("1.0.{}", FIRST_PATCH + patch)
}

fn build(folder: &str) -> Vec<u8> {
    let copy = Project::new();
    for file in fs::read_dir(repository().join("tests/projects").join(folder)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.folder().join(file.file_name())).unwrap();
    }
    copy.configure("");
    build_in_place(&copy.folder(), "tool.wasm")
}

fn write(project: &Project, index: usize, code: &[u8], patch: u64) {
    let wasm = if let Kind::Puppet(_) = MODULES[index].kind {
        // An unnamed custom section makes it other code.
        let stamp = [&[0, 9, 0][..], &(patch / INVOKES_PER_COMPILE).to_le_bytes()].concat();
        let stamp = if patch < INVOKES_PER_COMPILE { &[][..] } else { &stamp };
        sealed([code, stamp].concat(), &manifest(&version(patch), &["echo", "do"]))
    } else {
        // The sealed manifest comes last.
        let (mut wasm, first) = (code.to_vec(), version(0));
        let place = memchr::memmem::rfind(code, first.as_bytes()).unwrap();
        wasm[place..][..first.len()].copy_from_slice(version(patch).as_bytes());
        wasm
    };
    project.replace(&format!("{}.wasm", MODULES[index].name), wasm);
}
