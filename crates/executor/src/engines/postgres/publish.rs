//! Results as tables, all in one transaction. A table's comment marks it as one that a run may replace.

use exl_compile::sql::POSTGRES;
use exl_kernel::Cube;
use exl_model::Name;
use exl_model::program::Program;
use exl_model::source::Input;
use postgres::Transaction;

use super::super::Relation;
use super::super::sql::Layout;
use super::connect::Server;
use super::copy;
use super::source::resolve;
use crate::{Error, Result};

const MARK: &str = "Published by exl with the key ";

pub fn publish(program: &Program, schema: &str, results: &[(Name, Cube)]) -> Result<()> {
    Server::connect(&program.settings.postgres)?.busy(|client| {
        let mut transaction = client.transaction()?;
        // Runs into one schema take turns.
        transaction.execute("SELECT pg_advisory_xact_lock(hashtext('exl'), hashtext($1))", &[&schema])?;
        if transaction.query_opt("SELECT 1 FROM pg_namespace WHERE nspname::text = $1", &[&schema])?.is_none() {
            transaction.batch_execute(&format!("CREATE SCHEMA {}", POSTGRES.in_quotes(schema)))?;
        }
        let inputs = inputs(&mut transaction, program)?;
        for (name, cube) in results {
            let table = format!("{}.{}", POSTGRES.in_quotes(schema), POSTGRES.in_quotes(&POSTGRES.table_name(name)));
            if inputs.contains(&table) {
                return Err(Error::new(format!("cannot publish {table}: the run would overwrite one of its inputs")));
            }
            let relation = Relation { name: name.clone(), dims: cube.dims().clone(), member: None };
            replace(&mut transaction, &Layout::new(&POSTGRES, table, &relation), cube)?;
        }
        Ok(transaction.commit()?)
    })
}

fn inputs(transaction: &mut Transaction, program: &Program) -> Result<Vec<String>> {
    let inputs = program.sources().flat_map(|declared| &declared.source.inputs);
    let names = inputs.filter_map(|input| if let Input::Database(name) = input { Some(name) } else { None });
    names.map(|name| resolve(transaction, name)).collect()
}

/// A table with the same key is refilled, so that the grants and views on it stay.
fn replace(transaction: &mut Transaction, layout: &Layout, cube: &Cube) -> Result<()> {
    let table = &layout.table;
    let mark = format!("{MARK}{}", cube.dims());
    let existing = "SELECT coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class WHERE oid = to_regclass($1)";
    let comment: Option<String> = transaction.query_opt(existing, &[table])?.map(|row| row.get(0));
    let mark_literal = format!("'{}'", mark.replace('\'', "''"));
    let create =
        format!("CREATE TABLE {table} ({}); COMMENT ON TABLE {table} IS {mark_literal}", layout.definitions.join(", "));
    transaction.batch_execute(&match comment {
        None => create,
        Some(comment) if comment == mark => format!("TRUNCATE {table}"),
        Some(comment) if comment.starts_with(MARK) => format!("DROP TABLE {table}; {create}"),
        Some(_) => {
            return Err(Error::new(format!("cannot publish {table}: it exists, and no run of exl made it"))
                .with_help("rename or drop it, or publish in another schema"));
        }
    })?;
    copy::write(transaction, layout, &cube.columns()?)
}
