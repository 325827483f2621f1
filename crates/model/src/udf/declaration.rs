//! One `[udf.NAME]` table of `exl.toml`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Body, Dedup, Form, Language, Method, Outliers, Returns, Script, Sentiment, Tokens, UserFunction};
use crate::Real;
use crate::names::listed;

const DEFAULT_TIMEOUT: f64 = 300.0;
const DEFAULT_SIMILARITY: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Skeleton {
    Map,
    Reduce,
    Series,
    Dedup,
    Outliers,
    Sentiment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    pub skeleton: Skeleton,
    pub returns: Option<Returns>,
    pub file: Option<String>,
    pub interpreter: Option<String>,
    pub workers: Option<NonZeroU32>,
    pub timeout: Option<Real>,
    pub threshold: Option<Real>,
    pub tokens: Option<Tokens>,
    pub method: Option<Method>,
    pub positive: Option<String>,
    pub negative: Option<String>,
    pub negations: Option<String>,
}

/// The programs that run a project's scripts, unless a function names its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Interpreters {
    pub python: Option<String>,
    pub r: Option<String>,
}

/// What is wrong with a declaration, and at which key.
#[derive(Debug, PartialEq, Eq)]
pub struct Mistake {
    pub key: &'static str,
    pub message: String,
}

fn mistake<T>(key: &'static str, message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake { key, message: message.into() })
}

impl Skeleton {
    pub const ALL: [Skeleton; 6] =
        [Skeleton::Map, Skeleton::Reduce, Skeleton::Series, Skeleton::Dedup, Skeleton::Outliers, Skeleton::Sentiment];

    pub fn name(self) -> &'static str {
        match self {
            Skeleton::Map => "map",
            Skeleton::Reduce => "reduce",
            Skeleton::Series => "series",
            Skeleton::Dedup => "dedup",
            Skeleton::Outliers => "outliers",
            Skeleton::Sentiment => "sentiment",
        }
    }

    pub fn form(self) -> Form {
        match self {
            Skeleton::Map | Skeleton::Sentiment => Form::Map,
            Skeleton::Reduce => Form::Aggregate,
            Skeleton::Series => Form::Series,
            Skeleton::Dedup | Skeleton::Outliers => Form::Population,
        }
    }

    /// Its keys beside `skeleton` and `returns`.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Skeleton::Map | Skeleton::Reduce | Skeleton::Series => &["file", "interpreter", "workers", "timeout"],
            Skeleton::Dedup => &["threshold", "tokens"],
            Skeleton::Outliers => &["method", "threshold"],
            Skeleton::Sentiment => &["positive", "negative", "negations"],
        }
    }

    /// What it can return, the default first.
    fn results(self) -> &'static [Returns] {
        use Returns::*;
        match self {
            Skeleton::Map | Skeleton::Reduce => &[Double, Int, String, Boolean, Date, Timestamp, Array, Struct],
            Skeleton::Series => &[Double, Int, Boolean],
            Skeleton::Dedup => &[Boolean, Array],
            Skeleton::Outliers => &[Boolean, Double],
            Skeleton::Sentiment => &[Double],
        }
    }
}

impl Declaration {
    /// The function that it declares in the project at `root`.
    pub fn function(&self, name: &str, root: &Path, interpreters: &Interpreters) -> Result<UserFunction, Mistake> {
        let (skeleton, results) = (self.skeleton, self.skeleton.results());
        if let Some(key) = self.given_keys().find(|key| !skeleton.keys().contains(key)) {
            let keys = listed(skeleton.keys().iter().map(|key| format!("`{key}`")), "and");
            return mistake(key, format!("the skeleton `{}` has no `{key}`; it takes {keys}", skeleton.name()));
        }
        let returns = self.returns.unwrap_or(results[0]);
        if !results.contains(&returns) {
            let results = listed(results.iter().map(|result| format!("`{}`", result.name())), "or");
            return mistake("returns", format!("the skeleton `{}` returns {results}", skeleton.name()));
        }
        let path = |key: &str, written: &Option<String>| match written {
            Some(written) => Ok(root.join(written)),
            None => mistake("skeleton", format!("the skeleton `{}` needs `{key} = \"PATH\"`", skeleton.name())),
        };
        let body = match skeleton {
            Skeleton::Map | Skeleton::Reduce | Skeleton::Series => {
                Body::Script(self.script(path("file", &self.file)?, root, interpreters)?)
            }
            Skeleton::Dedup => Body::Dedup(self.dedup()?),
            Skeleton::Outliers => Body::Outliers(self.outliers()?),
            Skeleton::Sentiment => Body::Sentiment(Sentiment {
                positive: path("positive", &self.positive)?,
                negative: path("negative", &self.negative)?,
                negations: self.negations.as_ref().map(|file| root.join(file)),
            }),
        };
        Ok(UserFunction { name: name.into(), form: skeleton.form(), returns, body })
    }

    fn given_keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = [
            ("file", self.file.is_some()),
            ("interpreter", self.interpreter.is_some()),
            ("workers", self.workers.is_some()),
            ("timeout", self.timeout.is_some()),
            ("threshold", self.threshold.is_some()),
            ("tokens", self.tokens.is_some()),
            ("method", self.method.is_some()),
            ("positive", self.positive.is_some()),
            ("negative", self.negative.is_some()),
            ("negations", self.negations.is_some()),
        ];
        keys.into_iter().filter_map(|(key, is_given)| is_given.then_some(key))
    }

    fn script(&self, file: PathBuf, root: &Path, interpreters: &Interpreters) -> Result<Script, Mistake> {
        let Some(language) = Language::of(&file) else {
            return mistake("file", "a function's file ends in `.py` or `.R`");
        };
        let (of_project, usual) = match language {
            Language::Python => (&interpreters.python, if cfg!(windows) { "python" } else { "python3" }),
            Language::R => (&interpreters.r, "Rscript"),
        };
        let named = Path::new(self.interpreter.as_deref().or(of_project.as_deref()).unwrap_or(usual));
        let interpreter = if named.components().count() > 1 { root.join(named) } else { named.to_owned() };
        let timeout = positive("timeout", self.timeout, DEFAULT_TIMEOUT)?;
        Ok(Script { language, file, interpreter, folder: root.to_owned(), workers: self.workers, timeout })
    }

    fn dedup(&self) -> Result<Dedup, Mistake> {
        let threshold = positive("threshold", self.threshold, DEFAULT_SIMILARITY)?;
        if *threshold > 1.0 {
            return mistake("threshold", "a similarity is at most 1, as in `threshold = 0.8`");
        }
        Ok(Dedup { threshold, tokens: self.tokens.unwrap_or(Tokens::Words) })
    }

    fn outliers(&self) -> Result<Outliers, Mistake> {
        let method = self.method.unwrap_or(Method::Mad);
        let customary = match method {
            Method::Mad => 3.5,
            Method::Iqr => 1.5,
            Method::Zscore => 3.0,
        };
        Ok(Outliers { method, threshold: positive("threshold", self.threshold, customary)? })
    }
}

fn positive(key: &'static str, given: Option<Real>, default: f64) -> Result<Real, Mistake> {
    match given.unwrap_or(default.into()) {
        number if number.is_finite() && *number > 0.0 => Ok(number),
        _ => mistake(key, format!("`{key}` is a number above 0")),
    }
}
