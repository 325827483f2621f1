//! The targets, and what is asked of each: a whole program, some cubes' statements, or one assertion.

use exl_mappings::{Composition, Graph};
use exl_model::program::Program;

use crate::script::{self, Language};
use crate::sql::{self, Dialect};
use crate::{Unsupported, cuts, kettle, narrowed, vtl};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Postgres,
    DuckDb,
    Sqlite,
    Spark,
    R,
    Matlab,
    Vtl,
    Kettle,
}

impl Target {
    pub fn all() -> &'static [Target] {
        &[
            Target::Postgres,
            Target::DuckDb,
            Target::Sqlite,
            Target::Spark,
            Target::R,
            Target::Matlab,
            Target::Vtl,
            Target::Kettle,
        ]
    }

    pub fn from_name(name: &str) -> Option<Target> {
        Target::all().iter().copied().find(|target| target.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Target::Postgres => "postgres",
            Target::DuckDb => "duckdb",
            Target::Sqlite => "sqlite",
            Target::Spark => "spark",
            Target::R => "r",
            Target::Matlab => "matlab",
            Target::Vtl => "vtl",
            Target::Kettle => "kettle",
        }
    }

    fn generator(self) -> Generator {
        match self {
            Target::Postgres => Generator::Sql(&sql::POSTGRES),
            Target::DuckDb => Generator::Sql(&sql::DUCKDB),
            Target::Sqlite => Generator::Sql(&sql::SQLITE),
            Target::Spark => Generator::Sql(&sql::SPARK),
            Target::R => Generator::Script(Language::R),
            Target::Matlab => Generator::Script(Language::Matlab),
            Target::Vtl => Generator::Vtl,
            Target::Kettle => Generator::Kettle,
        }
    }

    /// The id that editors give its language.
    pub fn language(self) -> &'static str {
        match self.generator() {
            Generator::Sql(_) => "sql",
            Generator::Script(_) | Generator::Vtl => self.name(),
            Generator::Kettle => "xml",
        }
    }

    pub fn dialect(self) -> Option<&'static Dialect> {
        if let Generator::Sql(dialect) = self.generator() { Some(dialect) } else { None }
    }

    /// The text as a comment in its language.
    pub fn comment(self, text: &str) -> String {
        match self.generator() {
            Generator::Sql(_) => sql::comment(text),
            Generator::Script(language) => language.comment(text),
            Generator::Vtl => vtl::comment(text),
            Generator::Kettle => kettle::comment(text),
        }
    }
}

#[derive(Clone, Copy)]
enum Generator {
    Sql(&'static Dialect),
    Script(Language),
    Vtl,
    Kettle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub name: String,
    pub text: String,
}

/// The files that compute the program's results and check its assertions, or every step that the target cannot express.
pub fn program(program: &Program, target: Target) -> Result<Vec<File>, Vec<Unsupported>> {
    composed(program, target, |composition| match target.generator() {
        Generator::Sql(dialect) => Ok(vec![sql::program(composition, dialect)?]),
        Generator::Script(language) => Ok(vec![script::program(composition, language)?]),
        Generator::Vtl => vtl::program(composition),
        Generator::Kettle => kettle::program(composition),
    })
}

/// For each cube, the code of its composed tgd, which is several statements if it is too large for one. A source gives
/// its table, and a cube that the program does not list gives nothing.
pub fn statements(program: &Program, cubes: &[&str], target: Target) -> Vec<Result<String, Unsupported>> {
    composed(program, target, |composition| match target.generator() {
        Generator::Sql(dialect) => sql::statements(composition, cubes, dialect),
        Generator::Script(language) => script::statements(composition, cubes, language),
        Generator::Vtl => vtl::statements(composition, cubes),
        Generator::Kettle => kettle::statements(composition, cubes),
    })
}

/// The code of all a program's tgds and then of its first assertion, if the target can show one alone.
pub fn assertion(program: &Program, target: Target) -> Option<Result<String, Unsupported>> {
    composed(program, target, |composition| match target.generator() {
        Generator::Sql(dialect) => Some(sql::assertion(composition, dialect)),
        Generator::Script(language) => Some(script::assertion(composition, language)),
        Generator::Vtl | Generator::Kettle => None,
    })
}

/// The table of a program's first mapping, if the target can show one alone.
pub fn mapping(program: &Program, target: Target) -> Option<Result<String, Unsupported>> {
    let declared = program.sources().find(|declared| declared.is_mapping)?;
    composed(program, target, |composition| match target.generator() {
        Generator::Sql(dialect) => Some(Ok(sql::source(composition, declared, dialect))),
        Generator::Script(language) => Some(script::source(composition, declared, language)),
        Generator::Vtl | Generator::Kettle => None,
    })
}

/// Hands `write` the program as tgds that each fit in one statement of the target.
fn composed<T>(program: &Program, target: Target, write: impl FnOnce(&Composition) -> T) -> T {
    let program = narrowed(program);
    let graph = Graph::new(&program);
    write(&match target.generator() {
        Generator::Sql(_) | Generator::Script(_) => cuts::compose(&graph, &|_, _| false),
        Generator::Vtl | Generator::Kettle => cuts::compose_flows(&graph),
    })
}
