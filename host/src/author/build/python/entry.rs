//! Which program a Python project is. docs/commands.md gives the order.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::pyproject::PyProject;
use super::source::Source;
use super::sources::Sources;
use super::start::Start;
use crate::author::build::entries::{NAME_IT, undecided};
use crate::author::build::launch::Program;
use crate::author::build::project::Project;

pub(super) const MAIN: &str = "main.py";

pub(super) struct Chosen {
    pub(super) start: Start,
    pub(super) arguments: Vec<String>,
}

struct Chooser<'a> {
    project: &'a Project,
    sources: &'a Sources,
    /// Each name under `[project.scripts]`, with its function.
    scripts: Vec<(String, String)>,
}

pub(super) fn choose(project: &Project, sources: &Sources) -> Result<Chosen> {
    let scripts = PyProject::read(&project.dir)?.map(|pyproject| pyproject.scripts()).unwrap_or_default();
    let chooser = Chooser { project, sources, scripts };
    if let Some(entry) = &project.entry {
        let start = chooser.script(entry).unwrap_or_else(|| Start::parse(&project.dir, entry, sources));
        let unusable = || format!("cannot start at {entry:?}; name a file, a package or module:function {NAME_IT}");
        return start.map(Chosen::from).with_context(unusable);
    }
    let declared = chooser.declared();
    match sources.get(&project.dir.join(MAIN)) {
        Some(main) if chooser.keeps(main, &declared) => Ok(Start::Script(main.path.clone()).into()),
        _ => declared?.map_or_else(|| chooser.only_reader().map(Chosen::from), Ok),
    }
}

impl From<Start> for Chosen {
    fn from(start: Start) -> Self {
        Self { start, arguments: Vec::new() }
    }
}

impl Chooser<'_> {
    /// Whether `main.py` is the program, and not the stub that `uv init` leaves or a command line beside the tool.
    fn keeps(&self, main: &Source, declared: &Result<Option<Chosen>>) -> bool {
        let start = Start::Script(main.path.clone());
        let serves_itself = main.reads_stdin || main.imports_sdk();
        if self.project.has_early_config && (serves_itself || !main.imports.is_empty()) {
            return true;
        }
        match declared {
            Ok(Some(declared)) if declared.start == start => false,
            _ if serves_itself => true,
            Ok(Some(declared)) => self.serves(&start) && !self.serves(&declared.start),
            Err(_) => self.serves(&start),
            Ok(None) => {
                // It may serve by way of an installed package, so only another program that clearly does displaces it.
                let describes = |source: &&Source| source.texts.iter().any(|text| text == "describe");
                let is_tool = |reader: &&Source| self.sources.used_by([*reader]).iter().any(describes);
                self.serves(&start) || !self.readers().iter().any(is_tool)
            }
        }
    }

    fn serves(&self, start: &Start) -> bool {
        self.sources.used_by(start.files(self.sources)).iter().any(|source| source.reads_stdin || source.imports_sdk())
    }

    /// By executa.json, or else by pyproject.toml.
    fn declared(&self) -> Result<Option<Chosen>> {
        let launch = &self.project.launch;
        let commanded = match &launch.program {
            Some(Program::Path(path)) => Some(Start::at(path, self.sources)),
            Some(Program::Module(module)) => Some(Ok(Start::Module(module.clone()))),
            Some(Program::Named(name)) => self.script(name),
            None => None,
        };
        if let Some(start) = commanded {
            let start =
                start.with_context(|| format!("correct `command` in executa.json, or name the program {NAME_IT}"))?;
            return Ok(Some(Chosen { start, arguments: launch.arguments.clone() }));
        }
        let by_default = launch.default_names.iter().find_map(|name| self.script(name));
        Ok(by_default.transpose()?.map_or_else(|| self.only_script(), |start| Ok(Some(start)))?.map(Chosen::from))
    }

    fn script(&self, name: &str) -> Option<Result<Start>> {
        let (_, function) = self.scripts.iter().find(|(script, _)| script == name)?;
        let start = Start::parse(&self.project.dir, function, self.sources);
        Some(start.with_context(|| format!("correct the script {name:?} in pyproject.toml")))
    }

    fn only_script(&self) -> Result<Option<Start>> {
        let mut starts = Vec::new();
        for (name, _) in &self.scripts {
            let start = self.script(name).transpose()?.filter(|start| !starts.contains(start));
            starts.extend(start);
        }
        if starts.len() > 1 {
            starts.retain(|start| self.serves(start));
            if starts.len() != 1 {
                let listed = self.scripts.iter().map(|(name, function)| format!("{function}  ({name})"));
                return Err(undecided("pyproject.toml has several scripts", listed));
            }
        }
        Ok(starts.pop())
    }

    fn only_reader(&self) -> Result<Start> {
        let show = |source: &Source| self.project.show(&source.path);
        match self.readers()[..] {
            [reader] => Start::at(&reader.path, self.sources),
            [] => {
                let cause = "found no entry: no `command` in executa.json, no [project.scripts], and no source that reads stdin";
                Err(undecided(cause, self.unimported().into_iter().map(show)))
            }
            ref readers => Err(undecided("several sources read stdin", readers.iter().copied().map(show))),
        }
    }

    /// The programs that read stdin, themselves or by way of a library.
    fn readers(&self) -> Vec<&Source> {
        let unimported = self.unimported();
        let find = |reads: fn(&Source) -> bool| -> Vec<_> {
            let is_unimported = |source: &Source| unimported.iter().any(|other| other.path == source.path);
            let is_program = |source: &Source| source.has_main_guard || is_unimported(source);
            let reads_for_it =
                |source: &Source, used: &Source| reads(used) && (used.path == source.path || !is_program(used));
            let programs = self.own().filter(|source| is_program(source));
            programs
                .filter(|source| self.sources.used_by([*source]).iter().any(|used| reads_for_it(source, used)))
                .collect()
        };
        Some(find(|source| source.reads_stdin || source.imports_sdk()))
            .filter(|readers| !readers.is_empty())
            .unwrap_or_else(|| find(|source| source.prompts))
    }

    fn unimported(&self) -> Vec<&Source> {
        let imported: BTreeSet<_> = self
            .own()
            .flat_map(|source| {
                let imported = source.imports.iter().flat_map(|import| self.sources.imported_by(import));
                imported.map(|imported| &imported.path).filter(|path| **path != source.path)
            })
            .collect();
        self.own().filter(|source| !imported.contains(&source.path) && !source.path.ends_with("__init__.py")).collect()
    }

    fn own(&self) -> impl Iterator<Item = &Source> {
        self.sources
            .all()
            .filter(|source| source.path.starts_with(&self.project.dir) && !source.is_test_of(&self.project.dir))
    }
}
