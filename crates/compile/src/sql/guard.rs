//! Queries that find a reason to stop: a broken assertion, a key that `strict` lost, a member that no mapping covers.

use exl_mappings::Binding;
use exl_model::condition::{Condition, KeyExpr};
use exl_model::expr::{NodeId, Op};
use exl_model::limits::ADDED_KEYS;
use exl_model::program::{Assertion, Check};
use exl_model::report::counted;
use exl_model::schema::Dims;

use super::arithmetic::Value;
use super::lower::{Block, Key, Lowering, Stage};
use super::tree::{JoinKind, Select, Sql};

#[derive(Clone, Debug)]
pub struct Guard {
    /// What it makes sure of.
    pub purpose: String,
    /// Gives no row if all is well, and otherwise one with a message.
    pub query: String,
    /// The same as a statement of a script, which fails with that message unless it only warns.
    pub statement: String,
}

impl Lowering<'_> {
    fn guard(self, purpose: String, mut select: Select, message: Sql, is_fatal: bool) -> Guard {
        let mut text = |name: &str, sql: Sql| {
            select.columns = vec![(name.to_owned(), sql)];
            format!("{}\nLIMIT 1", select.text())
        };
        let query = text("message", message.clone());
        let statement = match is_fatal {
            true => text("failure", Sql::fill(self.dialect.fail, &[&message])),
            false => text("warning", message),
        };
        Guard { purpose, query: self.text(&query), statement: self.text(&statement) }
    }

    /// A sentence that ends with a key.
    fn message(&self, opening: &str, key: &Key) -> Sql {
        let mut parts = Vec::new();
        for (position, (dimension, member)) in key.dims.iter().zip(&key.members).enumerate() {
            let before = if position == 0 { format!("{opening} at") } else { ",".to_owned() };
            parts.push(self.dialect.string_sql(&format!("{before} {} = ", dimension.name)));
            parts.push(Sql::fill(&format!("CAST({{0}} AS {})", self.dialect.text), &[member]));
        }
        if parts.is_empty() { self.dialect.string_sql(opening) } else { Sql::joined(parts, " || ", Binding::Sum) }
    }

    /// Finds a key of the leftmost cube that the value of `strict` lacks.
    pub fn strict_guard(mut self, id: NodeId) -> Guard {
        let [value, leftmost] = self.node(id).operands[..] else { unreachable!("strict has two operands") };
        let block = self.open(leftmost);
        let Block { mut select, key, .. } = self.clean(block);
        let mut kept = self.table(value, true);
        if kept.dims.len() > key.dims.len() {
            let mut wider = self.scan(&kept);
            wider.select.is_distinct = true;
            let narrowed = Block { key: wider.key.narrowed(&key.dims), value: Value::number(0.0), ..wider };
            kept = self.close(narrowed, "kept");
        }
        let partner = self.join(&mut select, &kept, JoinKind::Left, &key);
        select.filters.push(partner.sql.is_null());
        let statement = self.generator.composition.graph.statement_name(id);
        let message = self.message(&format!("strict in {statement} loses a key"), &key);
        self.guard(format!("{statement} must lose no key."), select, message, true)
    }

    /// The keys at which an operator computes its members.
    fn keys_read(&mut self, id: NodeId) -> (Select, Key) {
        let node = self.node(id);
        let mut known = vec![None; node.operands.len()];
        match &node.op {
            Op::Aggregate { .. } => {
                let (block, _) = self.aggregated(node);
                (block.select, block.key)
            }
            Op::If { keys_from, .. } => self.union(&node.operands, keys_from, &node.dims, &mut known),
            op => self.union(&node.operands, &[usize::from(matches!(op, Op::Spread(_)))], &node.dims, &mut known),
        }
    }

    pub fn coverage_guard(mut self, id: NodeId, lookup: &KeyExpr) -> Guard {
        let (select, key) = self.keys_read(id);
        let statement = self.generator.composition.graph.statement_name(id);
        self.uncovered(statement, select, &key, lookup)
    }

    fn uncovered(self, statement: &str, mut select: Select, key: &Key, lookup: &KeyExpr) -> Guard {
        let KeyExpr::Mapping { name, arguments, .. } = lookup else { unreachable!("only a mapping can miss") };
        let members =
            arguments.iter().map(|argument| self.member(&mut select, argument, key, JoinKind::Inner)).collect();
        let members = Key { dims: self.generator.mapping(name, arguments).dims, members };
        let image = self.member(&mut select, lookup, key, JoinKind::Left);
        select.filters.push(image.is_null());
        let message = self.message(&format!("in {statement}, the mapping {name} has no value"), &members);
        self.guard(format!("The mapping {name} must cover every member in {statement}."), select, message, true)
    }

    /// Finds that a series operator would add too many keys.
    pub fn growth_guard(mut self, id: NodeId) -> Option<Guard> {
        let node = self.node(id);
        let Op::Series(series) = &node.op else { return None };
        let (block, span) = self.spans_of(node, series)?;
        let operand = self.table(node.operands[0], true);
        let present = Sql::atom(format!("(SELECT count(*) FROM {})", self.dialect.table(&operand.name)));
        let value = Value::nullable(Sql::call("sum", [span]).infix("-", &present));
        let key = Key { dims: Dims::default(), members: Vec::new() };
        let added = self.close(Block { key, value, stage: Stage::Grouped, ..block }, "added");
        let Block { mut select, value, .. } = self.scan(&added);
        select.filters.push(value.sql.infix(">", &Sql::atom(ADDED_KEYS)));
        let statement = self.generator.composition.graph.statement_name(id);
        let limit = counted(ADDED_KEYS, "key");
        let message = self.dialect.string_sql(&format!("{} in {statement} would add over {limit}", series.name()));
        Some(self.guard(format!("{statement} may add at most {limit}."), select, message, true))
    }

    /// The keys at which an assertion is checked, and its operands' values there.
    fn checked(&mut self, check: &Check, operands: &[NodeId]) -> (Select, Key, Vec<Value>) {
        let mut known = vec![None; operands.len()];
        let (mut select, key) = self.union(operands, &check.keys_from, &check.dims, &mut known);
        let value = |(value, id): (Option<Value>, &NodeId)| {
            value.unwrap_or_else(|| self.look_up(&mut select, *id, &key, JoinKind::Left))
        };
        let values = known.into_iter().zip(operands).map(value).collect();
        (select, key, values)
    }

    pub fn offenders_guard(mut self, assertion: &Assertion, operands: &[NodeId]) -> Guard {
        let (mut select, key, values) = self.checked(&assertion.check, operands);
        let holds = self.condition(&mut select, &assertion.check.condition, &key, &values);
        select.filters.push(Sql::fill("[0] IS NOT TRUE", &[&holds]));
        let message = self.message(&format!("the assertion {} fails", assertion.name), &key);
        self.guard(
            format!("The assertion {} must hold at every key.", assertion.name),
            select,
            message,
            assertion.is_fatal,
        )
    }

    pub fn emptiness_guard(mut self, assertion: &Assertion, operands: &[NodeId]) -> Guard {
        let mut select = Select::default();
        for position in &assertion.check.keys_from {
            let table = self.table(operands[*position], true);
            select.filters.push(Sql::atom(format!("NOT EXISTS (SELECT 1 FROM {})", self.dialect.table(&table.name))));
        }
        let message = self.dialect.string_sql(&format!("the assertion {} has no key to check", assertion.name));
        self.guard(format!("The assertion {} must have a key.", assertion.name), select, message, assertion.is_fatal)
    }

    pub fn assertion_coverage_guard(mut self, assertion: &Assertion, operands: &[NodeId], lookup: &KeyExpr) -> Guard {
        let Check { keys_from, dims, .. } = &*assertion.check;
        let (select, key) = self.union(operands, keys_from, dims, &mut vec![None; operands.len()]);
        self.uncovered(&assertion.name, select, &key, lookup)
    }

    /// The number of keys at which an assertion is checked.
    pub fn count_checked(mut self, check: &Check, operands: &[NodeId]) -> String {
        let (mut select, _) = self.union(operands, &check.keys_from, &check.dims, &mut vec![None; operands.len()]);
        select.columns = vec![("checked".to_owned(), Sql::atom("count(*)"))];
        self.text(&select.text())
    }
}

/// The look-ups that must not miss, each once and inner ones first.
pub fn lookups<'k>(keys: impl IntoIterator<Item = &'k KeyExpr>) -> Vec<&'k KeyExpr> {
    let mut lookups: Vec<&KeyExpr> = Vec::new();
    for key in keys {
        let start = lookups.len();
        key.walk(&mut |inner| {
            if matches!(inner, KeyExpr::Mapping { .. }) && !lookups.contains(&inner) {
                lookups.insert(start, inner);
            }
        });
    }
    lookups
}

/// The key expressions of a condition, but for those inside `defined`.
pub fn compared(condition: &Condition) -> Vec<&KeyExpr> {
    let mut keys = Vec::new();
    condition.walk(&mut |part| match part {
        Condition::Keys(left, _, right) => keys.extend([left, right]),
        Condition::KeyIn(key, _) => keys.push(key),
        _ => {}
    });
    keys
}
