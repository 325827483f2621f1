//! Statements as PL/pgSQL over arrays.

use exl_model::atlas::{Action, Change, Insert, Scan, Statement, TableId};

use super::queries::POSITION;
use super::{Array, Writer, Written, column_name, joined};

impl<'r> Writer<'r> {
    pub(super) fn block(&mut self, statements: &[Statement], depth: usize) -> Written {
        let mut text = String::new();
        for statement in statements {
            for line in self.statement(statement)? {
                text += &format!("{}{line}\n", "  ".repeat(depth));
            }
        }
        Ok(text)
    }

    pub(super) fn array(&self, table: Option<TableId>) -> &Array<'r> {
        match table {
            Some(TableId::Local(index)) => &self.arrays[index],
            _ => &self.arrays[self.arrays.len() - 1],
        }
    }

    fn statement(&mut self, statement: &Statement) -> Written<Vec<String>> {
        match &statement.action {
            Action::Select(query) => Ok(vec![format!("sqlcode := (NOT EXISTS ({}))::integer;", self.query(query)?)]),
            Action::Insert(insert) => self.insert(insert),
            Action::Change(change) if change.assignments.is_empty() || change.is_deferred => self.rewrite(change),
            Action::Change(change) => self.update_in_place(change),
        }
    }

    fn insert(&mut self, insert: &Insert) -> Written<Vec<String>> {
        let (from, position) = self.numbered(&insert.query)?;
        let values = self.values(&insert.values)?;
        let Array { variable, row_type, .. } = self.array(insert.table);
        let added = format!("ARRAY(SELECT ROW({values})::{row_type} FROM {from} ORDER BY {position})");
        let assignment = format!("{variable} := {variable} || {added};");
        Ok(if insert.is_filling { vec![assignment] } else { resized(variable, assignment) })
    }

    /// The row that the scan is at, with these columns set.
    fn changed_row(&mut self, change: &Change, is_set: bool) -> Written {
        let cell = |(column, slot)| match change.assignments.iter().find(|(own, _)| *own == column && is_set) {
            Some((_, value)) => self.value(value),
            None => Ok(self.slots[&slot].clone()),
        };
        let cells = change.scan.slots().enumerate().map(cell).collect::<Written<Vec<_>>>()?;
        Ok(format!("ROW({})::{}", joined(cells), self.array(Some(change.table)).row_type))
    }

    fn update_in_place(&mut self, change: &Change) -> Written<Vec<String>> {
        let Array { variable, columns, .. } = self.array(Some(change.table));
        let variable = variable.clone();
        let cells: Vec<String> =
            columns.iter().map(|column| format!("({variable}[i]).{}", column_name(column))).collect();
        self.slots.extend(change.scan.slots().zip(cells));
        Ok(vec![
            "touched := false;".into(),
            format!("FOR i IN 1..cardinality({variable}) LOOP"),
            format!("  CONTINUE WHEN ({}) IS NOT TRUE;", self.all(&change.scan.filters)?),
            format!("  {variable}[i] := {};", self.changed_row(change, true)?),
            "  touched := true;".into(),
            "END LOOP;".into(),
            "sqlcode := (NOT touched)::integer;".into(),
        ])
    }

    fn rewrite(&mut self, change: &Change) -> Written<Vec<String>> {
        let (from, position) = self.unnested(change.table, &change.scan);
        let variable = self.array(Some(change.table)).variable.clone();
        let (filter, old) = (self.all(&change.scan.filters)?, self.changed_row(change, false)?);
        if change.assignments.is_empty() {
            let kept = format!("ARRAY(SELECT {old} FROM {from} WHERE ({filter}) IS NOT TRUE ORDER BY {position})");
            return Ok(resized(&variable, format!("{variable} := {kept};")));
        }
        let new = self.changed_row(change, true)?;
        Ok(vec![
            format!("touched := EXISTS (SELECT FROM {from} WHERE {filter});"),
            format!(
                "{variable} := ARRAY(SELECT CASE WHEN {filter} THEN {new} ELSE {old} END FROM {from} ORDER BY {position});"
            ),
            "sqlcode := (NOT touched)::integer;".into(),
        ])
    }

    /// A table for `FROM`, and the position of its row.
    pub(super) fn unnested(&mut self, table: TableId, scan: &Scan) -> (String, String) {
        let Array { variable, columns, .. } = self.array(Some(table));
        let (alias, columns) = (format!("r{}", scan.first), columns.iter().map(column_name).collect::<Vec<_>>());
        let from = format!("unnest({variable}) WITH ORDINALITY AS {alias}({}, {POSITION})", columns.join(", "));
        self.slots.extend(scan.slots().zip(columns.iter().map(|column| format!("{alias}.{column}"))));
        (from, format!("{alias}.{POSITION}"))
    }
}

/// A statement that succeeds if it changes the size of an array.
fn resized(variable: &str, assignment: String) -> Vec<String> {
    vec![
        format!("size := cardinality({variable});"),
        assignment,
        format!("sqlcode := (cardinality({variable}) = size)::integer;"),
    ]
}
