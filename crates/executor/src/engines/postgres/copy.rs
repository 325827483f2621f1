//! Rows in and out by binary `COPY`, which carries every number exactly.

use std::io::{self, BufWriter, Read, Write};

use exl_kernel::Columns;
use postgres::{Client, GenericClient};

use super::super::rows::Collector;
use super::super::sql::{Layout, Wire};
use super::explained;
use crate::{Error, Result};

/// The signature, no flags and no extension.
const HEADER: &[u8; 19] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const TRAILER: i16 = -1;
/// The server counts days from 2000-01-01.
const EPOCH: i64 = 10_957;

fn broken(error: io::Error) -> Error {
    Error::new(format!("postgres: {}", explained(error.get_ref().map_or(&error, |inner| inner))))
}

pub fn write(client: &mut impl GenericClient, layout: &Layout, rows: &Columns) -> Result<()> {
    let mut copy = client.copy_in(&format!("COPY {} FROM STDIN (FORMAT binary)", layout.table))?;
    encode(layout, rows, BufWriter::with_capacity(1 << 18, &mut copy)).map_err(broken)?;
    Ok(copy.finish().map(drop)?)
}

fn encode(layout: &Layout, rows: &Columns, mut out: impl Write) -> io::Result<()> {
    fn field(out: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
        out.write_all(&(bytes.len() as i32).to_be_bytes())?;
        out.write_all(bytes)
    }
    let (keys, wires) = (layout.dated(rows), layout.wires());
    out.write_all(HEADER)?;
    for (row, value) in rows.values.iter().enumerate() {
        out.write_all(&(layout.columns.len() as i16).to_be_bytes())?;
        for (column, wire) in wires.iter().enumerate() {
            let member = keys[column][row];
            match wire {
                Wire::Text => field(&mut out, rows.dictionaries[column][member as usize].as_bytes()),
                Wire::Int => field(&mut out, &member.to_be_bytes()),
                Wire::Year => field(&mut out, &(member as i32).to_be_bytes()),
                Wire::Date => field(&mut out, &((member - EPOCH) as i32).to_be_bytes()),
            }?;
        }
        if layout.has_measure() {
            field(&mut out, &value.to_be_bytes())?;
        }
    }
    out.write_all(&TRAILER.to_be_bytes())?;
    out.flush()
}

pub fn read(client: &mut Client, layout: &Layout, query: &str, rows: &mut Collector) -> Result<()> {
    let copy = client.copy_out(&format!("COPY ({query}) TO STDOUT (FORMAT binary)"))?;
    decode(copy, &layout.wires(), rows).map_err(broken)
}

fn decode(mut input: impl Read, wires: &[Wire], rows: &mut Collector) -> io::Result<()> {
    fn take<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        input.read_exact(&mut bytes).map(|()| bytes)
    }
    let unexpected = || io::Error::other("a column has an unexpected type");
    take::<{ HEADER.len() }>(&mut input)?;
    let mut field = Vec::new();
    while i16::from_be_bytes(take(&mut input)?) != TRAILER {
        for column in 0..=wires.len() {
            field.resize(usize::try_from(i32::from_be_bytes(take(&mut input)?)).map_err(|_| unexpected())?, 0);
            input.read_exact(&mut field)?;
            let short = field[..].try_into().map(|bytes| i64::from(i32::from_be_bytes(bytes)));
            let number = || short.or_else(|_| field[..].try_into().map(i64::from_be_bytes)).map_err(|_| unexpected());
            match wires.get(column) {
                Some(Wire::Text) => rows.text(column, str::from_utf8(&field).map_err(|_| unexpected())?),
                Some(Wire::Int | Wire::Year) => rows.number(column, number()?),
                Some(Wire::Date) => rows.number(column, number()? + EPOCH),
                None => rows.value(f64::from_be_bytes(field[..].try_into().map_err(|_| unexpected())?)),
            }
        }
    }
    io::copy(&mut input, &mut io::sink()).map(drop)
}
