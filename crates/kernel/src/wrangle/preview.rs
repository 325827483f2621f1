//! A table's first records, beside their sources.

use bumpalo::Bump;
use exl_data::{Progress, Result};
use exl_model::report::{self, Preview, PreviewColumn, abridged};

use super::Tables;
use super::pipeline::Sink;
use super::tables::Reading;
use super::value::{Field, Value};
use super::write::json_text;

/// A preview stops after this much input, however few records have passed.
const PREVIEW_BYTES: u64 = 64 << 20;
const SHOWN_CHARACTERS: usize = 2_000;

impl Tables {
    /// The first records, each after the source record that it came from.
    pub fn preview(&self, name: &str, limit: usize) -> Result<Preview> {
        let mut sink = FirstRecords { limit, ..FirstRecords::default() };
        let progress = Progress::default();
        let mut is_complete = true;
        let routes = if self.is_held_whole(name)? {
            self.whole(name, Reading::Everything, &progress)?.run(&self.functions, &mut sink)?;
            Vec::new()
        } else {
            self.routes(name)?
        };
        'routes: for route in routes {
            let (mut stream, pipeline) = route.open(Reading::Everything, &progress)?;
            while let Some(piece) = stream.next_piece()? {
                if sink.rows.len() == limit || (progress.bytes() > PREVIEW_BYTES && sink.sources > 0) {
                    is_complete = false;
                    break 'routes;
                }
                pipeline.run(pipeline.admit(piece), &mut Bump::new(), &mut sink)?;
            }
        }
        let FirstRecords { mut columns, mut rows, total, sources, .. } = sink;
        if rows.is_empty() {
            columns.extend(self.table(name)?.columns.iter().map(|name| column(name, "null")));
        }
        columns.push(column("source record", "source"));
        for row in &mut rows {
            row.resize(columns.len(), report::Cell::Null);
            row.rotate_left(1);
        }
        let read =
            format!("{}{}", if is_complete { "" } else { "the first " }, report::counted(sources, "source record"));
        let notes = vec![format!("{} from {read}", report::counted(total, "record"))];
        Ok(Preview { name: name.into(), columns, rows, total: is_complete.then_some(total), passed: None, notes })
    }
}

#[derive(Default)]
struct FirstRecords {
    limit: usize,
    columns: Vec<PreviewColumn>,
    /// The first cell of each is its source, or null until that is known.
    rows: Vec<Vec<report::Cell>>,
    total: u64,
    sources: u64,
}

fn column(name: &str, ty: &str) -> PreviewColumn {
    PreviewColumn { name: name.into(), ty: ty.into() }
}

fn shown(value: Value<'_>) -> (report::Cell, &'static str) {
    let text = |ty| {
        let text = value.cell().map_or_else(|| json_text(value), |cell| cell.to_string());
        (report::Cell::Text(abridged(&text, SHOWN_CHARACTERS)), ty)
    };
    match value {
        Value::Null => (report::Cell::Null, "null"),
        Value::Bool(truth) => (report::Cell::Bool(truth), "boolean"),
        Value::Int(number) => (report::Cell::Int(number), "int"),
        Value::Double(number) => (report::Cell::Number(number), "double"),
        Value::Huge(_) => text("double"),
        Value::Date(_) => text("date"),
        Value::Timestamp(_) => text("timestamp"),
        Value::Text(_) => text("string"),
        Value::Array(_) => text("array"),
        Value::Struct(_) => text("struct"),
    }
}

impl Sink for FirstRecords {
    fn target(&mut self, record: Value<'_>, _: &mut impl FnMut() -> u64) {
        self.total += 1;
        if self.rows.len() == self.limit {
            return;
        }
        let alone = [Field { key: "value", value: record }];
        let mut row = vec![report::Cell::Null];
        for field in if let Value::Struct(fields) = record { fields } else { &alone } {
            let (cell, ty) = shown(field.value);
            let position =
                self.columns.iter().position(|column| column.name == field.key).unwrap_or(self.columns.len());
            match self.columns.get_mut(position) {
                None => self.columns.push(column(field.key, ty)),
                Some(column) if column.ty == "null" || ty == "double" => column.ty = ty.into(),
                Some(_) => {}
            }
            row.resize(row.len().max(position + 2), report::Cell::Null);
            row[position + 1] = cell;
        }
        self.rows.push(row);
    }

    fn source(&mut self, record: Value<'_>) {
        self.sources += 1;
        let mut text = None;
        for row in self.rows.iter_mut().rev().take_while(|row| row[0] == report::Cell::Null) {
            row[0] =
                report::Cell::Text(text.get_or_insert_with(|| abridged(&json_text(record), SHOWN_CHARACTERS)).clone());
        }
    }
}
