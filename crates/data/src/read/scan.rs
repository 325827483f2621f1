//! One parallel pass over all the streams of a source.

use std::sync::Arc;

use exl_model::source::{Input, Value};

use super::decode::Decoder;
use super::{Batch, Context, Origin, Reader};
use crate::formats::{Chunk, Opened, Scratch};
use crate::parallel::{self, lock};
use crate::{Error, Progress, Result};

/// Some tuples, and where they came from.
pub enum Unit<'a> {
    Rows(&'a Context<'a>, &'a mut Decoder),
    /// The `values` at this position in `Source::inputs`.
    Values(usize, &'a mut Batch),
}

enum Task {
    Chunk { origin: Arc<Origin>, chunk: Chunk, is_first: bool, is_last: bool },
    Values(usize),
}

#[derive(Default)]
struct Worker<S> {
    scratch: Scratch,
    decoder: Decoder,
    state: S,
}

/// Hands out the chunks of one stream after another.
struct Tasks<'a> {
    reader: &'a Reader<'a>,
    progress: &'a Progress,
    needs_every_column: bool,
    next_stream: usize,
    current: Option<(Opened, Arc<Origin>)>,
    /// The supplied tables that have been read, by stream. They are finished once all their parts have run.
    ended: &'a std::sync::Mutex<Vec<(usize, Opened)>>,
}

impl Tasks<'_> {
    fn next(&mut self, scratch: &mut Scratch) -> Result<Option<Task>> {
        if self.progress.has_enough() {
            return Ok(None);
        }
        let mut is_first = false;
        loop {
            if let Some((mut opened, origin)) = self.current.take() {
                if let Some(chunk) = opened.next_chunk(scratch)? {
                    let task = Task::Chunk { origin: origin.clone(), chunk, is_first, is_last: opened.is_finished() };
                    self.current = Some((opened, origin));
                    return Ok(Some(task));
                }
                if opened.format.is_none() {
                    lock(self.ended).push((origin.stream, opened));
                }
            }
            let position = self.next_stream;
            let Some(stream) = self.reader.streams.get(position) else { return Ok(None) };
            self.next_stream += 1;
            if let Input::Values(_) = self.reader.source.inputs[stream.input] {
                return Ok(Some(Task::Values(stream.input)));
            }
            let mut opened = self.reader.open(position, self.progress)?;
            if !opened.headings.names.is_empty() {
                let origin = self.reader.origin(position, &opened).map_err(|mut errors| errors.swap_remove(0))?;
                if !self.needs_every_column {
                    opened.select(&origin.layout.used);
                }
                (self.current, is_first) = (Some((opened, Arc::new(origin))), true);
            }
        }
    }
}

impl Reader<'_> {
    pub(super) fn scan<S: Default, T: Send, E: From<Error> + Send>(
        &self,
        needs_every_column: bool,
        progress: &Progress,
        work: impl Fn(&mut S, Unit<'_>) -> Result<T, E> + Sync,
        mut consume: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let ended = std::sync::Mutex::default();
        let mut tasks =
            Tasks { reader: self, progress, needs_every_column, next_stream: 0, current: None, ended: &ended };
        let named = |stream: usize, error: Error| error.in_file(&self.streams[stream].name);
        parallel::ordered(
            |worker: &mut Worker<S>| {
                tasks.next(&mut worker.scratch).map_err(|error| named(tasks.next_stream - 1, error).into())
            },
            |Worker { scratch, decoder, state }, task| match task {
                Task::Values(input) => Ok(vec![work(state, Unit::Values(input, &mut self.values(input)))?]),
                Task::Chunk { origin, chunk, is_first, is_last } => {
                    let mut results = vec![];
                    let visited = chunk.visit(origin.headings.packed(), scratch, |grid| {
                        let context = Context {
                            reader: self,
                            origin: &origin,
                            grid,
                            is_first: is_first && results.is_empty(),
                            is_last,
                        };
                        decoder.decode(&context)?;
                        results.push(work(state, Unit::Rows(&context, decoder)));
                        Ok(())
                    });
                    let results = results.into_iter().collect::<Result<Vec<T>, E>>()?;
                    visited.map(|()| results).map_err(|error| named(origin.stream, error).into())
                }
            },
            |results| results.into_iter().try_for_each(&mut consume),
        )?;
        let mut ended = lock(&ended);
        Ok(ended.iter_mut().try_for_each(|(stream, table)| table.finish().map_err(|error| named(*stream, error)))?)
    }

    fn values(&self, input: usize) -> Batch {
        let mut batch = Batch { keys: vec![vec![]; self.dictionaries.len()], values: vec![] };
        let Input::Values(rows) = &self.source.inputs[input] else { return batch };
        for row in rows {
            let (number, mapped) = match &row.value {
                Value::Number(number) => (number.0, None),
                Value::Member(member) => (0.0, Some(member)),
            };
            batch.values.push(number);
            for (column, member) in row.key.iter().chain(mapped).enumerate() {
                batch.keys[column].push(self.code(column, member));
            }
        }
        batch
    }
}
