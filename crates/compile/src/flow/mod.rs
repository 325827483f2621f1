//! Tgds as flows of rows through a few simple steps. VTL writes the steps as clauses and Kettle as the boxes of a
//! transformation, so what an operator means is settled once for both.

mod aggregate;
mod conditions;
mod generator;
mod inputs;
mod lower;
mod scalar;
mod series;
mod tuples;

use exl_model::Name;
use exl_model::schema::{DimType, Member};

pub use self::generator::{Generator, Purpose, Rules, Task};
pub use self::inputs::{Input, inputs};
pub use self::scalar::{Scalar, Test};

/// Its name is one that the target takes anywhere, and no other column of its task has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: Name,
    /// `None` for a number.
    pub ty: Option<DimType>,
    /// The keys of a flow are never null, and no two rows have the same ones.
    pub is_key: bool,
}

#[derive(Clone, Debug)]
pub struct Flow {
    pub start: Start,
    /// Each with the columns that it leaves.
    pub steps: Vec<(Step, Vec<Column>)>,
    first_columns: Vec<Column>,
}

#[derive(Clone, Debug)]
pub enum Start {
    /// A relation, with its own names for the flow's first columns.
    Read(Name, Vec<Name>),
    /// One row, with one column that means nothing.
    Unit,
    /// Flows with the same columns. The first that has a key gives its row.
    Union(Vec<Flow>),
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Adds a column, which may be a key.
    Compute(Column, Scalar),
    /// Makes a column null where it is infinite.
    Bound(Column),
    Filter(Test),
    /// Stops the run unless every row passes, with a message that ends with the row's values of these columns.
    Require(Test, String, Vec<Column>),
    /// Adds the other flow's columns. Its keys have the names of the columns that they must equal.
    Join {
        other: Box<Flow>,
        keeps_unmatched: bool,
    },
    /// Leaves one row for each group of these keys. Without keys and rows, only a count gives a row.
    Group(Vec<Column>, Vec<(Column, Summary, Column)>),
    Window(Column, Window),
    /// Drops columns. Where some are keys, the others still tell the rows apart.
    Keep,
    /// No new name is in use.
    Rename(Vec<(Name, Name)>),
    /// Keeps the rows with this member, and drops its column.
    Slice(Column, Member),
    /// Moves a key. The name is free for the step's own use.
    Shift(Column, i64, Name),
    /// Leaves only the keys, and gives each series every period from its first to its last, or from the first to the
    /// last of all series. It may give more.
    Periods {
        time: Column,
        spans_all: bool,
    },
}

/// Of the values that are not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summary {
    Sum,
    Avg,
    Min,
    Max,
    Count,
    Median,
    Stddev,
    Variance,
}

/// What a row learns from the others that have the same values of some keys.
#[derive(Clone, Debug)]
pub struct Window {
    pub partition: Vec<Column>,
    pub of: Column,
    pub view: View,
}

#[derive(Clone, Debug)]
pub enum View {
    /// Only a sum, mean, minimum, maximum or count.
    Whole(Summary),
    /// Of the rows up to this one. Only a sum, minimum, maximum or count.
    SoFar(Summary, Order),
    /// The sum of this row and those just before it, so many in all.
    Recent(u32, Order),
    /// The value so many rows earlier.
    Lag(u32, Order),
    /// From the largest, with ties sharing a rank.
    Rank,
}

#[derive(Clone, Debug)]
pub struct Order {
    pub by: Column,
    pub is_descending: bool,
}

impl Flow {
    fn new(start: Start, first_columns: Vec<Column>) -> Flow {
        Flow { start, steps: Vec::new(), first_columns }
    }

    /// The columns before the step at this position, or after the last.
    pub fn columns_before(&self, position: usize) -> &[Column] {
        position.checked_sub(1).map_or(&self.first_columns, |earlier| &self.steps[earlier].1)
    }

    pub fn columns(&self) -> &[Column] {
        self.columns_before(self.steps.len())
    }

    pub fn keys(&self) -> Vec<Column> {
        keys(self.columns())
    }

    /// Adds a step that leaves the columns as they are, and these after them.
    fn push(&mut self, step: Step, added: impl IntoIterator<Item = Column>) {
        let columns = self.columns().iter().cloned().chain(added).collect();
        self.steps.push((step, columns));
    }

    fn filter(&mut self, test: Test) {
        self.push(Step::Filter(test), []);
    }

    fn keep(&mut self, keys: &[Column], others: &[&Column]) {
        let kept: Vec<Column> = keys.iter().chain(others.iter().copied()).cloned().collect();
        if kept.len() < self.columns().len() {
            self.steps.push((Step::Keep, kept));
        }
    }

    fn join(&mut self, other: Flow, keeps_unmatched: bool) {
        let added: Vec<Column> = other.columns().iter().filter(|column| !column.is_key).cloned().collect();
        self.push(Step::Join { other: Box::new(other), keeps_unmatched }, added);
    }
}

pub fn keys(columns: &[Column]) -> Vec<Column> {
    columns.iter().filter(|column| column.is_key).cloned().collect()
}
