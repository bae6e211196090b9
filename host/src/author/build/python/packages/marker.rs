//! Environment markers (PEP 508), evaluated for the guest.

use anyhow::{Context, Result, bail, ensure};
use pep440_rs::{Version, VersionSpecifier};

use super::name::normalize;

pub(super) const GUEST_PYTHON: &str = "3.14";
pub(super) const GUEST_PLATFORM: [(&str, &str); 6] = [
    ("sys_platform", "wasi"),
    ("platform_system", "wasi"),
    ("platform_machine", "wasm32"),
    ("os_name", "posix"),
    ("implementation_name", "cpython"),
    ("platform_python_implementation", "CPython"),
];
const DEEPEST_NESTING: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Environment<'a> {
    /// Such as `3.14`.
    pub(super) python: &'a str,
    pub(super) extra: &'a str,
}

pub(super) const GUEST: Environment = Environment { python: GUEST_PYTHON, extra: "" };

impl Environment<'_> {
    /// An empty marker always holds.
    pub(super) fn satisfies(self, marker: &str) -> Result<bool> {
        if marker.trim().is_empty() {
            return Ok(true);
        }
        let mut parser = Parser { rest: marker, environment: self };
        let parsed = parser.any_of(0).and_then(|holds| {
            ensure!(parser.rest.trim().is_empty(), "`{}` is not expected", parser.rest.trim());
            Ok(holds)
        });
        parsed.with_context(|| format!("the marker `{marker}` is not valid"))
    }

    fn variable(self, name: &str) -> Result<String> {
        // The dotted names are those of PEP 345.
        Ok(match name.replace('.', "_").as_str() {
            "python_version" => self.python.into(),
            "python_full_version" | "implementation_version" => format!("{}.0", self.python),
            "python_implementation" => "CPython".into(),
            "platform_release" | "platform_version" => "0.0.0".into(),
            "extra" => self.extra.into(),
            name => match GUEST_PLATFORM.iter().find(|(known, _)| *known == name) {
                Some((_, value)) => (*value).into(),
                None => bail!("expected a variable or a quoted value, and found `{name}`"),
            },
        })
    }
}

struct Parser<'a> {
    rest: &'a str,
    environment: Environment<'a>,
}

impl<'a> Parser<'a> {
    fn any_of(&mut self, depth: usize) -> Result<bool> {
        let mut holds = self.all_of(depth)?;
        while self.take("or") {
            holds |= self.all_of(depth)?;
        }
        Ok(holds)
    }

    fn all_of(&mut self, depth: usize) -> Result<bool> {
        let mut holds = self.term(depth)?;
        while self.take("and") {
            holds &= self.term(depth)?;
        }
        Ok(holds)
    }

    fn term(&mut self, depth: usize) -> Result<bool> {
        if self.take("(") {
            ensure!(depth < DEEPEST_NESTING, "it has too many brackets");
            let holds = self.any_of(depth + 1)?;
            ensure!(self.take(")"), "a `)` is missing");
            return Ok(holds);
        }
        let (left_variable, left) = self.operand()?;
        let is_negated = self.take("not");
        let operator = ["===", "==", "!=", "<=", ">=", "~=", "<", ">", "in"].into_iter().find(|word| self.take(word));
        let operator = operator.context("a comparison such as `==` is missing")?;
        let (right_variable, right) = self.operand()?;
        let variable = left_variable.or(right_variable).unwrap_or_default();
        let holds = match variable {
            "extra" => compare_text(&normalize(&left), operator, &normalize(&right)),
            _ => compare_versions(&left, operator, &right).unwrap_or_else(|| compare_text(&left, operator, &right)),
        };
        Ok(holds != is_negated)
    }

    /// The variable's name, if it is one, and the value.
    fn operand(&mut self) -> Result<(Option<&'a str>, String)> {
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            let (value, rest) = self.rest.split_once(quote).context("a closing quote is missing")?;
            self.rest = rest;
            return Ok((None, value.into()));
        }
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && !"._".contains(c)).unwrap_or(self.rest.len());
        let name;
        (name, self.rest) = self.rest.split_at(end);
        Ok((Some(name), self.environment.variable(name)?))
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}

fn compare_versions(left: &str, operator: &str, right: &str) -> Option<bool> {
    let specifier: VersionSpecifier = format!("{operator}{right}").parse().ok()?;
    Some(specifier.contains(&left.parse::<Version>().ok()?))
}

fn compare_text(left: &str, operator: &str, right: &str) -> bool {
    match operator {
        "in" => right.contains(left),
        "!=" => left != right,
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        _ => left == right,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_describe_the_guest() {
        for (marker, expected) in [
            ("sys_platform == 'wasi' and os.name==\"posix\"", true),
            ("platform_system == 'Linux' or 'win' in sys_platform", false),
            ("python_version > '3.9' and python_full_version == '3.14.*'", true),
            ("'3.9' > python_version", false),
            ("python_version ~= '3.10' and platform_machine not in 'x86_64 arm64'", true),
            ("os_name == 'posix' or os_name == 'nt' and python_version < '3'", true),
            ("(os_name == 'posix' or os_name == 'nt') and python_version < '3'", false),
            ("extra == 'Very_Fast'", true),
        ] {
            assert_eq!(Environment { extra: "very-fast", ..GUEST }.satisfies(marker).unwrap(), expected, "{marker}");
        }
        for broken in ["os_name == posix", "os_name", "os_name == 'a", "(os_name == 'a'", &"(".repeat(100_000)] {
            assert!(GUEST.satisfies(broken).is_err());
        }
    }
}
