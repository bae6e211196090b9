//! Asks for a manifest.

use anyhow::{Context, Result, bail};

use super::client::Client;
use super::role::NoServices;
use super::services::{Services, handshake};
use super::transport::Hosted;
use super::until::Until;
use crate::bridge::Purpose;
use crate::config::{Config, ModuleConfig};
use crate::protocol::{Json, Object};
use crate::sandbox::{Haste, Instruments};

/// The manifest that Anna would get.
pub fn describe(config: Config) -> Result<Json> {
    ask(config, Purpose::Describe, Haste::IfLarge, &Until::Answered)
}

/// Runs the file at `module.path` and asks it for its manifest, whatever is sealed in it.
pub fn ask_manifest(module: &ModuleConfig, haste: Haste, until: &Until) -> Result<Json> {
    let module = ModuleConfig { tool_prefix: String::new(), update: None, ..module.clone() };
    let config =
        Config { target: module.path.clone(), is_bare: true, executa: None, trust: None, modules: vec![module.into()] };
    ask(config, Purpose::Ask, haste, until)
}

/// Begins a session as Anna does, and gives the manifest.
pub fn greet(client: &mut Client<Services>, until: &Until) -> Result<Json> {
    let initialize = client.send("initialize", Some(handshake()));
    let describe = client.send("describe", Some(Object::default().into()));
    client.wait(initialize, until)?;
    manifest_in(&client.wait(describe, until)?)
}

/// The manifest in a response to `describe`.
fn manifest_in(response: &Json) -> Result<Json> {
    let mut response = response.to_object().unwrap_or_default();
    if let Some(error) = response.open("error") {
        bail!(error.decode::<String>("message").unwrap_or_default());
    }
    response.remove("result").context("`describe` had no result")
}

fn ask(config: Config, purpose: Purpose, haste: Haste, until: &Until) -> Result<Json> {
    let instruments = Instruments { haste, ..Instruments::default() };
    let mut client = Client::new(Hosted::start(config.for_any_user(), purpose, &instruments)?, NoServices)?;
    let ticket = client.send("describe", Some(Object::default().into()));
    manifest_in(&client.wait(ticket, until)?)
}
