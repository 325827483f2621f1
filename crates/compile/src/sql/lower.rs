//! The state of one query while it is built: its named subqueries, and the select that is still open.

use exl_mappings::{Binding, UniqueNames};
use exl_model::condition::KeyExpr;
use exl_model::expr::{NodeId, Op};
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dims};
use rustc_hash::FxHashMap;

use super::arithmetic::Value;
use super::dialect::Dialect;
use super::generator::Generator;
use super::tree::{self, Join, JoinKind, Select, Sql};
use crate::notes::stem;

/// An expression for each of a cube's dimensions.
#[derive(Clone, Debug)]
pub struct Key {
    pub dims: Dims,
    pub members: Vec<Sql>,
}

impl Key {
    pub fn member(&self, dimension: &str) -> &Sql {
        &self.members[self.dims.position(dimension).expect("a checked operand has the dimension")]
    }

    /// The members of some of its dimensions.
    pub fn narrowed(&self, dims: &Dims) -> Key {
        Key { dims: dims.clone(), members: dims.iter().map(|dimension| self.member(&dimension.name).clone()).collect() }
    }
}

/// A cube as an open select, to which operators add joins and filters. Its columns are written when it is closed.
#[derive(Clone, Debug)]
pub struct Block {
    pub select: Select,
    pub key: Key,
    pub value: Value,
    /// Its value is an aggregate or a window, so a join or a filter would change it.
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Open,
    Grouped,
    Final,
}

/// A table or a named subquery that holds a cube.
#[derive(Clone, Debug)]
pub struct Table {
    /// Not yet quoted.
    pub name: String,
    pub dims: Dims,
    /// Says in which ways its `value` may be absent.
    pub value: Value,
}

impl Table {
    pub fn stored(name: &str, dims: &Dims) -> Table {
        Table { name: name.into(), dims: dims.clone(), value: Value::present(Sql::atom("value")) }
    }
}

pub struct Lowering<'a> {
    pub generator: &'a Generator<'a>,
    pub dialect: &'static Dialect,
    /// The node being computed, whose own table does not exist yet.
    root: Option<NodeId>,
    names: UniqueNames,
    subqueries: Vec<(String, String)>,
    tables: FxHashMap<NodeId, Table>,
}

