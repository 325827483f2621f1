//! A project's `exl.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::udf::{Declaration, Interpreters};

pub const FILE_NAME: &str = "exl.toml";

/// The name of the engine that is built in.
pub const EMBEDDED: &str = "embedded";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub lints: BTreeMap<Lint, LintLevel>,
    /// The cubes that are pinned to an engine.
    pub engines: BTreeMap<String, Engine>,
    pub postgres: Postgres,
    /// DuckDB's own settings, such as `memory_limit`.
    pub duckdb: BTreeMap<String, Setting>,
    pub spark: Spark,
    /// What each engine runs on, for plans to choose from.
    pub machines: BTreeMap<Engine, Machine>,
    pub udf: BTreeMap<String, Declaration>,
    pub interpreters: Interpreters,
    /// The cubes whose user functions get another number of workers than their own.
    pub workers: BTreeMap<String, NonZeroU32>,
    pub lake: Option<crate::lake::LakeSettings>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Embedded,
    Postgres,
    DuckDb,
    Sqlite,
    Spark,
    R,
    Octave,
}

impl Engine {
    pub const ALL: [Engine; 7] =
        [Self::Embedded, Self::Postgres, Self::DuckDb, Self::Sqlite, Self::Spark, Self::R, Self::Octave];

    pub fn name(self) -> &'static str {
        match self {
            Engine::Embedded => EMBEDDED,
            Engine::Postgres => "postgres",
            Engine::DuckDb => "duckdb",
            Engine::Sqlite => "sqlite",
            Engine::Spark => "spark",
            Engine::R => "r",
            Engine::Octave => "octave",
        }
    }
}

/// What is not given here comes from the `PG*` variables. A password has no place in a project's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Postgres {
    pub host: Option<String>,
    pub port: Option<u16>,
    pub database: Option<String>,
    pub user: Option<String>,
    pub sslmode: Option<String>,
    /// The schema in which a run also publishes its results as tables.
    pub publish: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spark {
    pub master: Option<String>,
    /// A folder that the driver and every worker reach by the same path.
    pub scratch: Option<String>,
    pub conf: BTreeMap<String, Setting>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Machine {
    pub cores: Option<std::num::NonZeroU16>,
    /// Of one core for one hour.
    pub price: Quantity,
    /// The seconds before it can work, in place of those that runs have measured.
    pub startup: Option<Quantity>,
}

/// A finite number that is not negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Quantity(pub crate::Real);

impl TryFrom<f64> for Quantity {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Quantity, &'static str> {
        if (0.0..=1e9).contains(&number) { Ok(Quantity(number.into())) } else { Err("write a number from 0 to 1e9") }
    }
}

/// The value of a setting that is passed on to an engine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a text, a number, true or false; a name with dots needs quotes")]
pub enum Setting {
    Switch(bool),
    Whole(i64),
    Number(crate::Real),
    Text(String),
}

impl std::fmt::Display for Setting {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Setting::Switch(switch) => switch.fmt(out),
            Setting::Whole(number) => number.fmt(out),
            Setting::Number(number) => number.fmt(out),
            Setting::Text(text) => text.fmt(out),
        }
    }
}

/// A code that is a warning by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Lint(Code);

impl TryFrom<String> for Lint {
    type Error = String;

    fn try_from(name: String) -> Result<Lint, String> {
        let known = Code::LINTS.into_iter().find(|code| code.name() == name);
        known.map(Lint).ok_or_else(|| {
            let names = Code::LINTS.map(|code| format!("`{}`", code.name()));
            format!("`{name}` is not a warning; the warnings are {}", crate::names::listed(names, "and"))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LintLevel {
    Allow,
    Warn,
    Deny,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Settings, Box<Diagnostic>> {
        toml::from_str(text).map_err(|error| {
            let code = if text.parse::<toml::Table>().is_ok() { Code::BadArgument } else { Code::Syntax };
            let span = error.span().map(Span::from).unwrap_or_default();
            Box::new(Diagnostic::new(code, span, error.message().trim()))
        })
    }

    /// The diagnostic at the level that the project sets for it, or nothing if the project allows it.
    pub fn apply(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        match self.lints.get(&Lint(diagnostic.code)) {
            Some(LintLevel::Allow) => return None,
            Some(LintLevel::Deny) => diagnostic.severity = Severity::Error,
            Some(LintLevel::Warn) | None => {}
        }
        Some(diagnostic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lints_can_be_allowed_or_denied() {
        let settings = Settings::parse("[lints]\nunused = \"allow\"\nnot-composable = \"deny\"").unwrap();
        let warning = |code| Diagnostic::new(code, Span::default(), "");
        assert_eq!(settings.apply(warning(Code::Unused)), None);
        assert_eq!(settings.apply(warning(Code::NotComposable)).unwrap().severity, Severity::Error);
    }

    #[test]
    fn a_misspelt_lint_is_shown_in_place() {
        let text = "[lints]\nunusd = \"allow\"";
        let error = Settings::parse(text).unwrap_err();
        assert_eq!((error.code, &text[error.span.range()]), (Code::BadArgument, "unusd"));
    }
}
