//! Tries, in the sandbox, that the native code which was compiled works, and that the program can do without the rest.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::interpreter::{Interpreter, run_job};
use super::packages::{Installed, Native};
use super::recipes::{Followed, Obstacle};
use crate::author::build::job::Job;
use crate::author::build::kept;
use crate::author::build::step::Step;
use crate::log;

pub(super) struct Trial<'a> {
    pub(super) job: &'a Job,
    pub(super) python: &'a Interpreter,
    pub(super) installed: Option<&'a Installed>,
    /// Gives the interpreter with the packages.
    pub(super) module: &'a dyn Fn() -> Result<Vec<u8>>,
}

#[derive(Deserialize)]
struct Lack {
    module: String,
    native: String,
}

impl Trial<'_> {
    /// `needed` has the imports from outside the project that it cannot do without.
    pub(super) fn check(&self, followed: &Followed, needed: &Value) -> Result<()> {
        let native = self.installed.iter().flat_map(|installed| &installed.native);
        let left_out = Vec::from_iter(native.filter_map(|it| Some((it, followed.obstacles.get(&it.name)?))));
        if !left_out.is_empty() {
            self.once("imports", needed, || self.probe(&left_out, needed))?;
        }
        for (name, test) in &followed.tests {
            self.once("recipe", &json!(test), || {
                let _step = Step::begin(&format!("Testing {name}"));
                let fails = || format!("{name} fails its recipe's test; correct the recipe");
                let tested = run_job::<Option<String>>(self.job, (self.module)()?, "test-recipe", &json!(test), None);
                let Some(traceback) = tested.with_context(fails)?.0 else { return Ok(()) };
                bail!("{}:\n{}", fails(), Vec::from_iter(traceback.lines().map(log::clean)).join("\n"))
            })?;
        }
        for (native, obstacle) in left_out {
            for module in &native.modules {
                let why = match obstacle {
                    Obstacle::NoRecipe => String::new(),
                    Obstacle::Other(_) => format!(". It is from {native}, and {}", obstacle.explain(&native.name)),
                };
                self.job.warn(&format!(
                    "the native code of `{module}` is left out; only its plain Python runs in the sandbox{why}"
                ));
            }
        }
        Ok(())
    }

    fn probe(&self, left_out: &[(&Native, &Obstacle)], needed: &Value) -> Result<()> {
        let _step = Step::begin("Trying the packages without their native code");
        let modules = Vec::from_iter(left_out.iter().flat_map(|(native, _)| &native.modules));
        let request = json!({ "imports": needed, "native": modules });
        let (lack, _): (Option<Lack>, _) = run_job(self.job, (self.module)()?, "probe-packages", &request, None)?;
        let Some(lack) = lack else { return Ok(()) };
        let found = left_out.iter().find(|(native, _)| native.modules.contains(&lack.native));
        let (native, obstacle) = found.context("Python named a package that is not installed")?;
        let (module, why) = (log::clean(&lack.module), obstacle.explain(&native.name));
        bail!("the program imports `{module}`, which needs the native code of {native}, and {why}")
    }

    /// A check that has passed is not repeated for the same interpreter and packages.
    fn once(&self, kind: &str, subject: &Value, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let inputs = json!([self.python.id, self.installed.map(|installed| &installed.key), subject]);
        kept::get(self.job, &kept::name(kind, &inputs), || check().map(|()| Vec::new())).map(drop)
    }
}
