//! Queries. Each is sorted, so that its rows come in the order in which the kernel gives them.

use exl_model::atlas::{Aggregate, AggregateCall, Body, Expr, Query, Relation, Select, SetOperator, Statistic, Type};

use super::expressions::collated;
use super::{Writer, Written, joined, type_name};

/// The column that numbers rows.
pub const POSITION: &str = "exl_row";

/// A query's results, what follows them, and the keys that give its own order.
struct Parts {
    items: Vec<(String, Type)>,
    clauses: String,
    positions: Vec<String>,
}

fn columns(query: &Query) -> Vec<String> {
    query.slots().map(|slot| format!("c{slot}")).collect()
}

/// The first of each set of equal rows.
fn distinct(rows: &str, columns: &str) -> String {
    let numbered = format!("SELECT *, row_number() OVER () FROM ({rows}) AS q");
    format!(
        "SELECT {columns} FROM ({numbered}) AS q({columns}, {POSITION}) GROUP BY {columns} ORDER BY min({POSITION})"
    )
}

impl Writer<'_> {
    pub(super) fn query(&mut self, query: &Query) -> Written {
        let Parts { items, clauses, positions } = match &query.body {
            Body::Select(select) => self.select(select)?,
            Body::Values(rows) => {
                let rows =
                    rows.iter().map(|row| Ok(format!("({})", self.values(row)?))).collect::<Written<Vec<_>>>()?;
                self.whole(query, &format!("VALUES {}", joined(rows)))
            }
            Body::Compound(arms) => {
                let mut rows = String::new();
                for (operator, arm) in arms {
                    let casts = columns(arm)
                        .into_iter()
                        .zip(&query.columns)
                        .map(|(name, column)| format!("{name}::{}", type_name(column.ty)));
                    let arm =
                        format!("SELECT {} FROM ({}) AS q({})", joined(casts), self.query(arm)?, joined(columns(arm)));
                    rows = match operator {
                        _ if rows.is_empty() => arm,
                        SetOperator::UnionAll => format!("({rows}) UNION ALL ({arm})"),
                        SetOperator::Union => distinct(&format!("({rows}) UNION ALL ({arm})"), &joined(columns(query))),
                        SetOperator::Intersect | SetOperator::Except => return Err("uses INTERSECT or EXCEPT"),
                    };
                }
                self.whole(query, &rows)
            }
        };
        let keys = query.order.iter().filter(|key| items[key.column].1 != Type::Null).map(|key| {
            let (item, ty) = &items[key.column];
            let (direction, nulls) =
                (if key.is_descending { " DESC" } else { "" }, if key.has_nulls_first { "FIRST" } else { "LAST" });
            format!("{}{direction} NULLS {nulls}", collated(item, *ty))
        });
        let order = joined(keys.chain(positions));
        let results =
            joined(items[..query.columns.len()].iter().map(|(item, ty)| format!("{item}::{}", type_name(*ty))));
        let mut text = format!("SELECT {results}{clauses}{}{order}", if order.is_empty() { "" } else { " ORDER BY " });
        if query.is_distinct {
            text = distinct(&text, &joined(columns(query)));
        }
        for (keyword, count) in [("LIMIT", &query.limit), ("OFFSET", &query.offset)] {
            if let Some(count) = count {
                text += &format!(" {keyword} {}", self.value(count)?);
            }
        }
        Ok(text)
    }

    fn whole(&mut self, query: &Query, rows: &str) -> Parts {
        let (from, position) = self.named(query, rows);
        let items = query.slots().zip(&query.columns).map(|(slot, column)| (self.slots[&slot].clone(), column.ty));
        Parts { items: items.collect(), clauses: format!(" FROM {from}"), positions: vec![position] }
    }

    /// A query for `FROM`, and the position of its row.
    pub(super) fn numbered(&mut self, query: &Query) -> Written<(String, String)> {
        let rows = self.query(query)?;
        Ok(self.named(query, &rows))
    }

    fn named(&mut self, query: &Query, rows: &str) -> (String, String) {
        let (alias, columns) = (format!("r{}", query.first), columns(query));
        self.slots.extend(query.slots().zip(columns.iter().map(|column| format!("{alias}.{column}"))));
        let from =
            format!("(SELECT *, row_number() OVER () FROM ({rows}) AS q) AS {alias}({}, {POSITION})", joined(columns));
        (from, format!("{alias}.{POSITION}"))
    }

    fn select(&mut self, select: &Select) -> Written<Parts> {
        if select.window.is_some() {
            return Err("uses a window");
        }
        let (mut clauses, mut positions, mut filters) = (String::new(), vec![], select.guard.clone());
        for join in &select.from {
            let (relation, position) = match &join.relation {
                Relation::Table { table, .. } => self.unnested(*table, &join.scan),
                Relation::Query(query) => self.numbered(query)?,
                Relation::Function { .. } => return Err("calls a function"),
            };
            if positions.is_empty() {
                clauses += &format!(" FROM {relation}");
                filters.extend(join.scan.filters.iter().cloned());
            } else {
                let kind = if join.is_outer { "LEFT JOIN" } else { "JOIN" };
                clauses += &format!(" {kind} {relation} ON {}", self.all(&join.scan.filters)?);
            }
            filters.extend(join.after.iter().cloned());
            positions.push(position);
        }
        if !filters.is_empty() {
            clauses += &format!(" WHERE {}", self.all(&filters)?);
        }
        if let Some(grouping) = &select.grouping {
            let mut keys = vec![];
            for (key, slot) in grouping.keys.iter().filter(|(key, _)| key.ty != Type::Null) {
                keys.push(self.value(key)?);
                self.slots.insert(*slot, keys[keys.len() - 1].clone());
            }
            for call in &grouping.calls {
                let total = self.statistic(call)?;
                self.slots.insert(call.first, total);
            }
            let is_ordered = !keys.is_empty() && !positions.is_empty();
            positions = Vec::from_iter(is_ordered.then(|| format!("min(ARRAY[{}])", positions.join(", "))));
            clauses += &format!(" GROUP BY ({}) HAVING {}", joined(keys), self.all(grouping.having.as_slice())?);
        }
        let item = |item: &Expr| Ok((self.value(item)?, item.ty));
        Ok(Parts { items: select.items.iter().map(item).collect::<Written<_>>()?, clauses, positions })
    }

    fn statistic(&mut self, call: &AggregateCall) -> Written {
        let Aggregate::Builtin(statistic) = call.aggregate else { return Err("calls an aggregate") };
        let ty = call.arguments[0].ty;
        let value = format!("{}::{}", self.value(&call.arguments[0])?, type_name(ty));
        let argument = format!("{}{}", if call.is_distinct { "DISTINCT " } else { "" }, collated(&value, ty));
        Ok(match statistic {
            Statistic::Count => format!("count({argument})"),
            Statistic::Min => format!("min({argument})"),
            Statistic::Max => format!("max({argument})"),
            Statistic::Sum => format!("sum({argument})::{}", type_name(ty)),
            Statistic::Avg => format!("avg({argument})::float8"),
            Statistic::Variance => format!("var_samp({argument})::float8"),
            Statistic::Stddev => format!("stddev_samp({argument})::float8"),
            Statistic::Median if call.is_distinct => return Err("uses median with DISTINCT"),
            Statistic::Median => format!("(percentile_cont(0.5) WITHIN GROUP (ORDER BY {argument}))"),
        })
    }
}
