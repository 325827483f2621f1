//! PostgreSQL. A run works in temporary tables, which the server drops however the connection ends.

mod connect;
mod copy;
mod publish;
mod source;
mod tls;

use exl_compile::sql::{self, Generator};
use exl_data::Reader;
use exl_kernel::Columns;
use exl_mappings::Composition;
use exl_model::settings::Engine;
use exl_model::source::Source;
use exl_model::wrangle::Table;
use postgres::error::SqlState;

use self::connect::Server;
pub use self::publish::publish;
pub use self::source::open_table;
use super::rows::Collector;
use super::sql::{Connection, Layout, SqlEngine};
use super::{Backend, Instance, Ran, Sources};
use crate::{Error, Result};

pub static POSTGRES: Backend = Backend {
    engine: Engine::Postgres,
    supports: |graph, id| Generator::supports(graph, id, &sql::POSTGRES).is_ok(),
    sources: Sources::Streams,
    start,
};

fn start<'a>(composition: &'a Composition<'a>) -> Result<Box<dyn Instance + 'a>> {
    Ok(SqlEngine::boxed(composition, &sql::POSTGRES, Server::connect(&composition.graph.program.settings.postgres)?))
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Error {
        Error::new(format!("postgres: {}", explained(&error)))
    }
}

/// The server's own words if it gave any, and otherwise the error with its causes.
fn explained(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = || std::iter::successors(Some(error), |error| error.source());
    match chain().find_map(|error| error.downcast_ref::<postgres::error::DbError>()) {
        Some(said) => [Some(said.message()), said.detail()].into_iter().flatten().collect::<Vec<_>>().join(": "),
        None => chain().map(ToString::to_string).collect::<Vec<_>>().join(": "),
    }
}

impl Connection for Server {
    fn execute(&mut self, statement: &str) -> Result<Ran> {
        let is_out_of_range = |error: &postgres::Error| {
            [SqlState::NUMERIC_VALUE_OUT_OF_RANGE, SqlState::DATETIME_FIELD_OVERFLOW]
                .iter()
                .any(|it| error.code() == Some(it))
        };
        match self.busy(|client| client.batch_execute(statement)) {
            Err(error) if is_out_of_range(&error) => Ok(Ran::Refused(explained(&error))),
            outcome => Ok(outcome.map(|()| Ran::Done)?),
        }
    }

    fn create(&self, table: &str) -> String {
        format!("CREATE TEMP TABLE {table}")
    }

    fn append(&mut self, layout: &Layout, rows: &Columns, is_first: bool) -> Result<()> {
        if is_first {
            self.execute(&format!("{} ({})", self.create(&layout.table), layout.definitions.join(", ")))?;
        }
        self.busy(|client| copy::write(client, layout, rows))
    }

    fn fetch(&mut self, layout: &Layout, query: &str, rows: &mut Collector) -> Result<()> {
        self.busy(|client| copy::read(client, layout, query, rows))
    }

    fn remove(&mut self, table: &str) -> Result<()> {
        self.execute(&format!("DROP TABLE pg_temp.{table}")).map(drop)
    }

    fn adopt(&mut self, layout: &Layout, source: &Source, _: &Reader, _: &[Table]) -> Result<bool> {
        source::adopt(self, layout, source)
    }

    fn filled(&mut self, table: &str) -> Result<()> {
        self.execute(&format!("ANALYZE pg_temp.{table}")).map(drop)
    }
}
