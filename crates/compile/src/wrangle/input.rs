//! How each engine reads a table's source.

use std::fmt::Write;
use std::sync::Arc;

use exl_model::source::ReadOptions;
use exl_model::wrangle::{Fields, FileSource, Kind, Op, Root, SourceFormat, Step, Table, TableSource, Type};

use super::Written;
use super::query::columns;
use super::types::Engine;
use super::writer::{RECORD, Term, Writer};

/// DuckDB would take a folder called `year=2020` for a column, in place of any that the file has.
const NO_HIVE: &str = "hive_partitioning = false";

/// It would also guess that `'` quotes a cell, or that `#` starts a comment.
const CSV: &str = r#"header = true, all_varchar = true, quote = '"', escape = '"', comment = ''"#;

impl Writer<'_> {
    /// The statements that must run first, and a query with the one column `record`.
    pub fn input(&mut self, tables: &[Table]) -> Written<(String, String)> {
        let (source, format) = match &self.table.source {
            _ if self.table.record.kind == Kind::Unknown => {
                return Err("a source with no records to take types from".into());
            }
            TableSource::Unnamed => return Err("no `from`".into()),
            TableSource::Files(source, format) => (source, *format),
            TableSource::Tables(names) => {
                let upstream = names.iter().filter_map(|name| tables.iter().find(|table| table.name == *name));
                let parts: Vec<String> = upstream.map(|table| self.records_of(table)).collect();
                return Ok((String::new(), parts.join(" UNION ALL ")));
            }
        };
        let plain = ReadOptions { format: source.options.format.clone(), ..ReadOptions::default() };
        if source.options != plain {
            return Err("the options of `with`".into());
        }
        let files: Vec<String> = self.table.inputs.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        let record = self.used_fields();
        match (self.engine, format) {
            (_, SourceFormat::Spreadsheet) => Err("a workbook".into()),
            (Engine::Postgres, SourceFormat::Delimited | SourceFormat::Parquet) => {
                Err("a source that is not JSON".into())
            }
            (Engine::Spark, SourceFormat::Delimited) => Err("a CSV source".into()),
            (Engine::Postgres, _) => self.postgres_json(source, format, &files),
            (_, SourceFormat::Delimited | SourceFormat::Parquet) => Ok(self.tabular(format, &files, &record)),
            (Engine::DuckDb, _) => Ok((String::new(), self.duckdb_json(source, format, &files, &record))),
            (Engine::Spark, _) => Ok(self.spark_json(source, format, &files, &record)),
        }
    }

    fn records_of(&mut self, upstream: &Table) -> String {
        let record = self.table.record.clone();
        let own: Vec<_> = columns(upstream).collect();
        let mut fields = Vec::new();
        for field in record.fields().into_iter().flat_map(|fields| &fields.named) {
            let ty = own.iter().find(|(name, _)| *name == field.name).map_or(Kind::Null.into(), |(_, ty)| ty.clone());
            fields.push((
                field.name.clone(),
                self.coerced(Term::new(self.dialect.identifier(&field.name), ty), &field.ty),
            ));
        }
        format!(
            "SELECT {} AS {RECORD} FROM {}",
            self.structure(fields, &record).sql,
            self.dialect.table(&upstream.name)
        )
    }

    /// The record's type without the fields that no selector starts at.
    fn used_fields(&self) -> Type {
        let table = self.table;
        let firsts = table.nodes.iter().filter_map(|node| match &node.op {
            Op::Select(Root::Record, steps) => Some(steps.first()),
            _ => None,
        });
        let firsts: Option<Vec<&Step>> = firsts.collect();
        match (table.record.fields(), firsts) {
            (Some(fields), Some(firsts))
                if !firsts.is_empty() && table.target().next().is_some() && !self.is_map(fields) =>
            {
                let named = fields
                    .named
                    .iter()
                    .filter(|field| firsts.contains(&&Step::Key(field.name.clone())))
                    .cloned()
                    .collect();
                let used = Fields { named, ..Fields::default() };
                if self.is_map(&used) { table.record.clone() } else { Kind::Struct(Arc::new(used)).into() }
            }
            _ => table.record.clone(),
        }
    }

    /// A list of paths, each of which an engine would otherwise read as a glob.
    fn paths(&self, files: &[String]) -> Vec<String> {
        let escaped = |character: char| match self.engine {
            Engine::DuckDb if "*?[".contains(character) => format!("[{character}]"),
            Engine::Spark if "*?[]{}\\".contains(character) => format!("\\{character}"),
            _ => character.to_string(),
        };
        files.iter().map(|file| self.dialect.string(&file.chars().map(escaped).collect::<String>())).collect()
    }

    /// The query for the elements of the array at a path in a document.
    fn elements(&mut self, source: &FileSource, document: Term, from: &str) -> String {
        let array = self.selected(document, &source.at).sql;
        format!("SELECT {}({array}) AS {RECORD} FROM {from}", self.pick(["unnest", "explode", "json_array_elements"]))
    }

    fn duckdb_json(&mut self, source: &FileSource, format: SourceFormat, files: &[String], record: &Type) -> String {
        let (column, ty) =
            if source.at.is_empty() { (RECORD, record.clone()) } else { ("document", document_type(source, record)) };
        let largest = if source.at.is_empty() && format != SourceFormat::JsonDocument {
            ""
        } else {
            ", maximum_object_size = 1073741824"
        };
        let (paths, name) = (self.paths(files).join(", "), self.dialect.string(&self.type_name(&ty)));
        // Left to itself, DuckDB would take the features of a GeoJSON file as its rows.
        let layout = if format == SourceFormat::JsonArray { "array" } else { "unstructured" };
        let from = format!(
            "read_json([{paths}], format = '{layout}', records = false, columns = {{{column}: {name}}}{largest}, \
             {NO_HIVE})"
        );
        if source.at.is_empty() {
            format!("SELECT {RECORD} FROM {from}")
        } else {
            self.elements(source, Term::new(column, ty), &from)
        }
    }

    /// One temporary view for each file, and the query that reads them all.
    fn spark_views(&self, files: &[String], reader: &str, options: &str) -> (String, String) {
        let mut setup = String::new();
        let mut parts = Vec::new();
        for (path, number) in self.paths(files).iter().zip(1..) {
            let view = self.dialect.table(&format!("_{}_file{number}", self.table.name));
            let _ = writeln!(
                setup,
                "CREATE OR REPLACE TEMPORARY VIEW {view} USING {reader} OPTIONS (path {path}{options});"
            );
            parts.push(format!("SELECT * FROM {view}"));
        }
        (setup, format!("({})", parts.join(" UNION ALL ")))
    }

    fn spark_json(
        &mut self,
        source: &FileSource,
        format: SourceFormat,
        files: &[String],
        record: &Type,
    ) -> (String, String) {
        let is_lines = format == SourceFormat::JsonLines;
        let (setup, from) = self.spark_views(files, "text", if is_lines { "" } else { ", wholetext 'true'" });
        let from = format!("{from} WHERE trim(value) <> ''");
        let is_record = source.at.is_empty() && format != SourceFormat::JsonArray;
        let ty = if is_record { record.clone() } else { document_type(source, record) };
        let schema = self.text(&self.type_name(&ty));
        let parsed = self.fill("from_json(value, {0}, map('mode', 'FAILFAST'))", &[&schema], ty);
        match is_record {
            true => (setup, format!("SELECT {} AS {RECORD} FROM {from}", parsed.sql)),
            false => (setup, self.elements(source, parsed, &from)),
        }
    }

    fn postgres_json(
        &mut self,
        source: &FileSource,
        format: SourceFormat,
        files: &[String],
    ) -> Written<(String, String)> {
        let lines = self.dialect.table(&format!("_{}_lines", self.table.name));
        let mut setup = format!("CREATE TEMPORARY TABLE {lines} (file integer, place bigserial, line text);\n");
        for (file, number) in files.iter().zip(1..) {
            if file.contains(char::is_control) || file.ends_with(".gz") || file.ends_with(".zst") {
                return Err("a compressed file, or a path with a control character".into());
            }
            // JSON has no such characters, so each line is one cell.
            let options = "(FORMAT csv, QUOTE e'\\x01', DELIMITER e'\\x02', ENCODING 'UTF8')";
            let _ = writeln!(setup, "ALTER TABLE {lines} ALTER file SET DEFAULT {number};");
            let _ = writeln!(setup, "\\copy {lines} (line) FROM '{}' {options}", file.replace('\'', "''"));
        }
        let is_lines = format == SourceFormat::JsonLines;
        let documents = match is_lines {
            true => format!(
                "(SELECT CAST(line AS json) AS document FROM {lines} WHERE line ~ '\\S' ORDER BY place) AS documents"
            ),
            false => format!(
                "(SELECT CAST(string_agg(line, ' ' ORDER BY place) AS json) AS document FROM {lines} \
                 GROUP BY file ORDER BY file) AS documents"
            ),
        };
        let records = match source.at.is_empty() && format != SourceFormat::JsonArray {
            true => format!("SELECT document AS {RECORD} FROM {documents}"),
            false => {
                self.elements(source, Term::new("document", document_type(source, &self.table.record)), &documents)
            }
        };
        Ok((setup, records))
    }

    fn tabular(&mut self, format: SourceFormat, files: &[String], record: &Type) -> (String, String) {
        let paths = self.paths(files).join(", ");
        let (setup, from) = match (self.engine, format) {
            (Engine::Spark, _) => self.spark_views(files, "parquet", ""),
            (_, SourceFormat::Parquet) => {
                (String::new(), format!("read_parquet([{paths}], union_by_name = true, {NO_HIVE})"))
            }
            _ => (String::new(), format!("read_csv([{paths}], {CSV}, union_by_name = true, {NO_HIVE})")),
        };
        let mut fields = Vec::new();
        for field in record.fields().into_iter().flat_map(|fields| &fields.named) {
            let cell = Term::new(self.dialect.identifier(&field.name), field.ty.clone());
            let template = match (format, &field.ty.kind) {
                (SourceFormat::Delimited, Kind::String) => "NULLIF(trim({0}), '')",
                // Every cell has been checked, so one that does not fit marks a missing value.
                (SourceFormat::Delimited, _) => "TRY_CAST(NULLIF(replace(lower(trim({0})), ',', '.'), 'nan') AS {T})",
                _ => "CAST({0} AS {T})",
            };
            fields.push((field.name.clone(), self.fill(template, &[&cell], field.ty.clone())));
        }
        (setup, format!("SELECT {} AS {RECORD} FROM {from}", self.structure(fields, record).sql))
    }
}

/// The type of a document, as far as the way to its records.
fn document_type(source: &FileSource, record: &Type) -> Type {
    source.at.iter().rfold(Type::array(record.clone()), |inner, step| match step {
        Step::Key(key) => Type::record([(key.clone(), inner)]),
        Step::Index(_) => Type::array(inner),
    })
}
