//! Tuple-level operators. One operand of each gives the keys, and the others are looked up at them, so that a whole
//! tree of these operators is one select.

use exl_mappings::Binding;
use exl_model::condition::{Comparison, Condition, KeyExpr};
use exl_model::expr::{Applied, Node, NodeId, Op, Term, fold};
use exl_model::schema::{DimType, Dims};

use super::arithmetic::Value;
use super::lower::{Block, Key, Lowering, Stage, Table};
use super::tree::{JoinKind, Select, Sql};
use crate::keys::key_givers;

impl Lowering<'_> {
    /// The select that computes a node from its operands.
    pub fn compute(&mut self, id: NodeId) -> Block {
        let node = self.node(id);
        let mut known = vec![None; node.operands.len()];
        let leader = match &node.op {
            Op::Aggregate { function, groups } => return self.aggregate(node, function, groups),
            Op::Rank(groups) => return self.rank(node, groups),
            Op::Series(series) => return self.series(node, series),
            Op::Cube(name) => return self.scan(&Table::stored(name, &node.dims)),
            Op::Binary(_) => usize::from(self.node(node.operands[0]).dims.len() < node.dims.len()),
            Op::Spread(_) => 1,
            Op::Number(_) | Op::Outer { .. } | Op::Coalesce | Op::If { .. } => {
                // Without dimensions there is one possible key, which is tested like a key that is looked up.
                let leads = !node.dims.is_empty();
                let givers = if leads { self.key_givers(node) } else { Vec::new() };
                let (mut select, key) = self.union(&node.operands, &givers, &node.dims, &mut known);
                let value = self.apply(&mut select, node, &key, JoinKind::Inner, known, leads);
                return Block { select, key, value, stage: Stage::Open };
            }
            _ => 0,
        };
        let Block { mut select, key: mut inner, value, .. } = self.open(node.operands[leader]);
        known[leader] = Some(value);
        match &node.op {
            Op::Rename => inner.dims = node.dims.clone(),
            Op::Shift { dimension, steps } => inner = self.moved(&inner, dimension, *steps),
            Op::Extend(member) => {
                inner.dims = node.dims.clone();
                inner.members.push(self.typed_member(self.dialect.member(member), member.ty()));
            }
            Op::Slice(members) => {
                let fixed = members.iter().map(|(name, it)| inner.member(name).infix("=", &self.dialect.member(it)));
                select.filters.extend(fixed);
            }
            _ => {}
        }
        let key = inner.narrowed(&node.dims);
        let value = self.apply(&mut select, node, &key, JoinKind::Inner, known, true);
        Block { select, key, value, stage: Stage::Open }
    }

    /// A bare literal has too narrow a type for a column, and in a list of groups a number is a position.
    fn typed_member(&self, member: Sql, ty: DimType) -> Sql {
        Sql::fill(&format!("CAST({{0}} AS {})", self.dialect.column_type(ty)), &[&member])
    }

    /// A node's value at a key. With an inner join, the rows at which it has none may be left out.
    pub fn look_up(&mut self, select: &mut Select, id: NodeId, at: &Key, kind: JoinKind) -> Value {
        if self.existing(id).is_some() || self.is_whole(id) {
            let table = self.table(id, false);
            return self.join(select, &table, kind, at);
        }
        let node = self.node(id);
        self.apply(select, node, &at.narrowed(&node.dims), kind, vec![None; node.operands.len()], false)
    }

    fn moved(&self, key: &Key, dimension: &str, steps: i64) -> Key {
        let mut key = key.clone();
        let position = key.dims.position(dimension).expect("a checked shift has its dimension");
        key.members[position] = self.dialect.shifted(&key.members[position], key.dims[position].ty, steps);
        key
    }

    /// The positions of the operands that give the keys of an operator over a union of keys.
    fn key_givers(&self, node: &Node) -> Vec<usize> {
        match &node.op {
            Op::If { keys_from, .. } => keys_from.clone(),
            _ => (0..node.operands.len())
                .filter(|at| self.node(node.operands[*at]).dims.len() == node.dims.len())
                .collect(),
        }
    }

    /// A select with a row for each key that any of the `givers` has. It fills in those values that it comes to know.
    pub fn union(
        &mut self,
        operands: &[NodeId],
        givers: &[usize],
        dims: &Dims,
        known: &mut [Option<Value>],
    ) -> (Select, Key) {
        let distinct = key_givers(self.generator.composition.graph, givers.iter().map(|at| operands[*at]));
        let mut learn = |id: NodeId, value: &Value| {
            known
                .iter_mut()
                .zip(operands)
                .filter(|(_, it)| **it == id)
                .for_each(|(slot, _)| *slot = Some(value.clone()));
        };
        let mut select = Select::default();
        let mut key = Key { dims: dims.clone(), members: Vec::new() };
        if let [only] = distinct[..] {
            let block = self.open(only);
            let block = self.clean(block);
            learn(only, &block.value);
            return (block.select, block.key.narrowed(dims));
        }
        let tables: Vec<Table> = distinct.iter().map(|id| self.table(*id, true)).collect();
        if tables.is_empty() {
            return (select, key);
        }
        if self.dialect.has_full_join && !dims.is_empty() {
            let mut keys: Vec<Key> = Vec::new();
            for (table, id) in tables.iter().zip(distinct) {
                let (kind, at) = if keys.is_empty() { (JoinKind::Inner, None) } else { (JoinKind::Full, Some(&key)) };
                let (own, value) = self.add(&mut select, table, kind, at);
                learn(id, &value.or_null());
                keys.push(own.narrowed(dims));
                let member = |at: usize| match keys.as_slice() {
                    [only] => only.members[at].clone(),
                    _ => Sql::call("coalesce", keys.iter().map(|key| key.members[at].clone())),
                };
                key.members = (0..dims.len()).map(member).collect();
            }
            return (select, key);
        }
        let keys_of = |table: &Table| {
            let Block { mut select, key, .. } = self.scan(table);
            select.columns = self.dialect.columns(dims).into_iter().zip(key.narrowed(dims).members).collect();
            select.columns.extend(dims.is_empty().then(|| ("value".to_owned(), Sql::atom(1))));
            select.text().replace("\nFROM", " FROM")
        };
        let text = tables.iter().map(keys_of).collect::<Vec<_>>().join("\nUNION ");
        let name = self.define("all_keys", |_, _| text);
        let Block { select, key, .. } = self.scan(&Table::stored(&name, dims));
        (select, key)
    }

    /// The operator's value at a key. If it `leads`, the select's rows are known to be keys of the operator.
    fn apply(
        &mut self,
        select: &mut Select,
        node: &Node,
        key: &Key,
        kind: JoinKind,
        known: Vec<Option<Value>>,
        leads: bool,
    ) -> Value {
        let dialect = self.dialect;
        let mut values = Vec::with_capacity(known.len());
        let used = if node.op == Op::Strict { 1 } else { known.len() };
        for (position, value) in known.into_iter().enumerate().take(used) {
            values.push(value.unwrap_or_else(|| self.operand(select, node, position, key, kind)));
        }
        let has_key = |values: &[Value]| {
            let tests = self.key_givers(node).into_iter().map(|position| dialect.presence(&values[position]));
            tests.collect::<Option<Vec<Sql>>>().filter(|tests| !leads && !tests.is_empty()).map(Sql::any)
        };
        let (value, test) = match &node.op {
            Op::Number(number) => (Value::number(**number), None),
            Op::Unary(function) => (dialect.unary(*function, &values[0]), None),
            Op::Binary(function) => (dialect.binary(*function, &values[0], &values[1]), None),
            Op::Coalesce => (dialect.first_present(&values), None),
            Op::Outer { formula, default } => (self.outer(formula, **default, &values), has_key(&values)),
            Op::If { condition, .. } => {
                let test = self.condition(select, condition, key, &values);
                (dialect.chosen(&test, is_always_known(condition, &values), &values[0], &values[1]), has_key(&values))
            }
            Op::Filter(condition) => (values[0].clone(), Some(self.condition(select, condition, key, &values))),
            Op::Extend(member) if !leads => {
                (values[0].clone(), Some(key.members[key.members.len() - 1].infix("=", &dialect.member(member))))
            }
            Op::Spread(_) => (values[0].clone(), dialect.presence(&values[1])),
            _ => (values.swap_remove(0), None),
        };
        match test {
            Some(test) if kind != JoinKind::Inner => {
                return value.with(dialect.typed(&value).sql.when(&test)).or_null();
            }
            Some(test) => select.filters.push(test),
            None => {}
        }
        value
    }

    fn operand(&mut self, select: &mut Select, node: &Node, position: usize, key: &Key, kind: JoinKind) -> Value {
        let id = node.operands[position];
        let dims = self.node(id).dims.clone();
        let (at, kind) = match &node.op {
            Op::Outer { .. } | Op::Coalesce | Op::If { .. } => (key.clone(), JoinKind::Left),
            Op::Filter(_) if position > 0 => (key.clone(), JoinKind::Left),
            Op::Rename => (Key { dims, members: key.members.clone() }, kind),
            Op::Shift { dimension, steps } => (self.moved(key, dimension, -steps), kind),
            Op::Slice(fixed) => {
                let member = |name| match fixed.iter().find(|(fixed, _)| fixed == name) {
                    Some((_, member)) => self.dialect.member(member),
                    None => key.member(name).clone(),
                };
                let members = dims.iter().map(|dimension| member(&dimension.name)).collect();
                (Key { dims, members }, kind)
            }
            Op::Spread(paths) if position == 0 => {
                (Key { dims, members: paths.iter().map(|path| self.member(select, path, key, kind)).collect() }, kind)
            }
            _ => (key.clone(), kind),
        };
        self.look_up(select, id, &at, kind)
    }

    fn outer(&self, formula: &[Term], default: f64, operands: &[Value]) -> Value {
        let dialect = self.dialect;
        fold(formula, |applied| match applied {
            Applied::Operand(position) if dialect.presence(&operands[position]).is_none() => operands[position].clone(),
            Applied::Operand(position) => dialect.first_present(&[operands[position].clone(), Value::number(default)]),
            Applied::Unary(function, operand) => dialect.unary(function, &operand),
            Applied::Binary(function, left, right) => dialect.binary(function, &left, &right),
        })
    }

    pub fn condition(&self, select: &mut Select, condition: &Condition, key: &Key, values: &[Value]) -> Sql {
        let dialect = self.dialect;
        let mut member = |expr: &KeyExpr| self.member(select, expr, key, JoinKind::Left);
        match condition {
            Condition::Values(left, comparison, right) => {
                dialect.finite(&values[*left]).sql.infix(comparison.symbol(), &dialect.finite(&values[*right]).sql)
            }
            Condition::Keys(left, comparison, right) => {
                let orders_text =
                    left.ty() == DimType::Text && !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
                let left = if orders_text { Sql::fill(dialect.ordered_text, &[&member(left)]) } else { member(left) };
                left.infix(comparison.symbol(), &member(right))
            }
            Condition::KeyIn(tested, members) => {
                let members = Sql::joined(members.iter().map(|member| dialect.member(member)), ", ", Binding::Atom);
                Sql::fill("[0] IN ({1})", &[&member(tested), &members])
            }
            Condition::ValueDefined(operand) => dialect.finite(&values[*operand]).sql.is_not_null(),
            Condition::KeyDefined(tested) => member(tested).is_not_null(),
            Condition::Not(inner) => Sql::fill("NOT [0]", &[&self.condition(select, inner, key, values)]),
            Condition::All(parts) => Sql::all(parts.iter().map(|it| self.condition(select, it, key, values)).collect()),
            Condition::Any(parts) => Sql::any(parts.iter().map(|it| self.condition(select, it, key, values)).collect()),
        }
    }
}

fn is_always_known(condition: &Condition, values: &[Value]) -> bool {
    let mut is_known = exl_model::expr::mappings_in(condition.keys()).is_empty();
    condition.walk(&mut |part| {
        if let Condition::Values(left, _, right) = part {
            is_known &= [left, right].iter().all(|side| !values[**side].may_be_null && !values[**side].may_be_infinite);
        }
    });
    is_known
}
