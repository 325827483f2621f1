//! The targets, and the two things asked of each: a whole program, and one cube's statement.

use exl_model::program::Program;

use crate::script::{self, Language};
use crate::sql::{self, Dialect};
use crate::{kettle, vtl};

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

    /// The id that editors give its language.
    pub fn language(self) -> &'static str {
        match self {
            Target::Postgres | Target::DuckDb | Target::Sqlite | Target::Spark => "sql",
            Target::R => "r",
            Target::Matlab => "matlab",
            Target::Vtl => "vtl",
            Target::Kettle => "xml",
        }
    }

    pub fn dialect(self) -> Option<&'static Dialect> {
        match self {
            Target::Postgres => Some(&sql::POSTGRES),
            Target::DuckDb => Some(&sql::DUCKDB),
            Target::Sqlite => Some(&sql::SQLITE),
            Target::Spark => Some(&sql::SPARK),
            _ => None,
        }
    }

    fn script_language(self) -> Option<Language> {
        match self {
            Target::R => Some(Language::R),
            Target::Matlab => Some(Language::Matlab),
            _ => None,
        }
    }

    /// The text as a comment in its language.
    pub fn comment(self, text: &str) -> String {
        match self {
            Target::Postgres | Target::DuckDb | Target::Sqlite | Target::Spark => sql::comment(text),
            Target::R => Language::R.comment(text),
            Target::Matlab => Language::Matlab.comment(text),
            Target::Vtl => vtl::comment(text),
            Target::Kettle => kettle::comment(text),
        }
    }
}

/// A step that a target cannot express.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{statement} uses {what}, which {target} cannot express")]
pub struct Unsupported {
    /// The name of the statement that holds it.
    pub statement: exl_model::Name,
    /// The operator, as in `stl_T`.
    pub what: String,
    pub target: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub name: String,
    pub text: String,
}

/// The files that compute the program's results and check its assertions, or every step that the target cannot express.
pub fn program(program: &Program, target: Target) -> Result<Vec<File>, Vec<Unsupported>> {
    let script = |dialect| Ok(vec![File { name: "program.sql".into(), text: sql::script(program, dialect)? }]);
    match target {
        Target::Postgres => script(&sql::POSTGRES),
        Target::DuckDb => script(&sql::DUCKDB),
        Target::Sqlite => script(&sql::SQLITE),
        Target::Spark => script(&sql::SPARK),
        Target::R => Ok(vec![script::program(program, Language::R)?]),
        Target::Matlab => Ok(vec![script::program(program, Language::Matlab)?]),
        Target::Vtl => vtl::program(program),
        Target::Kettle => kettle::program(program),
    }
}

/// The `statement` of each cube. For SQL and scripts, the program is composed only once.
pub fn statements(program: &Program, cubes: &[&str], target: Target) -> Vec<Result<String, Unsupported>> {
    match (target.dialect(), target.script_language()) {
        (Some(dialect), _) => sql::statements(program, cubes, dialect),
        (_, Some(language)) => script::statements(program, cubes, language),
        _ => cubes.iter().map(|cube| statement(program, cube, target)).collect(),
    }
}

/// The code of a program's first assertion, if the target can show one alone.
pub fn assertion(program: &Program, target: Target) -> Option<Result<String, Unsupported>> {
    let in_sql = target.dialect().map(|dialect| sql::assertion(program, dialect));
    in_sql.or_else(|| target.script_language().map(|language| script::assertion(program, language)))
}

/// The code of one cube's composed tgd, or a source's table. It is empty if the program does not list the cube.
pub fn statement(program: &Program, cube: &str, target: Target) -> Result<String, Unsupported> {
    match target {
        Target::Postgres => sql::statement(program, cube, &sql::POSTGRES),
        Target::DuckDb => sql::statement(program, cube, &sql::DUCKDB),
        Target::Sqlite => sql::statement(program, cube, &sql::SQLITE),
        Target::Spark => sql::statement(program, cube, &sql::SPARK),
        Target::R => script::statement(program, cube, Language::R),
        Target::Matlab => script::statement(program, cube, Language::Matlab),
        Target::Vtl => vtl::statement(program, cube),
        Target::Kettle => kettle::statement(program, cube),
    }
}
