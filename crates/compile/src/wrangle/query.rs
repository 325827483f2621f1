//! A table's statements as a chain of named queries, each of which adds columns or keeps some rows.

use exl_model::Name;
use exl_model::wrangle::{Kind, Op, Root, Stage, Step, Table, Type};
use rustc_hash::FxHashMap;

use super::Written;
use super::types::{Engine, is_null};
use super::writer::{RECORD, Term, Writer};
use crate::sql::comment;

/// Where a column of the target comes from.
enum Origin {
    Attribute(usize),
    Element,
    /// A field of the exploded element, or of the source record if there are no attributes.
    Field,
}

/// The type of the records whose fields become columns.
fn lifted(table: &Table) -> Type {
    match table.explode {
        Some(index) => table[table.attributes[index].value].ty.element().unwrap_or_default(),
        None => table.record.clone(),
    }
}

fn origins(table: &Table) -> Vec<(Name, Type, Origin)> {
    let lifted = lifted(table);
    let kept = table.target().filter(|(index, _)| table.explode != Some(*index));
    let attributes: FxHashMap<&Name, usize> = kept.map(|(index, attribute)| (&attribute.name, index)).collect();
    let origin = |name: &Name| match (attributes.get(name), lifted.fields()) {
        (Some(&index), _) => (name.clone(), table[table.attributes[index].value].ty.clone(), Origin::Attribute(index)),
        (None, Some(fields)) => (name.clone(), fields.get(name).cloned().unwrap_or_default(), Origin::Field),
        (None, None) => (name.clone(), lifted.clone(), Origin::Element),
    };
    table.columns.iter().map(origin).collect()
}

/// The stages in runs that can each be one query: a condition alone, or attributes that do not read each other.
fn batches(table: &Table) -> Vec<Vec<&Stage>> {
    let mut batches: Vec<Vec<&Stage>> = Vec::new();
    for stage in &table.stages {
        match (stage, batches.last_mut()) {
            (Stage::Define(index), Some(batch))
                if let Stage::Define(first) = *batch[0]
                    && !reads_from(table, *index, first) =>
            {
                batch.push(stage)
            }
            _ => batches.push(vec![stage]),
        }
    }
    batches
}

/// Whether an attribute selects the one at `first`, or a later one.
fn reads_from(table: &Table, attribute: usize, first: usize) -> bool {
    let mut nodes = vec![table.attributes[attribute].value];
    while let Some(node) = nodes.pop() {
        match &table[node].op {
            Op::Select(Root::Attribute(read), _) if *read >= first => return true,
            op => nodes.extend(op.operands()),
        }
    }
    false
}

/// The columns of a table's view.
pub fn columns(table: &Table) -> impl Iterator<Item = (Name, Type)> {
    origins(table).into_iter().map(|(name, ty, _)| (name, ty))
}

impl Writer<'_> {
    pub fn view(&mut self, tables: &[Table]) -> Written<String> {
        let (setup, records) = self.input(tables)?;
        let query = self.query(Some(records))?;
        // Spark's and PostgreSQL's views read temporary objects, so they are temporary too.
        let create = self.pick([
            "CREATE OR REPLACE VIEW",
            "CREATE OR REPLACE TEMPORARY VIEW",
            "CREATE OR REPLACE TEMPORARY VIEW",
        ]);
        let heading = comment(&format!("{}.wrangle", self.table.name));
        Ok(format!("{heading}{setup}{create} {} AS\n{query};\n", self.dialect.table(&self.table.name)))
    }

    /// `records` is a query with the one column `record`. Without it, the source is left to the reader.
    pub fn query(&mut self, records: Option<String>) -> Written<String> {
        let table = self.table;
        let mut steps: Vec<String> = vec![records.unwrap_or_else(|| format!("SELECT {RECORD} FROM source"))];
        let name = |position: usize| format!("_step{position}");
        for stages in batches(table) {
            let previous = name(steps.len());
            let mut columns = String::new();
            let mut filter = String::new();
            for stage in stages {
                match *stage {
                    Stage::Define(index) => {
                        columns += &format!(
                            ",\n    {} AS {}",
                            self.term(table.attributes[index].value)?.sql,
                            self.columns[index]
                        )
                    }
                    Stage::Where(condition) => {
                        filter = format!(" WHERE {}", self.term_as(condition, &Kind::Boolean.into())?.sql)
                    }
                }
            }
            let gap = if columns.is_empty() { " " } else { "\n  " };
            steps.push(format!("SELECT *{columns}{gap}FROM {previous}{filter}"));
        }
        let mut parent = Term::new(RECORD, lifted(table));
        if let Some(index) = table.explode {
            let array = Term::new(&self.columns[index], table[table.attributes[index].value].ty.clone());
            let (array, previous) = (self.narrowed(array, Type::array_variant).sql, name(steps.len()));
            let elements = self.pick(["unnest", "explode", "json_array_elements"]);
            steps.push(match is_null(&table[table.attributes[index].value].ty) {
                true => format!("SELECT *, {array} AS element FROM {previous} WHERE false"),
                false => format!("SELECT *, {elements}({array}) AS element FROM {previous}"),
            });
            parent.sql = "element".into();
        }
        let mut selected = Vec::new();
        for (name, ty, origin) in origins(table) {
            let value = match origin {
                Origin::Attribute(index) => self.columns[index].clone(),
                Origin::Field => self.selected(parent.clone(), &[Step::Key(name.clone())]).sql,
                Origin::Element if self.engine == Engine::Postgres => self.unpacked("CAST(element AS json)", &ty).sql,
                Origin::Element => parent.sql.clone(),
            };
            let alias = self.dialect.identifier(&name);
            selected.push(if value == alias { value } else { format!("{value} AS {alias}") });
        }
        let selected = if selected.is_empty() { RECORD.into() } else { selected.join(", ") };
        // Without a fence, PostgreSQL computes an attribute again at each of its uses.
        let fence = if self.engine == Engine::Postgres { " OFFSET 0" } else { "" };
        let named: Vec<String> =
            steps.iter().zip(1..).map(|(step, at)| format!("  {} AS ({step}{fence})", name(at))).collect();
        Ok(format!("WITH\n{}\nSELECT {selected} FROM {}", named.join(",\n"), name(steps.len())))
    }
}
