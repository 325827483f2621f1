//! Projects of one shape in EXL and in Python.
//!
//! Every statement depends on `ROOT` and on the one before it, and a file's first on the last of an earlier file.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::bench::Case;

#[derive(Clone, Copy)]
pub struct Shape {
    pub files: usize,
    pub statements: usize,
}

pub struct Language {
    pub id: &'static str,
    extension: &'static str,
    pub assign: &'static str,
    /// The file that marks a project, and its text.
    settings: (&'static str, &'static str),
    base: &'static str,
    /// The arguments of `sum` that follow its operand.
    grouping: &'static str,
    imports: fn(earlier_file: Option<(usize, String)>) -> String,
}

pub const EXL: Language = Language {
    id: "exl",
    extension: "exl",
    assign: ":=",
    settings: ("exl.toml", ""),
    base: r#"cube BASE(geo: text, quarter: quarter) -> v from values (("IT", "2020-Q1", 1), ("FR", "2020-Q1", 2))
"#,
    grouping: ", group by quarter",
    imports: |_| String::new(),
};

pub const PYTHON: Language = Language {
    id: "python",
    extension: "py",
    assign: "=",
    settings: ("ty.toml", "environment.python-version = \"3.13\""),
    base: r#"from typing import Self
class Cube:
    def __add__(self, other: "Cube | int") -> Self: return self
    def __mul__(self, other: "Cube | int") -> Self: return self
    def __truediv__(self, other: "Cube | int") -> Self: return self
class Total(Cube): pass
def shift[T: Cube](cube: T, periods: int) -> T: return cube
def sum(cube: Cube) -> Total: return Total()
BASE = Cube()
"#,
    grouping: "",
    imports: |earlier_file| match earlier_file {
        Some((file, name)) => format!("from f0 import ROOT, shift, sum\nfrom f{file} import {name}\n"),
        None => String::new(),
    },
};

pub struct Project {
    pub language: &'static Language,
    pub shape: Shape,
    pub folder: PathBuf,
}

impl Project {
    pub fn create(case: &Case, language: &'static Language, shape: Shape) -> Result<Project> {
        let project = Project { language, shape, folder: case.folder().join(language.id) };
        case.write(&format!("{}/{}", language.id, language.settings.0), language.settings.1)?;
        for file in 0..shape.files {
            std::fs::write(project.path(file), project.text(file)?)?;
        }
        Ok(project)
    }

    pub fn path(&self, file: usize) -> PathBuf {
        self.folder.join(format!("f{file}.{}", self.language.extension))
    }

    /// The same as `ROOT`'s own expression, but for its type.
    pub fn other_root(&self) -> String {
        format!("sum(BASE{})", self.language.grouping)
    }

    /// Halfway down stand `EDITED`, on which the rest depends, and `LEAF`, on which nothing does.
    fn text(&self, file: usize) -> Result<String> {
        let Language { assign, base, grouping, imports, .. } = self.language;
        let count = self.shape.statements;
        let name = |file: usize, statement: usize| format!("C{file}_{statement}");
        let earlier_file = file.checked_sub(1).map(|before| (before / 8, name(before / 8, count - 1)));

        let mut text = imports(earlier_file.clone());
        if file == 0 {
            writeln!(text, "{base}ROOT {assign} BASE * 1")?;
        }
        let mut previous = earlier_file.map_or("ROOT".to_owned(), |(_, name)| name);
        for statement in 0..count {
            if statement == count / 2 {
                writeln!(text, "EDITED{file} {assign} {previous} * 1000")?;
                writeln!(text, "LEAF{file} {assign} ROOT + EDITED{file}")?;
                previous = format!("EDITED{file}");
            }
            let value = match statement % 4 {
                0 => format!("{previous} * {statement} + ROOT"),
                1 => format!("{previous} + shift(ROOT, {})", statement % 7 + 1),
                2 => format!("{previous} / sum(ROOT * {statement}{grouping})"),
                _ => format!("({previous} + {statement}) / ROOT"),
            };
            previous = name(file, statement);
            writeln!(text, "{previous} {assign} {value}")?;
        }
        Ok(text)
    }
}