impl<'a> Lowering<'a> {
    /// `reads` are the relations that the query may name.
    pub fn new(generator: &'a Generator<'a>, root: Option<NodeId>, reads: &[impl AsRef<str>]) -> Lowering<'a> {
        let mut names = generator.mapping_tables.clone();
        for name in reads {
            names.reserve(name.as_ref());
        }
        let (subqueries, tables) = Default::default();
        Lowering { generator, dialect: generator.dialect, root, names, subqueries, tables }
    }

    pub fn node(&self, id: NodeId) -> &'a exl_model::expr::Node {
        &self.generator.composition.graph[id]
    }

    /// The table that already holds a node's value.
    pub fn existing(&self, id: NodeId) -> Option<Table> {
        match self.generator.composition.relation(id) {
            Some(relation) if Some(id) != self.root => Some(Table::stored(relation, &self.node(id).dims)),
            _ => self.tables.get(&id).cloned(),
        }
    }

    /// The node as a table. In a clean one every row's value is present.
    pub fn table(&mut self, id: NodeId, is_clean: bool) -> Table {
        self.existing(id).unwrap_or_else(|| {
            let block = self.compute(id);
            let block = if is_clean { self.clean(block) } else { block };
            let table = self.close(block, &stem(self.generator.composition, id));
            self.tables.insert(id, table.clone());
            table
        })
    }

    /// The node as a select that can take more joins and filters.
    pub fn open(&mut self, id: NodeId) -> Block {
        if self.existing(id).is_some() || self.is_whole(id) {
            let table = self.table(id, false);
            return self.scan(&table);
        }
        self.compute(id)
    }

    /// Whether the operator needs a select of its own.
    pub fn is_whole(&self, id: NodeId) -> bool {
        matches!(self.node(id).op, Op::Aggregate { .. } | Op::Rank(_) | Op::Series(_))
    }

    pub fn scan(&self, table: &Table) -> Block {
        let mut select = Select::default();
        let (key, value) = self.add(&mut select, table, JoinKind::Inner, None);
        Block { select, key, value, stage: Stage::Open }
    }

    /// The value of a table at a key. An inner join leaves out the rows at which it has none.
    pub fn join(&self, select: &mut Select, table: &Table, kind: JoinKind, at: &Key) -> Value {
        self.add(select, table, kind, Some(at)).1
    }

    /// Adds a table to a select, unless it is already there at the same key.
    pub fn add(&self, select: &mut Select, table: &Table, kind: JoinKind, at: Option<&Key>) -> (Key, Value) {
        let (name, columns) = (self.dialect.table(&table.name), self.dialect.columns(&table.dims));
        let wanted = at.map(|at| at.narrowed(&table.dims).members);
        let members = |alias: &str| columns.iter().map(|column| Sql::column(alias, column)).collect::<Vec<_>>();
        let conditions = |alias: &str| -> Vec<Sql> {
            members(alias).iter().zip(wanted.iter().flatten()).map(|(own, wanted)| own.infix("=", wanted)).collect()
        };
        let has_full_join = select.from.iter().any(|join| join.kind == JoinKind::Full);
        let same = select.from.iter().position(|join| {
            let is_same_key = join.on == conditions(&join.alias) || wanted == Some(members(&join.alias));
            join.table == name && at.is_some() && is_same_key
        });
        let position = same.unwrap_or_else(|| {
            if select.from.is_empty() && kind == JoinKind::Left {
                let (table, alias) = ("(SELECT 1 AS one)".into(), self.alias(select, "one"));
                select.from.push(Join { kind: JoinKind::Inner, table, alias, on: Vec::new() });
            }
            let alias = self.alias(select, &table.name);
            let mut on = conditions(&alias);
            if select.from.is_empty() {
                select.filters.append(&mut on);
            }
            select.from.push(Join { kind, table: name, alias, on });
            select.from.len() - 1
        });
        let join = &select.from[position];
        let value = table.value.with(Sql::column(&join.alias, "value"));
        let may_be_missing = join.kind != JoinKind::Inner || has_full_join && same.is_some();
        let key = Key { dims: table.dims.clone(), members: members(&join.alias) };
        if may_be_missing && kind == JoinKind::Inner {
            select.filters.push(value.sql.is_not_null());
        }
        (key, if may_be_missing && kind != JoinKind::Inner { value.or_null() } else { value })
    }

    fn alias(&self, select: &Select, table: &str) -> String {
        let candidates = std::iter::once(table.to_owned()).chain((2..).map(|number| format!("{table}_{number}")));
        let mut candidates = candidates.map(|name| self.dialect.table(&name));
        let bare = |name: &str| name.trim_matches(self.dialect.quote).to_lowercase();
        candidates.find(|alias| select.from.iter().all(|join| bare(&join.alias) != bare(alias))).unwrap_or_default()
    }

    /// A member computed from a key. It is null where a mapping does not cover its arguments.
    pub fn member(&self, select: &mut Select, expr: &KeyExpr, key: &Key, kind: JoinKind) -> Sql {
        let mut arguments: Vec<Sql> = expr.arguments().iter().map(|it| self.member(select, it, key, kind)).collect();
        let dialect = self.dialect;
        match expr {
            KeyExpr::Dimension(dimension) => key.member(&dimension.name).clone(),
            KeyExpr::Literal(member) => dialect.member(member),
            KeyExpr::RollUp(to, inner) => dialect.rolled_up(&arguments[0], frequency(inner.ty()), *to),
            KeyExpr::PeriodNumber(inner) => dialect.period_number(&arguments[0], frequency(inner.ty())),
            KeyExpr::Left(_, length) => {
                Sql::fill(dialect.left, &[&arguments[0], &Sql::atom((*length).min(i32::MAX as u32))])
            }
            KeyExpr::Length(_) => Sql::call("length", [arguments.remove(0)]),
            KeyExpr::Mapping { name, arguments: typed, .. } => {
                let table = self.generator.mapping(name, typed);
                self.join(select, &table, kind, &Key { dims: table.dims.clone(), members: arguments }).sql
            }
        }
    }

    /// Leaves out the rows whose value is absent.
    pub fn clean(&mut self, mut block: Block) -> Block {
        if self.dialect.presence(&block.value).is_none() {
            return block;
        }
        let is_total = block.stage == Stage::Grouped && block.key.members.is_empty();
        if block.stage == Stage::Final || is_total || !block.value.sql.is_short() {
            let table = self.close(block, "computed");
            block = self.scan(&table);
        }
        let filters = if block.stage == Stage::Open { &mut block.select.filters } else { &mut block.select.having };
        filters.extend(self.dialect.presence(&block.value));
        (block.value.may_be_null, block.value.may_be_infinite) = (false, false);
        block
    }

    /// The block's select with its columns: the key, the value and any others.
    pub fn finished(&self, block: Block) -> Select {
        let Block { mut select, key, value, stage } = block;
        let keys = self.dialect.columns(&key.dims).into_iter().zip(key.members);
        let others = std::mem::take(&mut select.columns);
        select.columns = keys.chain([("value".to_owned(), self.dialect.typed(&value).sql)]).chain(others).collect();
        select.groups = if stage == Stage::Grouped { key.dims.len() } else { 0 };
        select
    }

    pub fn close(&mut self, block: Block, stem: &str) -> Table {
        let (dims, value) = (block.key.dims.clone(), block.value.clone());
        let text = self.finished(block).text();
        Table { name: self.define(stem, |_, _| text), dims, value }
    }

    /// Closes a block with some more columns, and opens the result. Returns those columns there.
    pub fn with_columns<const N: usize>(
        &mut self,
        mut block: Block,
        stem: &str,
        columns: [(&str, Sql); N],
    ) -> (Block, [Sql; N]) {
        let mut names = super::names::Columns::new(self.dialect, &block.key.dims);
        let columns = columns.map(|(name, sql)| (names.fresh(name), sql));
        block.select.columns.extend(columns.iter().cloned());
        let table = self.close(block, stem);
        let alias = self.dialect.table(&table.name);
        (self.scan(&table), columns.map(|(name, _)| Sql::column(&alias, &name)))
    }

    /// Adds a named subquery, whose text may refer to its own name.
    pub fn define(&mut self, stem: &str, text: impl FnOnce(&Self, &str) -> String) -> String {
        let name = self.names.fresh(stem).to_string();
        let text = text(self, &name);
        self.subqueries.push((self.dialect.table(&name), text));
        name
    }

    pub fn text(&self, query: &str) -> String {
        tree::with(&self.subqueries, query, self.dialect.materializes_subqueries)
    }
}

pub fn frequency(ty: DimType) -> Frequency {
    ty.frequency().expect("a checked operator has a time dimension here")
}

/// Declares a window on a select, and returns its name.
pub fn window(select: &mut Select, name: &str, partition: &[Sql], order: Option<Sql>) -> String {
    let list = Sql::joined(partition.iter().cloned(), ", ", Binding::Atom);
    let partition = (!partition.is_empty()).then(|| Sql::fill("PARTITION BY {0}", &[&list]));
    let order = order.map(|order| Sql::fill("ORDER BY {0}", &[&order]));
    let clauses: Vec<Sql> = partition.into_iter().chain(order).collect();
    if clauses.is_empty() {
        return "()".into();
    }
    select.windows.push((name.into(), Sql::joined(clauses, " ", Binding::Atom)));
    name.into()
}
