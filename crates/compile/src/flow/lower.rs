//! The state of one task while its operators become steps, and the moves that they all use.

use exl_mappings::UniqueNames;
use exl_model::Name;
use exl_model::condition::KeyExpr;
use exl_model::expr::{Node, NodeId, Op};
use exl_model::schema::{DimType, Dimension};

use super::{Column, Flow, Generator, Scalar, Start, Step, Summary, Test, View, Window};

#[derive(Clone)]
pub struct Value {
    pub scalar: Scalar,
    pub may_be_null: bool,
    pub may_be_infinite: bool,
}

impl Value {
    pub fn present(scalar: impl Into<Scalar>) -> Value {
        Value { scalar: scalar.into(), may_be_null: false, may_be_infinite: false }
    }

    pub fn nullable(scalar: impl Into<Scalar>) -> Value {
        Value { may_be_null: true, ..Value::present(scalar) }
    }

    pub fn unbounded(scalar: impl Into<Scalar>) -> Value {
        Value { may_be_infinite: true, ..Value::nullable(scalar) }
    }
}

/// A flow that has a row for each key of a node, and perhaps others at which the value is null or infinite.
pub struct Rows {
    pub flow: Flow,
    /// The nodes whose values the rows already hold.
    pub known: Vec<(NodeId, Value)>,
    /// The mappings that have been looked up, and whether each was required to have every member.
    pub members: Vec<(KeyExpr, bool, Column)>,
}

impl From<Flow> for Rows {
    fn from(flow: Flow) -> Rows {
        Rows { flow, known: Vec::new(), members: Vec::new() }
    }
}

pub struct Lowering<'a> {
    pub generator: &'a Generator<'a>,
    /// The statement that messages name.
    pub statement: &'a Name,
    /// Flows that only have to pass their requirements.
    pub guards: Vec<Flow>,
    names: UniqueNames,
}

