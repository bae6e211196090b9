//! `pack` and `check`, and an archive installed as the Agent installs it.

mod agent;
mod check_app;
mod check_archive;
mod check_module;
mod check_project;
mod fixtures;
mod hosts;
mod install;
mod notes;
mod pack;
mod packages;
mod report;
mod rights;
mod shipped_code;
mod workflow;
