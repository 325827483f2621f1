//! Wrangle files as SQL: over nested types for DuckDB and Spark, and over JSON for PostgreSQL.

mod attempts;
mod casts;
mod expressions;
mod functions;
mod input;
mod query;
mod types;
mod writer;

use exl_model::wrangle::{NodeId, Table};

use self::types::Engine;
use self::writer::Writer;
use crate::{Target, Unsupported};

/// The targets that have nested values.
pub const TARGETS: [Target; 3] = [Target::DuckDb, Target::Spark, Target::Postgres];

/// What a target cannot express, in words.
type Written<T> = Result<T, String>;

/// A script that creates one view for each table. Each table comes after those that it reads.
pub fn script(tables: &[Table], target: Target) -> Result<String, Unsupported> {
    let mut text = String::new();
    for table in tables {
        let (engine, view) = written(table, tables, target, |writer| Ok((writer.engine, writer.view(tables)?)))?;
        if text.is_empty() && engine == Engine::Spark {
            text.push_str("SET TIME ZONE 'UTC';\nSET spark.sql.ansi.enabled = true;\n");
            // Spark resolves one level of nested lambdas at a time, and gives up after 100 rounds.
            text.push_str("SET spark.sql.analyzer.maxIterations = 10000;\n");
        }
        text.push_str(if text.is_empty() { "" } else { "\n" });
        text.push_str(&view);
    }
    Ok(text)
}

/// The query of one table, without what loads its source.
pub fn query(table: &Table, target: Target) -> Result<String, Unsupported> {
    written(table, std::slice::from_ref(table), target, |writer| writer.query(None))
}

/// One attribute's value or one condition. It reads the column `record` and the earlier attributes.
pub fn expression(table: &Table, node: NodeId, target: Target) -> Result<String, Unsupported> {
    written(table, std::slice::from_ref(table), target, |writer| writer.term(node).map(|term| term.sql))
}

fn written<T>(
    table: &Table,
    tables: &[Table],
    target: Target,
    write: impl FnOnce(&mut Writer<'_>) -> Written<T>,
) -> Result<T, Unsupported> {
    let outcome = match (Engine::of(target), target.dialect()) {
        (Some(engine), Some(dialect)) => write(&mut Writer::new(table, tables, engine, dialect)),
        _ => Err("nested records".into()),
    };
    outcome.map_err(|what| Unsupported {
        statement: format!("{}.wrangle", table.name).into(),
        what,
        target: target.name(),
    })
}
