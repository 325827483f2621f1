//! Functions that a project defines outside its EXL and wrangle files, and how `exl.toml` declares them.

mod declaration;

use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::declaration::{Declaration, Interpreters, Mistake, Skeleton};
use crate::expr::{Aggregate, Op};
use crate::program::{Definition, Program};
use crate::wrangle::{self, Kind, Type};
use crate::{Name, Real};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserFunction {
    pub name: Name,
    pub form: Form,
    pub returns: Returns,
    pub body: Body,
}

impl Eq for UserFunction {}

/// A project has one function of each name.
impl Hash for UserFunction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// What one result depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// One value.
    Map,
    /// The values of a group in key order, or the elements of an array.
    Aggregate,
    /// A whole series. Each of its values gets a result.
    Series,
    /// All of a table's records, or a group of a cube's tuples. Each of them gets a result.
    Population,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    Script(Script),
    Sentiment(Sentiment),
    Dedup(Dedup),
    Outliers(Outliers),
    Atlas(crate::atlas::Callable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Returns {
    #[serde(alias = "float", alias = "number")]
    Double,
    Int,
    #[serde(alias = "text")]
    String,
    #[serde(alias = "bool")]
    Boolean,
    Date,
    Timestamp,
    Array,
    Struct,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    pub language: Language,
    pub file: PathBuf,
    /// A path, or a name to find on `PATH`.
    pub interpreter: PathBuf,
    /// The project's folder, in which it runs.
    pub folder: PathBuf,
    pub workers: Option<NonZeroU32>,
    /// The seconds that one call may take.
    pub timeout: Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Python,
    R,
}

/// Files of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sentiment {
    pub positive: PathBuf,
    pub negative: PathBuf,
    pub negations: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dedup {
    /// The least Jaccard similarity of two duplicates: above 0, and at most 1.
    pub threshold: Real,
    pub tokens: Tokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tokens {
    Words,
    Trigrams,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outliers {
    pub method: Method,
    pub threshold: Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Mad,
    Iqr,
    Zscore,
}

/// Whether EXL or the wrangling language has a function of this name, which a project cannot take.
pub fn is_builtin(name: &str) -> bool {
    crate::operator::find(name).is_some() || wrangle::FunctionInfo::named(name).is_some()
}

impl Language {
    pub fn of(file: &Path) -> Option<Language> {
        match file.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "py" => Some(Language::Python),
            "r" => Some(Language::R),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Language::Python => "Python",
            Language::R => "R",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Language::Python => "py",
            Language::R => "R",
        }
    }
}

impl Returns {
    pub fn name(self) -> &'static str {
        match self {
            Returns::Double => "double",
            Returns::Int => "int",
            Returns::String => "string",
            Returns::Boolean => "boolean",
            Returns::Date => "date",
            Returns::Timestamp => "timestamp",
            Returns::Array => "array",
            Returns::Struct => "struct",
        }
    }

    /// Whether a cube can hold it. True is 1 there, and false is 0.
    pub fn is_measure(self) -> bool {
        matches!(self, Returns::Double | Returns::Int | Returns::Boolean)
    }

    /// Nothing is known of what an array or a struct holds.
    pub fn ty(self) -> Type {
        match self {
            Returns::Double => Kind::Double.into(),
            Returns::Int => Kind::Int.into(),
            Returns::String => Kind::String.into(),
            Returns::Boolean => Kind::Boolean.into(),
            Returns::Date => Kind::Date.into(),
            Returns::Timestamp => Kind::Timestamp.into(),
            Returns::Array => Type::array(Type::default()),
            Returns::Struct => Type::default(),
        }
    }
}

impl UserFunction {
    pub fn script(&self) -> Option<&Script> {
        if let Body::Script(script) = &self.body { Some(script) } else { None }
    }

    /// The files that running it reads, each with the key that names it in `exl.toml`.
    pub fn files(&self) -> Vec<(&'static str, &Path)> {
        match &self.body {
            Body::Script(script) => vec![("file", &script.file)],
            Body::Sentiment(Sentiment { positive, negative, negations }) => {
                let lists = [("positive", positive.as_path()), ("negative", negative)];
                lists.into_iter().chain(negations.as_deref().map(|file| ("negations", file))).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn takes_text(&self) -> bool {
        matches!(self.body, Body::Sentiment(_) | Body::Dedup(_))
    }

    /// Whether it lists each record's duplicates, and takes a label to list them by.
    pub fn lists_duplicates(&self) -> bool {
        matches!(self.body, Body::Dedup(_)) && self.returns == Returns::Array
    }

    /// What can stand between the brackets of a call in EXL.
    pub fn exl_parameters(&self) -> &'static [&'static str] {
        if self.takes_groups() { &["X", "[group by …]"] } else { &["X"] }
    }

    pub fn takes_groups(&self) -> bool {
        matches!(self.form, Form::Aggregate | Form::Population)
    }

    /// What can stand between the brackets of a call in a wrangle file.
    pub fn wrangle_parameters(&self) -> &'static [&'static str] {
        match self.form {
            Form::Aggregate => &["array", "…"],
            _ if self.lists_duplicates() => &["text", "[label]"],
            _ if self.takes_text() => &["text"],
            _ => &["value"],
        }
    }
}

impl Op {
    pub fn user_function(&self) -> Option<&Arc<UserFunction>> {
        match self {
            Op::User { function, .. } | Op::Aggregate { function: Aggregate::User(function), .. } => Some(function),
            _ => None,
        }
    }
}

impl wrangle::Table {
    /// The function of each call, in the order of the nodes.
    pub fn user_functions(&self) -> impl Iterator<Item = &Arc<UserFunction>> {
        self.nodes.iter().filter_map(|node| match &node.op {
            wrangle::Op::User(function, _) => Some(function),
            _ => None,
        })
    }
}

impl Program {
    /// The functions that it calls, each once, by name.
    pub fn user_functions(&self) -> Vec<&Arc<UserFunction>> {
        let derived = self.cubes.iter().filter_map(|cube| match &cube.definition {
            Definition::Derived(expr) => Some(&**expr),
            Definition::Source(_) => None,
        });
        let checks = self.assertions.iter().map(|assertion| &assertion.check.expr);
        let exprs = derived.chain(checks).chain(self.tests.iter().map(|test| &test.equality.expr));
        let mut functions: Vec<_> =
            exprs.flat_map(|expr| &expr.nodes).filter_map(|node| node.op.user_function()).collect();
        functions.extend(self.tables.iter().flat_map(wrangle::Table::user_functions));
        functions.sort_by_key(|function| &function.name);
        functions.dedup_by_key(|function| function.name.clone());
        functions
    }
}