impl<'a> Lowering<'a> {
    pub fn new(generator: &'a Generator<'a>, statement: &'a Name) -> Lowering<'a> {
        Lowering { generator, statement, guards: Vec::new(), names: generator.column_names() }
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.generator.composition.graph[id]
    }

    pub fn keys(&self, dims: &[Dimension]) -> Vec<Column> {
        dims.iter().map(|dimension| self.generator.key(dimension)).collect()
    }

    pub fn fresh(&mut self, stem: &str, ty: Option<DimType>) -> Column {
        Column { name: self.generator.column_name(stem, &mut self.names), ty, is_key: false }
    }

    pub fn constant(&self, id: NodeId) -> Option<f64> {
        match self.node(id).op {
            Op::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn open(&mut self, id: NodeId) -> (Rows, Value) {
        let node = self.node(id);
        let (mut rows, value) = match (self.constant(id), self.generator.composition.relation(id)) {
            (Some(number), _) => (self.unit(), Value::present(number)),
            (None, Some(relation)) => {
                let (flow, value) = self.read(relation, &node.dims, None);
                (flow.into(), Value::present(&value))
            }
            (None, None) => self.compute(id),
        };
        rows.known.push((id, value.clone()));
        (rows, value)
    }

    pub fn unit(&mut self) -> Rows {
        Flow::new(Start::Unit, vec![self.fresh("unit", None)]).into()
    }

    pub fn read(&mut self, relation: &Name, dims: &[Dimension], ty: Option<DimType>) -> (Flow, Column) {
        let value = self.fresh(&format!("{relation}_value"), ty);
        let headings = dims.iter().map(|dimension| dimension.name.clone()).chain(["value".into()]).collect();
        let columns = self.keys(dims).into_iter().chain([value.clone()]).collect();
        (Flow::new(Start::Read(relation.clone(), headings), columns), value)
    }

    /// Exactly the tuples of a node.
    pub fn tuples(&mut self, id: NodeId) -> (Rows, Column) {
        let (mut rows, value) = self.open(id);
        let column = match &value.scalar {
            Scalar::Column(column) => column.clone(),
            scalar => {
                let stem = self.generator.composition.graph.names(id).first().map(|name| format!("{name}_value"));
                self.add(&mut rows.flow, stem.as_deref().unwrap_or("operand"), scalar.clone())
            }
        };
        drop_absent(&mut rows.flow, &column, &value);
        rows.known.push((id, Value::present(&column)));
        (rows, column)
    }

    /// The same with no other column than the keys and the value.
    pub fn bare(&mut self, id: NodeId) -> (Flow, Column) {
        let (Rows { mut flow, .. }, value) = self.tuples(id);
        flow.keep(&self.keys(&self.node(id).dims), &[&value]);
        (flow, value)
    }

    /// The value of a node at each row, where it has one.
    pub fn look_up(&mut self, rows: &mut Rows, id: NodeId, keeps_unmatched: bool) -> Value {
        if let Some((_, value)) = rows.known.iter().rfind(|(known, _)| *known == id) {
            return value.clone();
        }
        if let Some(number) = self.constant(id) {
            return Value::present(number);
        }
        let (other, column) = self.bare(id);
        rows.flow.join(other, keeps_unmatched);
        let value = Value { may_be_null: keeps_unmatched, ..Value::present(&column) };
        rows.known.push((id, value.clone()));
        value
    }

    pub fn add(&mut self, flow: &mut Flow, stem: &str, scalar: Scalar) -> Column {
        let column = self.fresh(stem, scalar.ty());
        flow.push(Step::Compute(column.clone(), scalar), [column.clone()]);
        column
    }

    /// A key with the values of a scalar that is not null in any row. It is none of those that are `taken`.
    pub fn key_of(&mut self, flow: &mut Flow, stem: &str, scalar: Scalar, taken: &[Column]) -> Column {
        match scalar {
            Scalar::Column(column) if column.is_key && !taken.contains(&column) => column,
            scalar => {
                let column = Column { is_key: true, ..self.fresh(stem, scalar.ty()) };
                flow.push(Step::Compute(column.clone(), scalar), [column.clone()]);
                column
            }
        }
    }

    /// A column that holds the value where it is finite, and otherwise null.
    pub fn settled(&mut self, flow: &mut Flow, value: Value) -> Column {
        let column = match value.scalar {
            Scalar::Column(column) => column,
            scalar => self.add(flow, "operand", scalar),
        };
        if value.may_be_infinite {
            flow.push(Step::Bound(column.clone()), []);
        }
        column
    }

    /// The same, except that a number stays as it is.
    pub fn simple(&mut self, flow: &mut Flow, value: Value) -> Scalar {
        if value.scalar.is_literal() { value.scalar } else { Scalar::Column(self.settled(flow, value)) }
    }

    pub fn window(&mut self, flow: &mut Flow, stem: &str, partition: &[Column], of: &Column, view: View) -> Column {
        let column = self.fresh(stem, None);
        let window = Window { partition: partition.to_vec(), of: of.clone(), view };
        flow.push(Step::Window(column.clone(), window), [column.clone()]);
        column
    }

    pub fn group<const N: usize>(
        &mut self,
        flow: &mut Flow,
        by: &[Column],
        summaries: [(&str, Summary, &Column); N],
    ) -> [Column; N] {
        let summaries = summaries.map(|(stem, summary, of)| (self.fresh(stem, None), summary, of.clone()));
        let results = summaries.clone().map(|(column, ..)| column);
        flow.steps.push((Step::Group(by.to_vec(), summaries.into()), [by, &results].concat()));
        results
    }

    /// Gives some columns the names of others, all at once.
    pub fn rename(&mut self, flow: &mut Flow, old: &[Column], new: &[Column]) {
        let changed = old.iter().zip(new).filter(|(old, new)| old.name != new.name);
        let mut pairs: Vec<(Name, Name)> = changed.map(|(old, new)| (old.name.clone(), new.name.clone())).collect();
        let is_taken = |name: &Name| flow.columns().iter().any(|column| column.name == *name);
        if pairs.iter().any(|(_, new)| is_taken(new)) {
            let mut aside = |(old, _): &mut (Name, Name)| {
                let between = self.fresh(old, None).name;
                (std::mem::replace(old, between.clone()), between)
            };
            push_rename(flow, pairs.iter_mut().map(&mut aside).collect());
        }
        push_rename(flow, pairs);
    }

    /// Ends a flow with these keys and one column for the value, where that is present.
    pub fn finish(&mut self, flow: &mut Flow, dims: &[Dimension], value: Value, result: &Column) {
        let column = match &value.scalar {
            Scalar::Column(column) => column,
            scalar => {
                flow.push(Step::Compute(result.clone(), scalar.clone()), [result.clone()]);
                result
            }
        };
        drop_absent(flow, column, &value);
        flow.keep(&self.keys(dims), &[column]);
        self.rename(flow, std::slice::from_ref(column), std::slice::from_ref(result));
    }
}

fn drop_absent(flow: &mut Flow, column: &Column, value: &Value) {
    if value.may_be_infinite {
        flow.filter(Test::Finite(column.clone()));
    } else if value.may_be_null {
        flow.filter(Test::Present(column.clone()));
    }
}

fn push_rename(flow: &mut Flow, pairs: Vec<(Name, Name)>) {
    let renamed = |column: &Column| match pairs.iter().find(|(old, _)| *old == column.name) {
        Some((_, new)) => Column { name: new.clone(), ..column.clone() },
        None => column.clone(),
    };
    let columns = flow.columns().iter().map(renamed).collect();
    if !pairs.is_empty() {
        flow.steps.push((Step::Rename(pairs), columns));
    }
}
