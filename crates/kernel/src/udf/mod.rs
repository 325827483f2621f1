//! Calls user functions, a batch of arguments at a time. The cube kernel and the wrangler both come here.

mod dedup;
mod outliers;
mod results;
mod sentiment;

use std::sync::{Arc, Mutex, PoisonError};

pub use bumpalo::Bump;
use exl_model::Name;
use exl_model::udf::{Body, Form, Script, Sentiment, UserFunction};
use rustc_hash::FxHashMap;

pub use self::results::read_results;
use self::sentiment::Lexicon;
pub use crate::wrangle::value::{Field, Value};

/// Runs Python and R, which the kernel cannot.
pub trait Scripts: Send + Sync {
    /// One result for each argument, in order, of whatever type the script gave.
    fn call<'a>(&self, call: Call<'_>, script: &Script, arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure>;
}

#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub function: &'c UserFunction,
    /// None is null. An aggregate's are arrays, each with at least one element and no null. Those of a series function
    /// are structs of `values`, `periods`, `start` and `frequency`.
    pub arguments: &'c [Value<'c>],
    /// Whether an argument that the function fails on gives null.
    pub is_lenient: bool,
    /// Turns true when the results are no longer wanted, since earlier records have failed.
    pub is_moot: &'c (dyn Fn() -> bool + Sync),
}

/// Why a batch has no results.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The position of the argument at fault, if one is.
    pub argument: Option<usize>,
    /// The position of the element at fault in that argument, if one is.
    pub element: Option<usize>,
    /// What follows the function's name in a message, as in `failed`.
    pub event: String,
    /// Such as a traceback. It may have several lines.
    pub details: String,
    pub help: Option<String>,
}

impl Failure {
    pub fn new(event: impl Into<String>) -> Failure {
        Failure { event: event.into(), ..Failure::default() }
    }

    pub fn at(self, argument: usize) -> Failure {
        Failure { argument: Some(argument), ..self }
    }

    pub fn with_details(self, details: impl Into<String>) -> Failure {
        Failure { details: details.into(), ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Failure {
        Failure { help: Some(help.into()), ..self }
    }

    /// `subject` names the argument at fault, as in `on the series geo = "IT"`.
    pub(crate) fn message(&self, function: &UserFunction, subject: Option<String>) -> String {
        let subject = subject.map(|subject| format!(" {subject}")).unwrap_or_default();
        let details: String = self.details.lines().map(|line| format!("\n    {line}")).collect();
        format!("`{}` {}{subject}{details}", function.name, self.event)
    }
}

/// Calls any user function. Cheap to clone. The default one runs no scripts.
#[derive(Clone, Default)]
pub struct Functions {
    scripts: Option<Arc<dyn Scripts>>,
    lexicons: Arc<Mutex<FxHashMap<Name, Arc<Lexicon>>>>,
    is_moot: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Functions {
    pub fn new(scripts: Arc<dyn Scripts>) -> Functions {
        Functions { scripts: Some(scripts), ..Functions::default() }
    }

    /// The same functions, whose scripts are stopped when this turns true.
    pub(crate) fn until(&self, is_moot: impl Fn() -> bool + Send + Sync + 'static) -> Functions {
        Functions { is_moot: Some(Arc::new(is_moot)), ..self.clone() }
    }

    /// One result for each argument: null, or of the type that the function declares. A series gives an array of them.
    /// It does not use the thread pool, so any thread may call it.
    pub(crate) fn call<'a>(
        &self,
        function: &UserFunction,
        arguments: &[Value<'a>],
        is_lenient: bool,
        arena: &'a Bump,
    ) -> Result<Vec<Value<'a>>, Failure> {
        if arguments.is_empty() {
            return Ok(Vec::new());
        }
        match &function.body {
            Body::Script(script) => {
                let scripts = self.scripts.as_ref().ok_or_else(|| Failure::new("cannot be run here"))?;
                let is_moot = &|| self.is_moot.as_ref().is_some_and(|is_moot| is_moot());
                let mut results = scripts.call(Call { function, arguments, is_lenient, is_moot }, script, arena)?;
                for (position, (result, argument)) in results.iter_mut().zip(arguments).enumerate() {
                    let checked = match function.form {
                        Form::Series => results::series(*result, *argument, function.returns, arena),
                        _ => results::declared(*result, function.returns),
                    };
                    *result = match checked {
                        Err(_) if is_lenient => Value::Null,
                        checked => checked.map_err(|failure| failure.at(position))?,
                    };
                }
                Ok(results)
            }
            Body::Sentiment(lists) => {
                let lexicon = self.lexicon(&function.name, lists)?;
                Ok(texts(arguments.iter().copied())?
                    .into_iter()
                    .map(|text| Value::Double(lexicon.score(text)))
                    .collect())
            }
            Body::Dedup(dedup) if function.lists_duplicates() => dedup::list(dedup, arguments, arena),
            Body::Dedup(dedup) => {
                Ok(dedup::repeats(dedup, &texts(arguments.iter().copied())?).into_iter().map(Value::Bool).collect())
            }
            Body::Atlas(callable) => crate::atlas::aggregate(callable, arguments, is_lenient),
            Body::Outliers(settings) => {
                let numbers = taken(arguments.iter().copied(), "a number", Value::number)?;
                Ok(outliers::judge(settings, function.returns, &numbers))
            }
        }
    }

    fn lexicon(&self, name: &Name, lists: &Sentiment) -> Result<Arc<Lexicon>, Failure> {
        let mut lexicons = self.lexicons.lock().unwrap_or_else(PoisonError::into_inner);
        if !lexicons.contains_key(name) {
            lexicons.insert(name.clone(), Arc::new(Lexicon::read(lists)?));
        }
        Ok(lexicons[name].clone())
    }
}

fn texts<'a>(values: impl Iterator<Item = Value<'a>>) -> Result<Vec<&'a str>, Failure> {
    taken(values, "a string", |value| if let Value::Text(text) = value { Some(text) } else { None })
}

/// The values as one type, for a function that takes no other.
fn taken<'a, T>(
    values: impl Iterator<Item = Value<'a>>,
    noun: &str,
    take: impl Fn(Value<'a>) -> Option<T>,
) -> Result<Vec<T>, Failure> {
    let refusal = |position| Failure::new("failed").with_details(format!("it takes {noun}")).at(position);
    values.enumerate().map(|(position, value)| take(value).ok_or_else(|| refusal(position))).collect()
}
