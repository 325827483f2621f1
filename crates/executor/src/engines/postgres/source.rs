//! Tables and views as sources. On PostgreSQL itself a plain one stays in the database; any other goes to the reader.

use exl_compile::sql::POSTGRES;
use exl_data::{Cell, Part, Rows, Table};
use exl_model::period::Frequency;
use exl_model::schema::DimType;
use exl_model::settings::Settings;
use exl_model::source::{Column, Input, ReadOptions, Source, matching_columns};
use postgres::GenericClient;
use postgres::types::Type;

use super::super::Ran;
use super::super::sql::{Connection, Layout};
use super::connect::Server;
use crate::{Error, Result};

const ROWS_AT_ONCE: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Int,
    Number,
    Date,
    /// Any other type is read as its text.
    Text,
}

/// The table's name with its schema, quoted. The spelling is taken as it is, or else in lower case as SQL would.
pub fn resolve(client: &mut impl GenericClient, name: &str) -> Result<String> {
    // The run's own temporary tables must not hide the user's.
    const FIND: &str = "SELECT n.nspname::text, c.relname::text
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relname::text IN ($2, lower($2))
          AND CASE WHEN $1::text IS NULL THEN n.nspname = ANY (current_schemas(false)) ELSE n.nspname::text IN ($1, lower($1)) END
        ORDER BY c.relname::text <> $2, n.nspname::text <> $1, array_position(current_schemas(false), n.nspname)
        LIMIT 1";
    let (schema, table) = name.split_once('.').map_or((None, name), |(schema, table)| (Some(schema), table));
    let found = client.query_opt(FIND, &[&schema, &table])?;
    let found = found.ok_or_else(|| Error::new(format!("the database has no table or view {name}")))?;
    Ok(format!("{}.{}", POSTGRES.in_quotes(found.get(0)), POSTGRES.in_quotes(found.get(1))))
}

fn columns(server: &mut Server, table: &str) -> Result<(Vec<String>, Vec<Kind>)> {
    let kind = |ty: &Type| match *ty {
        Type::INT2 | Type::INT4 | Type::INT8 => Kind::Int,
        Type::FLOAT4 | Type::FLOAT8 | Type::NUMERIC => Kind::Number,
        Type::DATE | Type::TIMESTAMP => Kind::Date,
        _ => Kind::Text,
    };
    let statement = server.client.prepare(&format!("SELECT * FROM {table}"))?;
    Ok(statement.columns().iter().map(|column| (column.name().to_owned(), kind(column.type_()))).unzip())
}

struct Cursor {
    server: Server,
    table: String,
    names: Vec<String>,
    kinds: Vec<Kind>,
    selected: Vec<usize>,
    /// Once the cursor is open.
    rows_read: Option<u64>,
}

fn for_reader(error: Error) -> exl_data::Error {
    error.help.into_iter().fold(exl_data::Error::new(error.cause), |error, help| error.with_help(help))
}

pub fn open_table(name: &str, settings: &Settings) -> exl_data::Result<Box<dyn Table>> {
    let open = || -> Result<Cursor> {
        let mut server = Server::connect(&settings.postgres)?;
        let table = resolve(&mut server.client, name)?;
        let (names, kinds) = columns(&mut server, &table)?;
        Ok(Cursor { server, table, selected: (0..names.len()).collect(), names, kinds, rows_read: None })
    };
    Ok(Box::new(open().map_err(for_reader)?))
}

impl Cursor {
    fn fetch(&mut self) -> Result<Vec<postgres::Row>> {
        if self.rows_read.is_none() {
            let cast = |column: &usize| match self.kinds[*column] {
                Kind::Int => format!("{}::bigint", POSTGRES.in_quotes(&self.names[*column])),
                Kind::Number => format!("{}::float8", POSTGRES.in_quotes(&self.names[*column])),
                Kind::Date | Kind::Text => format!("{}::text", POSTGRES.in_quotes(&self.names[*column])),
            };
            let columns = self.selected.iter().map(cast).collect::<Vec<_>>().join(", ");
            let open = format!("BEGIN READ ONLY; DECLARE source CURSOR FOR SELECT {columns} FROM {}", self.table);
            self.server.client.batch_execute(&open)?;
        }
        Ok(self.server.busy(|client| client.query(&format!("FETCH {ROWS_AT_ONCE} FROM source"), &[]))?)
    }
}

