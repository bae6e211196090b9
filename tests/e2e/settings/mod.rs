//! The folders and servers that an end user chooses, and the mounts that differ from user to user.

mod commands;
mod folders;
mod form;
mod mounts;
mod servers;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Host, Project};

const NOTES: &str = "mounts = [{ setting = 'NOTES', guest = '/notes' }]";

/// A folder outside the project, with a file `owner` that holds its name.
fn users_folder(project: &Project, name: &str) -> PathBuf {
    let folder = project.outside(name);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("owner"), name).unwrap();
    folder
}

/// The response to the puppet's steps, with these credentials.
fn with(host: &mut Host, credentials: Value, steps: Value) -> Value {
    let id = host.begin_steps(steps, json!({ "credentials": credentials }));
    host.response(id)
}

fn read_owner() -> Value {
    json!([["read_file", "/notes/owner"]])
}
