//! What stops a run inside a record.

use exl_data::Error;
use exl_model::report::abridged;
use exl_model::wrangle::{NodeId, Op, Root, Step, Table, selector};

use super::value::Value;
use super::write::write_json;

pub type Outcome<T> = Result<T, Box<Fault>>;

#[derive(Debug, Default)]
pub struct Fault {
    cause: String,
    help: Option<&'static str>,
    /// Which operand has the value at fault.
    operand: usize,
    /// The selector that the value came from, once it is known.
    path: Option<(Root, Vec<Step>)>,
    statement: Option<String>,
}

impl Fault {
    #[cold]
    pub fn new(cause: String) -> Box<Fault> {
        Box::new(Fault { cause, ..Fault::default() })
    }

    #[cold]
    pub fn mismatch(value: Value<'_>, wanted: &str) -> Box<Fault> {
        let help = Some("the type of this field varies: cast it, or put its use in `try(…)` to get null here");
        Box::new(Fault { cause: format!("expected {wanted}, found {}", shown(value)), help, ..Fault::default() })
    }

    #[cold]
    pub fn cast(value: Value<'_>, target: &str) -> Box<Fault> {
        let is_in_number = |character: char| character.is_ascii_digit() || "-., '".contains(character);
        let help = Some(match value {
            Value::Text(text) if text.contains([',', ' ', '\'']) && text.chars().all(is_in_number) => {
                "a cast takes plain numbers: `replace` the separators, or name a CSV file's mark, as in `with (decimal = \",\")`"
            }
            _ => "to get null instead, put the cast in `try(…)`",
        });
        Box::new(Fault { cause: format!("cannot read {} as {target}", shown(value)), help, ..Fault::default() })
    }

    #[cold]
    pub fn overflow(operation: impl std::fmt::Display) -> Box<Fault> {
        let help = Some("`toDouble` gives a number with a wider range and fewer digits");
        Box::new(Fault { cause: format!("{operation} overflows a 64-bit int"), help, ..Fault::default() })
    }

    pub fn on_operand(mut self: Box<Fault>, operand: usize) -> Box<Fault> {
        self.operand = operand;
        self
    }

    pub fn at_path(mut self: Box<Fault>, root: Root, steps: &[Step]) -> Box<Fault> {
        self.path = Some((root, steps.to_vec()));
        self
    }

    /// Names the selector behind the operand at fault, unless the fault came from deeper and has one.
    #[cold]
    pub fn in_node(mut self: Box<Fault>, table: &Table, node: NodeId) -> Box<Fault> {
        let operand = table[node].op.operands().get(std::mem::take(&mut self.operand)).copied();
        let mut sources = std::iter::successors(operand, |node| table[*node].op.operands().first().copied());
        self.path = self.path.or_else(|| sources.find_map(|node| selected(table, node)));
        self
    }

    /// Makes a path that starts at an element of a selected array start where that selector does.
    #[cold]
    pub fn in_element(mut self: Box<Fault>, table: &Table, array: NodeId, index: usize) -> Box<Fault> {
        if let Some((Root::Element, rest)) = self.path.take_if(|(root, _)| *root == Root::Element) {
            self.path = Some(match selected(table, array) {
                Some((root, steps)) => {
                    (root, steps.into_iter().chain([Step::Index(index as i64)]).chain(rest).collect())
                }
                None => (Root::Record, rest),
            });
        }
        self
    }

    pub fn in_statement(mut self: Box<Fault>, table: &Table, statement: &str) -> Box<Fault> {
        if let Some((Root::Attribute(index), steps)) = &mut self.path {
            steps.insert(0, Step::Key(table.attributes[*index].name.clone()));
        }
        self.statement = Some(format!("{statement} in {}.wrangle", table.name));
        self
    }

    pub fn into_error(self, line: u64) -> Error {
        let statement = self.statement.map(|statement| format!(" (for {statement})")).unwrap_or_default();
        let mut error = Error::new(self.cause + &statement);
        error.help = self.help.map(str::to_owned);
        match self.path {
            Some((_, steps)) => error.at(selector(&steps)).at_line(line),
            None => error.at_line(line),
        }
    }
}

fn selected(table: &Table, node: NodeId) -> Option<(Root, Vec<Step>)> {
    match &table[node].op {
        Op::Select(root, steps) => Some((*root, steps.clone())),
        _ => None,
    }
}

/// An array or a struct may have been read only in part, so it is not shown.
pub fn shown(value: Value<'_>) -> String {
    const LONGEST: usize = 80;
    let mut json = Vec::new();
    match value {
        Value::Array(_) => return "an array".into(),
        Value::Struct(_) => return "a struct".into(),
        _ => write_json(value, &mut json),
    }
    abridged(&String::from_utf8_lossy(&json), LONGEST)
}
