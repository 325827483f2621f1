//! Adds a run to the history, and forgets the oldest.

use std::path::Path;

use exl_model::report::{AssertionReport, CubeReport};
use rusqlite::{ErrorCode, OpenFlags, Transaction, TransactionBehavior, params};
use serde::Serialize;

use super::{Error, Result, Run, VERSION, connect, has_tables};

pub(super) const MOST_RUNS: u32 = 200;
/// The latest run is kept whole, however many it has.
const MOST_STEPS: u32 = 50_000;

/// Records a run in the project at `root`, in one transaction. A damaged history is set aside, and a new one begun.
pub fn record(root: &Path, run: &Run, cubes: &[CubeReport], assertions: &[AssertionReport]) -> Result<()> {
    let path = super::path(root);
    std::fs::create_dir_all(path.parent().expect("the file is in a folder"))?;
    match add(&path, run, cubes, assertions) {
        Err(Error::Sqlite(error))
            if matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) =>
        {
            std::fs::rename(&path, path.with_extension("damaged"))?;
            add(&path, run, cubes, assertions)
        }
        outcome => outcome,
    }
}

fn add(path: &Path, run: &Run, cubes: &[CubeReport], assertions: &[AssertionReport]) -> Result<()> {
    let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // Waiting for the disk would take longer than a small run does. The journal still covers a killed process.
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON")?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if !has_tables(&transaction)? {
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "user_version", VERSION)?;
    }
    let number = add_run(&transaction, run)?;

    // A run that stopped has no counts, and the earlier ones would pass for its own.
    let mut forget = transaction.prepare("DELETE FROM latest WHERE kind IN ('cube', 'assertion') AND name = ?")?;
    for step in run.steps.iter().filter(|step| step.failure.is_some()) {
        forget.execute([step.name.as_str()])?;
    }
    drop(forget);
    let steps = run.steps.iter().filter(|step| step.activity.is_statement());
    set_latest(&transaction, number, "step", steps.map(|step| (step.name.as_str(), step)))?;
    set_latest(&transaction, number, "cube", cubes.iter().map(|cube| (cube.name.as_str(), cube)))?;
    set_latest(&transaction, number, "assertion", assertions.iter().map(|it| (it.name.as_str(), it)))?;

    let forgotten = transaction.execute(
        "DELETE FROM runs WHERE number IN (
           SELECT number FROM (SELECT number, count(*) OVER later AS runs, sum(steps) OVER later AS steps
                               FROM runs WINDOW later AS (ORDER BY number DESC))
           WHERE runs > ?1 OR (runs > 1 AND steps > ?2))",
        [MOST_RUNS, MOST_STEPS],
    )?;
    if forgotten > 0 {
        transaction.execute("DELETE FROM latest WHERE run < (SELECT min(number) FROM runs)", [])?;
    }
    Ok(transaction.commit()?)
}

fn add_run(transaction: &Transaction, run: &Run) -> Result<i64> {
    transaction.execute(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        params![
            run.started,
            run.micros as i64,
            run.engine,
            run.peak_memory as i64,
            run.failure,
            run.steps.len() as i64
        ],
    )?;
    let number = transaction.last_insert_rowid();
    let mut insert = transaction.prepare("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let signed = |count: Option<u64>| count.map(|count| count as i64);
    for (position, step) in run.steps.iter().enumerate() {
        insert.execute(params![
            number,
            position as i64,
            step.activity.name(),
            step.name.as_str(),
            step.engine.as_str(),
            step.workers,
            signed(step.rows_in),
            signed(step.rows_out),
            signed(step.bytes),
            step.micros as i64,
            signed(step.peak_memory),
            step.failure,
            step.fingerprint,
        ])?;
    }
    Ok(number)
}

fn set_latest<'a>(
    transaction: &Transaction,
    run: i64,
    kind: &str,
    reports: impl Iterator<Item = (&'a str, impl Serialize)>,
) -> Result<()> {
    let mut replace = transaction.prepare("REPLACE INTO latest VALUES (?, ?, ?, ?)")?;
    for (name, report) in reports {
        replace.execute(params![kind, name, run, serde_json::to_string(&report).expect("a report is plain data")])?;
    }
    Ok(())
}
