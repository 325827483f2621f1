//! A table that compares its records with each other, and so holds them all, with those of the tables that it reads.

use std::io::{self, Write};
use std::sync::Arc;

use bumpalo::Bump;
use exl_data::wrangle::Piece;
use exl_data::{Result, parallel};
use exl_model::udf::Form;
use exl_model::wrangle::Table;

use super::batch::{Batch, Loaded};
use super::evaluate::Program;
use super::need::Need;
use super::pipeline::{Sink, stack_for};
use crate::udf::Functions;

pub struct Whole {
    program: Program,
    need: Need,
    pieces: Vec<Loaded>,
    upstream: Vec<Whole>,
}

pub fn compares_records(table: &Table) -> bool {
    table.user_functions().any(|function| function.form == Form::Population)
}

impl Whole {
    /// A table reads pieces or other tables, so one of the two is empty.
    pub fn new(
        table: Arc<Table>,
        need: Need,
        mut next: impl FnMut() -> Result<Option<Piece>> + Send,
        upstream: Vec<Whole>,
    ) -> Result<Whole> {
        let mut pieces = Vec::new();
        let keep = |piece| {
            pieces.push(piece);
            Ok(())
        };
        parallel::ordered(|()| next(), |(), piece| Loaded::new(piece, &need), keep)?;
        Ok(Whole { program: Program::new(table), need, pieces, upstream })
    }

    /// The file that all its records come from, if there is just one.
    pub fn only_file(&self) -> Option<&str> {
        let own = self.pieces.iter().map(|piece| Some(&*piece.file));
        own.chain(self.upstream.iter().map(Whole::only_file)).reduce(|one, next| one.filter(|_| one == next))?
    }

    pub fn run(&self, functions: &Functions, sink: &mut impl Sink) -> Result<()> {
        let (arena, stack) = (Bump::new(), stack_for(std::slice::from_ref(&self.program)));
        let mut batch = Batch::new(&arena);
        self.add_to(&mut batch, functions)?;
        stacker::maybe_grow(stack, stack, || batch.finish(sink));
        Ok(())
    }

    pub fn write_lines(&self, functions: &Functions, out: &mut impl Write) -> io::Result<()> {
        let mut lines = Vec::new();
        self.run(functions, &mut lines).map_err(io::Error::other)?;
        out.write_all(&lines)
    }

    fn add_to<'a>(&'a self, batch: &mut Batch<'a>, functions: &Functions) -> Result<()> {
        let (start, stack) = (batch.len(), stack_for(std::slice::from_ref(&self.program)));
        stacker::maybe_grow(stack, 2 * stack, || {
            batch.reserve(&self.pieces);
            self.pieces.iter().try_for_each(|piece| batch.read(piece, &self.need))?;
            self.upstream.iter().try_for_each(|table| table.add_to(batch, functions))?;
            batch.apply(start, &self.program, functions)
        })
    }
}
