//! Installs and starts an archive as the Agent does it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::support::{Finished, Host, shared_folder, symlink};

pub struct Agent {
    pub home: PathBuf,
}

impl Agent {
    pub fn tool(&self, id: &str) -> PathBuf {
        self.home.join(".anna/executa/tools").join(id)
    }

    pub fn launcher(&self, id: &str) -> PathBuf {
        self.home.join(".anna/executa/bin").join(id)
    }

    pub fn install(&self, id: &str, version: &str, archive: &Path) {
        let (tool, launcher) = (self.tool(id), self.launcher(id));
        let folder = tool.join(format!("v{version}"));
        fs::create_dir_all(&folder).unwrap();
        Finished::of(Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder)).ok();
        fs::write(folder.join("INSTALL.json"), "{}").unwrap();
        symlink(folder.file_name().unwrap(), tool.join("next")).unwrap();
        fs::rename(tool.join("next"), tool.join("current")).unwrap();
        if !launcher.is_symlink() {
            fs::create_dir_all(launcher.parent().unwrap()).unwrap();
            symlink(tool.join("current/bin/notes"), launcher).unwrap();
        }
    }

    pub fn command(&self, id: &str) -> Command {
        let mut command = Command::new(self.launcher(id));
        command.env_clear().env("HOME", &self.home).env("EXECUTA_WASM_CACHE_DIR", shared_folder("cache"));
        command.current_dir("/");
        command
    }

    pub fn start(&self, id: &str) -> Host {
        let mut host = Host::start(&mut self.command(id));
        assert_eq!(host.request("initialize", json!({ "protocolVersion": "2.0" }))["result"]["protocolVersion"], "2.0");
        host
    }
}