impl Table for Cursor {
    fn columns(&self) -> &[String] {
        &self.names
    }

    fn select(&mut self, columns: &[usize]) {
        self.selected = columns.to_vec();
    }

    fn next_part(&mut self) -> exl_data::Result<Option<Part>> {
        let fetched = self.fetch().map_err(for_reader)?;
        let before = self.rows_read.unwrap_or(0);
        self.rows_read = Some(before + fetched.len() as u64);
        if fetched.is_empty() {
            return Ok(None);
        }
        let (selected, kinds) = (self.selected.clone(), self.kinds.clone());
        Ok(Some(Box::new(move |rows: &mut Rows| {
            for (row, number) in fetched.iter().zip(before + 1..) {
                for (position, &column) in selected.iter().enumerate() {
                    let cell = match kinds[column] {
                        Kind::Int => row.get::<_, Option<i64>>(position).map(Cell::Int),
                        Kind::Number => row.get::<_, Option<f64>>(position).map(Cell::Number),
                        Kind::Date | Kind::Text => row.get::<_, Option<&str>>(position).map(Cell::Text),
                    };
                    rows.set(column, cell.unwrap_or(Cell::Empty));
                }
                rows.end_row(number);
            }
            Ok(())
        })))
    }
}

/// Makes a source's table inside the database, if its columns have the types of its dimensions.
pub fn adopt(server: &mut Server, layout: &Layout, source: &Source) -> Result<bool> {
    let ([Input::Database(name)], Some(structure), None) = (&source.inputs[..], &source.structure, &source.filter)
    else {
        return Ok(false);
    };
    let table = resolve(&mut server.client, name)?;
    let (names, kinds) = columns(server, &table)?;
    let find = |column: &Column, own_name: &str| {
        let found = match column {
            Column::Implied => matching_columns(own_name, &names),
            Column::Named(name) => matching_columns(name, &names),
            _ => return None,
        };
        if let [only] = found[..] { Some((POSTGRES.in_quotes(&names[only]), kinds[only])) } else { None }
    };
    let mut selected = Vec::new();
    let mut is_plain = vec![format!("abs(value) <= {:e}", f64::MAX)];
    for (key, column) in structure.keys.iter().zip(&layout.columns) {
        let (member, test) = match (key.dimension.ty, find(&key.column, &key.dimension.name)) {
            (DimType::Text, Some((cell, Kind::Text | Kind::Int))) => {
                (format!("{cell}::text COLLATE \"C\""), "~ '^[[:alnum:]](.*[!-~])?$' AND {} IS NFC NORMALIZED")
            }
            (DimType::Int, Some((cell, Kind::Int))) => (format!("{cell}::bigint"), "IS NOT NULL"),
            (DimType::Time(Frequency::Year), Some((cell, Kind::Int))) => {
                (format!("{cell}::integer"), "BETWEEN 1 AND 9999")
            }
            (DimType::Time(Frequency::Year), Some((cell, Kind::Date))) => {
                (format!("date_part('year', {cell})::integer"), "BETWEEN 1 AND 9999")
            }
            (DimType::Time(frequency), Some((cell, Kind::Date))) => {
                (POSTGRES.period_holding(&format!("{cell}::date"), frequency), "BETWEEN '0001-01-01' AND '9999-12-31'")
            }
            _ => return Ok(false),
        };
        selected.push(format!("{member} AS {column}"));
        is_plain.push(format!("{column} {}", test.replace("{}", column)));
    }
    let measure = find(&structure.measure.column, &structure.measure.name);
    let Some((value, Kind::Int | Kind::Number)) = measure.filter(|_| source.options == ReadOptions::default()) else {
        return Ok(false);
    };
    selected.push(format!("{value}::float8 AS value"));
    let query = format!("SELECT {} FROM {table} WHERE {value} IS NOT NULL", selected.join(", "));
    let Ran::Done = server.execute(&format!("{} AS {query}", server.create(&layout.table)))? else { return Ok(false) };
    let check = format!("SELECT bool_and(({}) IS TRUE) IS TRUE FROM {}", is_plain.join(" AND "), layout.table);
    // A database that is not in UTF-8 cannot tell whether a text is normalized.
    let is_adopted = server.busy(|client| client.query_one(&check, &[])).is_ok_and(|row| row.get(0));
    if is_adopted { server.filled(&layout.table) } else { server.remove(&layout.table) }.map(|()| is_adopted)
}
