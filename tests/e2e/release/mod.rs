//! `pack` and `check`, and an archive installed as the Agent installs it.

mod check_app;
mod check_archive;
mod check_module;
mod check_project;
mod fixtures;
mod install;
mod pack;
mod report;
