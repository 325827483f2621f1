//! Lowering queries.

use exl_model::atlas::{JOINED_TABLES, SetOperator};
use exl_model::date_pattern::MICROS_PER_SECOND;
use exl_model::diagnostic::{Code, Diagnostic};
use exl_model::names;
use tree_sitter::Node;

use super::ast::*;
use super::lower::Lowering;
use crate::errors::error;
use crate::tree::{Lowered, child, field, parts};

/// Each with its length in microseconds. The plural is taken too.
const UNITS: [(&str, i64); 6] = [
    ("MILLISECOND", MICROS_PER_SECOND / 1000),
    ("SECOND", MICROS_PER_SECOND),
    ("MINUTE", 60 * MICROS_PER_SECOND),
    ("HOUR", 3600 * MICROS_PER_SECOND),
    ("DAY", 86_400 * MICROS_PER_SECOND),
    ("WEEK", 7 * 86_400 * MICROS_PER_SECOND),
];

impl Lowering<'_> {
    /// A query, with or without brackets around it.
    pub fn query(&mut self, node: Node) -> Lowered<Query> {
        let node = if node.kind() == "subquery" { parts(node)[0] } else { node };
        self.nested(node, |this| {
            let first = this.arm(parts(node)[0])?;
            let mut query =
                Query { first, others: vec![], order: vec![], limit: None, offset: None, span: this.source.span(node) };
            for part in parts(node) {
                match part.kind() {
                    "arm" => query.others.push((this.set_operator(part)?, this.arm(parts(part)[0])?)),
                    "order_by" => {
                        query.order = parts(part).into_iter().map(|key| this.ordering(key)).collect::<Lowered<_>>()?
                    }
                    "limit" => {
                        let mut counts = this.exprs(part)?.into_iter().map(Box::new);
                        (query.limit, query.offset) = (counts.next(), counts.next());
                    }
                    _ => {}
                }
            }
            Ok(query)
        })
    }

    fn set_operator(&self, arm: Node) -> Lowered<SetOperator> {
        match (child(arm, "union"), child(arm, "all")) {
            (Some(_), Some(_)) => Ok(SetOperator::UnionAll),
            (Some(_), None) => Ok(SetOperator::Union),
            (None, Some(all)) => self.refuse(all, "only UNION can have ALL"),
            (None, None) if child(arm, "except").is_some() => Ok(SetOperator::Except),
            (None, None) => Ok(SetOperator::Intersect),
        }
    }

    fn ordering(&mut self, node: Node) -> Lowered<Ordering> {
        let (is_descending, has_nulls_first) = (child(node, "desc").is_some(), child(node, "first").is_some());
        Ok(Ordering { expr: self.expr(parts(node)[0])?, is_descending, has_nulls_first })
    }

    fn arm(&mut self, node: Node) -> Lowered<Arm> {
        Ok(match node.kind() {
            "select" => Arm::Select(Box::new(self.select(node)?)),
            "values" => Arm::Values(
                parts(node)
                    .into_iter()
                    .map(|row| Ok((self.exprs(row)?, self.source.span(row))))
                    .collect::<Lowered<_>>()?,
            ),
            _ => Arm::Query(Box::new(self.query(node)?)),
        })
    }

    /// The expression of a clause such as `WHERE`, if the node has it.
    pub fn clause(&mut self, node: Node, kind: &str) -> Lowered<Option<Expr>> {
        child(node, kind).map(|clause| self.expr(parts(clause)[0])).transpose()
    }

    fn select(&mut self, node: Node) -> Lowered<Select> {
        let mut select = Select {
            is_distinct: child(node, "distinct").is_some(),
            span: self.source.span(node),
            ..Select::default()
        };
        for part in parts(node) {
            match part.kind() {
                "item" => select.items.push(self.item(part)?),
                "from" if parts(part).len() > JOINED_TABLES => {
                    let message = format!("a query joins at most {JOINED_TABLES} tables");
                    return Err(Diagnostic::new(Code::Limit, self.source.span(part), message).into());
                }
                "from" => select.from = parts(part).into_iter().map(|join| self.join(join)).collect::<Lowered<_>>()?,
                "where" => select.filter = self.exprs(part)?.pop(),
                "group_by" => select.group_by = self.exprs(part)?,
                _ => select.having = self.exprs(part)?.pop(),
            }
        }
        Ok(select)
    }

    fn item(&mut self, node: Node) -> Lowered<SelectItem> {
        let first = parts(node)[0];
        Ok(match first.kind() {
            "star" => SelectItem::Star { table: self.labels(first).pop(), span: self.source.span(first) },
            _ => SelectItem::Expr { expr: self.expr(first)?, alias: self.alias(node) },
        })
    }

    fn join(&mut self, node: Node) -> Lowered<Join> {
        if node.kind() == "relation" {
            return self.relation(node);
        }
        let kind = node.child_by_field_name("kind");
        let is_outer = kind.is_some_and(|kind| kind.kind() == "left");
        match kind {
            Some(kind) if kind.kind() == "natural" => return self.refuse(kind, "name the columns, with USING or ON"),
            Some(kind) if matches!(kind.kind(), "right" | "full") => {
                return self.refuse(kind, "rows come in the left table's order, so the only outer join is LEFT JOIN");
            }
            _ if !is_outer && let Some(outer) = child(node, "outer") => {
                return self.refuse(outer, "an outer join is written LEFT JOIN");
            }
            _ => {}
        }
        let using = child(node, "using").map(|using| self.labels(parts(using)[0])).unwrap_or_default();
        Ok(Join { is_outer, on: self.clause(node, "on")?, using, ..self.relation(parts(node)[0])? })
    }

    fn relation(&mut self, node: Node) -> Lowered<Join> {
        let rows = field(node, "rows");
        let relation = match rows.kind() {
            "subquery" => Relation::Query(self.query(rows)?),
            "table_call" => Relation::Function(self.call(parts(rows)[0])?),
            _ => Relation::Table(self.label(rows)),
        };
        Ok(Join {
            relation,
            alias: self.alias(node),
            columns: child(node, "names").map(|names| self.labels(names)).unwrap_or_default(),
            window: child(node, "window").map(|window| self.window(window)).transpose()?,
            is_outer: false,
            on: None,
            using: vec![],
            span: self.source.span(rows),
        })
    }

    fn window(&mut self, node: Node) -> Lowered<Window> {
        let partition = child(node, "partition_by").map(|keys| self.exprs(keys)).transpose()?.unwrap_or_default();
        let number = field(node, "size");
        let size = match (node.child_by_field_name("unit"), self.source.text(number).parse()) {
            (None, Ok(rows @ 1..)) => WindowSize::Rows(rows),
            (None, _) => return self.refuse(number, "a window holds a whole number of rows, from 1"),
            (Some(unit), _) => {
                let count: f64 = self.source.text(number).parse().unwrap_or_default();
                WindowSize::Micros((count * self.unit(unit)? as f64).round() as i64)
            }
        };
        Ok(Window { partition, size, filter: self.clause(node, "where")?, span: self.source.span(node) })
    }

    fn unit(&self, node: Node) -> Lowered<i64> {
        let word = self.source.text(node).to_uppercase();
        let singular = word.strip_suffix('S').unwrap_or(&word);
        UNITS.iter().find(|(name, _)| *name == singular).map(|(_, micros)| *micros).ok_or_else(|| {
            let units = names::listed(UNITS.map(|(name, _)| format!("{name}S")), "and");
            let error = error(self.source.span(node), format!("`{}` is not a unit of time", self.source.text(node)));
            error.with_help(format!("the units are {units}")).into()
        })
    }
}
