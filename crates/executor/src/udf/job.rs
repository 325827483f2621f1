//! What is asked of workers, and what they answer.
//!
//! A worker has a folder with three files. `request` holds a batch of arguments, in the form that its language reads
//! fastest. `progress` holds the position of the argument and the element in hand. `reply` starts with a letter: `d`
//! for doubles, `j` for a JSON array, `e` for a traceback. A line on its standard input starts a batch, and a marked line
//! on its standard output ends it, so nothing that a function prints can be taken for a result.

use std::ops::Range;
use std::time::Duration;

use exl_kernel::udf::{Bump, Call, Failure, Field, Value, read_results};
use exl_model::udf::{Form, Language, Script};

use super::{pickle, r_objects};
use crate::shown;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Map,
    Series,
    /// From the values of a group to its result.
    Reduce,
    /// From some of its values to a state, written as text. It is null if the state cannot be written.
    Part,
    /// From the states of its parts to its result.
    Merge,
}

impl Operation {
    pub const COUNT: usize = 5;

    fn name(self) -> &'static str {
        match self {
            Operation::Map => "map",
            Operation::Series => "series",
            Operation::Reduce => "reduce",
            Operation::Part => "part",
            Operation::Merge => "merge",
        }
    }
}

pub struct Job<'j> {
    pub call: Call<'j>,
    pub script: &'j Script,
    pub operation: Operation,
}

/// How a batch ended.
pub enum Ending {
    Replied(Vec<u8>),
    /// With its exit status, in words.
    Died(String),
    TimedOut,
    /// Its results are no longer wanted.
    Dropped,
}

/// The bytes of a `progress` file.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Progress(pub Vec<u8>);

impl Progress {
    /// While the script is loaded, and between batches.
    pub const IDLE: [u8; 8] = [0xff; 8];

    fn position(&self, index: usize) -> Option<usize> {
        let bytes = self.0.as_chunks().0.get(index)?;
        i32::from_ne_bytes(*bytes).try_into().ok()
    }
}

impl Job<'_> {
    /// The file name and the text of the program that a worker runs.
    pub fn harness(&self) -> (&'static str, &'static str) {
        match self.script.language {
            Language::Python => ("worker.py", include_str!("worker.py")),
            Language::R => ("worker.R", include_str!("worker.R")),
        }
    }

    /// What the harness is given, between its folder and the script's path.
    pub fn harness_arguments(&self) -> [&str; 3] {
        let function = self.call.function;
        let skeleton = match function.form {
            Form::Aggregate => "reduce",
            Form::Series => "series",
            Form::Map | Form::Population => "map",
        };
        [function.name.as_str(), skeleton, function.returns.name()]
    }

    pub fn time_limit(&self) -> Duration {
        Duration::try_from_secs_f64(*self.script.timeout).unwrap_or(Duration::MAX)
    }

    /// The values that the function sees in a batch. Those of a merge have been counted in its parts.
    pub fn value_count(&self, batch: Range<usize>) -> u64 {
        let count = |argument: &Value| match (self.operation, argument) {
            (Operation::Map, _) => 1,
            (Operation::Reduce | Operation::Part, Value::Array(values))
            | (Operation::Series, Value::Struct([Field { value: Value::Array(values), .. }, ..])) => {
                values.len() as u64
            }
            _ => 0,
        };
        self.call.arguments[batch].iter().map(count).sum()
    }

    /// The line that starts a batch.
    pub fn order(&self) -> String {
        format!("{} {}\n", self.operation.name(), if self.call.is_lenient { "lenient" } else { "strict" })
    }

    pub fn request(&self, batch: Range<usize>) -> Result<Vec<u8>, Failure> {
        let arguments = &self.call.arguments[batch.clone()];
        match self.script.language {
            Language::Python => Ok(pickle::list(arguments)),
            Language::R => match arguments.iter().position(|argument| !r_objects::can_hold(*argument)) {
                None => Ok(r_objects::vector(arguments)),
                Some(position) => Err(Failure::new("cannot be called")
                    .at(batch.start + position)
                    .with_details("R holds no whole number past 2^53 exactly, and no text with the character U+0000")
                    .with_help("give it `toString` or `toDouble` of such a number")),
            },
        }
    }

    /// The reply to a batch, unless that has failed.
    pub fn reply(&self, ending: Ending, progress: &Progress, batch: Range<usize>) -> Result<Vec<u8>, Failure> {
        let file = shown(&self.script.file);
        let failure = match ending {
            Ending::Replied(reply) => match reply.strip_prefix(b"e") {
                None => return Ok(reply),
                Some(traceback) => {
                    Failure::new(format!("({file}) failed")).with_details(String::from_utf8_lossy(traceback))
                }
            },
            Ending::Died(status) => Failure::new(format!("({file}) failed"))
                .with_details(format!("its worker died, and so did the one that replaced it ({status})")),
            Ending::TimedOut => {
                Failure::new(format!("({file}) was stopped at its time limit of {} s", self.script.timeout)).with_help(
                    format!(
                        "if it needs longer, raise `timeout` under `[udf.{}]` in exl.toml",
                        self.call.function.name
                    ),
                )
            }
            Ending::Dropped => Failure::new("was stopped"),
        };
        let argument = progress.position(0).filter(|at| *at < batch.len()).map(|at| batch.start + at);
        Err(Failure { argument, element: argument.and(progress.position(1)), ..failure })
    }

    /// The results in the replies to all the batches, which are in order.
    pub fn results<'a>(&self, replies: Vec<Vec<u8>>, arena: &'a Bump) -> Result<Vec<Value<'a>>, Failure> {
        let unreadable = || Failure::new("gave a result that cannot be read").with_help("it may be nested too deeply");
        let mut results = Vec::with_capacity(self.call.arguments.len());
        for reply in replies {
            match reply.split_first() {
                Some((b'd', doubles)) => {
                    results.extend(doubles.as_chunks().0.iter().map(|bytes| Value::finite(f64::from_ne_bytes(*bytes))));
                }
                Some((b'j', json)) => {
                    results.extend(read_results(&String::from_utf8_lossy(json), arena).ok_or_else(unreadable)?);
                }
                _ => return Err(unreadable()),
            }
        }
        if results.len() == self.call.arguments.len() { Ok(results) } else { Err(unreadable()) }
    }
}
