//! The paths that a source file works out from `__file__`, such as `Path(__file__).parents[2] / "sdk"`.

use std::collections::HashMap;

use super::tokens::Token::{self, End, Mark, Text, Word};

/// No real program climbs or nests further, and both cost the build something.
const MAX_STEPS: usize = 32;
/// These give the path of their first argument, joined with any others.
const JOINING: [&str; 8] = ["Path", "PurePath", "str", "fspath", "abspath", "realpath", "normpath", "join"];

/// A path, as the way to it from the source file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in super::super) struct Climb {
    /// 1 is the file's own folder.
    pub(in super::super) up: usize,
    pub(in super::super) down: Vec<String>,
}

/// Reads one expression after another, remembering the variables that hold a path.
struct Reader<'a> {
    rest: &'a [Token<'a>],
    variables: HashMap<&'a str, Climb>,
}

pub(super) fn found_in<'a>(tokens: &'a [Token<'a>]) -> Vec<Climb> {
    let mut reader = Reader { rest: tokens, variables: HashMap::from([("__file__", Climb::default())]) };
    let (mut found, mut assigned) = (Vec::new(), None);
    while let [first, after @ ..] = reader.rest {
        if let [Word(name), Mark('='), value @ ..] | [Word(name), Mark(':'), Word(_), Mark('='), value @ ..] =
            reader.rest
        {
            (assigned, reader.rest) = (Some(*name), value);
        } else if let Some(climb) = reader.expression(0) {
            reader.variables.extend(assigned.take().map(|name| (name, climb.clone())));
            found.push(climb);
        } else {
            assigned = assigned.filter(|_| *first != End);
            reader.rest = after;
        }
    }
    found
}

impl Climb {
    fn ascend(&mut self, steps: usize) {
        for _ in 0..steps.min(MAX_STEPS) {
            if self.down.pop().is_none() {
                self.up = MAX_STEPS.min(self.up + 1);
            }
        }
    }

    fn join(&mut self, path: &str) {
        for name in path.split(['/', '\\']) {
            match name {
                "" | "." => {}
                ".." => self.ascend(1),
                name => self.down.push(name.to_owned()),
            }
        }
    }
}

impl Reader<'_> {
    fn expression(&mut self, depth: usize) -> Option<Climb> {
        let mut climb = self.start(depth)?;
        loop {
            self.rest = match self.rest {
                [Mark('.'), Word("parent"), rest @ ..] => {
                    climb.ascend(1);
                    rest
                }
                [Mark('.'), Word("parents"), Mark('['), Word(index), Mark(']'), rest @ ..] => {
                    climb.ascend(index.parse::<usize>().ok()?.saturating_add(1));
                    rest
                }
                [Mark('.'), Word("resolve" | "absolute" | "expanduser"), Mark('('), Mark(')'), rest @ ..] => rest,
                [Mark('.'), Word("joinpath"), Mark('('), Text(path), rest @ ..] => {
                    climb.join(path);
                    self.rest = rest;
                    self.other_arguments(&mut climb);
                    self.rest
                }
                [Mark('/' | '+'), Text(path), rest @ ..] => {
                    climb.join(path);
                    rest
                }
                _ => return Some(climb),
            };
        }
    }

    /// A variable, or a call or brackets around an expression.
    fn start(&mut self, depth: usize) -> Option<Climb> {
        if let [Word(name), rest @ ..] = self.rest
            && let Some(climb) = self.variables.get(name)
        {
            self.rest = rest;
            return Some(climb.clone());
        }
        for _ in 0..2 {
            if let [Word(_), Mark('.'), rest @ ..] = self.rest {
                self.rest = rest;
            }
        }
        let (steps, rest) = match self.rest {
            _ if depth == MAX_STEPS => return None,
            [Word("dirname"), Mark('('), rest @ ..] => (1, rest),
            [Word(function), Mark('('), rest @ ..] if JOINING.contains(function) => (0, rest),
            [Mark('('), rest @ ..] => (0, rest),
            _ => return None,
        };
        self.rest = rest;
        let mut climb = self.expression(depth + 1)?;
        self.other_arguments(&mut climb);
        climb.ascend(steps);
        Some(climb)
    }

    /// Reads up to the closing bracket, or to the first argument that is not a constant.
    fn other_arguments(&mut self, climb: &mut Climb) {
        loop {
            let (path, rest) = match self.rest {
                [Mark(','), Text(path), rest @ ..] => (*path, rest),
                [Mark(','), Word("os"), Mark('.'), Word("pardir"), rest @ ..]
                | [Mark(','), Word("os"), Mark('.'), Word("path"), Mark('.'), Word("pardir"), rest @ ..] => {
                    ("..", rest)
                }
                [Mark(')'), rest @ ..] | [Mark(','), Mark(')'), rest @ ..] => return self.rest = rest,
                _ => return,
            };
            climb.join(path);
            self.rest = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tokens;
    use super::*;

    #[test]
    fn paths_are_worked_out_as_python_would() {
        for (source, up, down) in [
            ("x = Path(__file__).resolve().parents[3] / 'sdk' / 'python'", 4, "sdk/python"),
            ("A: Path = pathlib.Path(__file__).parent\nB = A.parent\nopen(B / 'a/b.txt')", 2, "a/b.txt"),
            ("sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))", 2, ""),
            ("H = dirname(__file__)\nsys.path.append(os.path.join(H, '..', os.pardir,\n'lib',))", 3, "lib"),
            ("str((Path(__file__).parent / '../../x').resolve().parent.joinpath('y', 'z'))", 3, "y/z"),
            ("os.path.join(os.path.dirname(__file__) + '/..', 'data', name)", 2, "data"),
            ("R = Path(os.environ.get('R') or Path(__file__).parents[1])\nR / 'a'", 2, "a"),
        ] {
            let last = found_in(&tokens::of(source)).pop().unwrap();
            assert_eq!((last.up, last.down.join("/").as_str()), (up, down), "{source}");
        }
    }
}
