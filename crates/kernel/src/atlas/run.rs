//! A program's top-level statements. Those that are driven by one stream share one pass over it.

use std::io::Write;

use exl_data::atlas::Tuples;
use exl_model::atlas::{Action, Body, Effects, Insert, Program, Query, Relation, Statement, TableId};
use exl_model::report::Preview;

use super::batch::Batch;
use super::fault::{Fault, Outcome, Stop, caught};
use super::machine::{Frame, Machine, deeper};
use super::output::{Csv, FirstRows, Output};
use super::query::{Outer, Run};
use super::registers::Code;
use super::sources::Binding;
use super::taker::Taker;

/// Runs a program, and writes the result of each top-level query as soon as its rows are known.
pub fn write_csv(program: &Program, bindings: &[Binding], out: &mut dyn Write) -> Result<(), Box<Fault>> {
    let mut csv = Csv::new(out);
    run(program, bindings, &mut csv).inspect_err(|_| csv.abandon())
}

/// The first rows of a program's last statement.
pub fn preview(program: &Program, limit: usize) -> Result<Preview, String> {
    let preview = Preview {
        name: program.file.file_name().unwrap_or_default().to_string_lossy().into(),
        total: Some(0),
        ..Preview::default()
    };
    let mut rows = FirstRows { result: program.main.len().checked_sub(1), limit, preview };
    let help = |fault: &Fault| fault.help.iter().map(|help| format!("\nhelp: {help}")).collect::<String>();
    run(program, &[], &mut rows).map(|()| rows.preview).map_err(|fault| fault.in_file(program) + &help(&fault))
}

fn run(program: &Program, bindings: &[Binding], output: &mut dyn Output) -> Result<(), Box<Fault>> {
    let codes = Code::of_program(program);
    let mut machine = Machine { may_use_rayon: true, ..Machine::new(program, &codes, bindings, output) };
    match deeper(|| machine.run_main()) {
        Ok(()) | Err(Stop::Enough) => Ok(()),
        Err(Stop::Fault(fault)) => Err(fault),
    }
}

/// The query of a statement that can take a stream's rows as they come.
fn streamed(statement: &Statement) -> Option<&Query> {
    match &statement.action {
        Action::Select(query) | Action::Insert(Insert { query, is_deferred: false, .. }) => Some(query),
        _ => None,
    }
}

impl Machine<'_> {
    pub fn run_main(&mut self) -> Outcome {
        let main = &self.program.main;
        let mut frame = Frame::new(self.program.slots);
        let mut is_done = vec![false; main.len()];
        for (position, statement) in main.iter().enumerate() {
            if let Action::Select(query) = &statement.action {
                self.output.start(position, &query.columns);
            }
            if !is_done[position] {
                let outcome = self.sharers(position, &mut is_done).and_then(|sharers| match sharers {
                    Some((table, sharers)) => self.share(table, &sharers),
                    None => self.run_alone(&mut frame, position),
                });
                outcome.map_err(|stop| {
                    if is_done[position] {
                        stop.at((statement.span, statement.line))
                    } else {
                        stop.started_at(statement)
                    }
                })?;
            }
            self.output.end()?;
        }
        Ok(())
    }

    fn run_alone(&mut self, frame: &mut Frame, position: usize) -> Outcome {
        let statement = &self.program.main[position];
        let Action::Select(query) = &statement.action else {
            return self.execute(frame, statement, &mut |_, _| Ok(()));
        };
        frame.begin(statement);
        let mut delivery = Delivery { position, has_rows: false };
        self.query_to(frame, query, &mut delivery)?;
        frame.memos.clear();
        frame.has_succeeded = delivery.has_rows;
        Ok(())
    }

    /// This statement's stream, and all the statements that can read it with this one, if there are others. A later
    /// statement can if it has nothing to do with any in between.
    fn sharers(&self, first: usize, is_done: &mut [bool]) -> Outcome<Option<(usize, Vec<usize>)>> {
        let main = &self.program.main;
        let driver = |position: usize| streamed(&main[position]).and_then(Query::driver);
        let Some(TableId::Global(table)) = driver(first) else { return Ok(None) };
        if !(self.program.tables[table].is_stream || self.is_pipe(table)?)
            || main.iter().any(|statement| statement.reads_sqlcode)
        {
            return Ok(None);
        }
        let (mut sharers, mut before) = (vec![], Effects::default());
        for position in (first..main.len()).filter(|position| !is_done[*position]) {
            if driver(position) == driver(first) && !main[position].effects.conflicts_with(&before) {
                sharers.push(position);
            }
            before.add_tables(&main[position].effects);
        }
        if sharers.len() < 2 || !self.may_stream(table, sharers.len())? {
            return Ok(None);
        }
        sharers.iter().for_each(|position| is_done[*position] = true);
        Ok(Some((table, sharers)))
    }

    fn share(&mut self, table: usize, positions: &[usize]) -> Outcome {
        let main = &self.program.main;
        let mut sharers = vec![];
        for &position in positions {
            let mut sharer =
                Sharer { position, statement: &main[position], frame: Frame::new(self.program.slots), runs: vec![] };
            sharer.start(self).map_err(|stop| stop.started_at(sharer.statement))?;
            sharers.push(sharer);
        }
        let outcome = self.stream(table, |machine, tuples| {
            for sharer in sharers.iter_mut().filter(|sharer| sharer.wants_rows()) {
                caught(sharer.feed(machine, &tuples), true).map_err(|stop| stop.started_at(sharer.statement))?;
            }
            if sharers.iter().any(Sharer::wants_rows) { Ok(()) } else { Err(Stop::Enough) }
        });
        caught(outcome, true)?;
        sharers.iter_mut().try_for_each(|sharer| sharer.finish(self).map_err(|stop| stop.started_at(sharer.statement)))
    }
}

/// Takes the rows of a top-level statement's query.
struct Delivery {
    position: usize,
    has_rows: bool,
}

impl Taker for Delivery {
    fn row(&mut self, machine: &mut Machine<'_>, frame: &mut Frame) -> Outcome {
        self.has_rows = true;
        match &machine.program.main[self.position].action {
            Action::Select(query) => machine.output.row(self.position, &query.columns, &frame.slots[query.slots()]),
            Action::Insert(Insert { table: Some(table), values, .. }) => {
                let mut row = vec![];
                machine.values(frame, values, &mut row)?;
                machine.store(frame, *table).insert(row.into_iter());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn batch(&mut self, machine: &mut Machine<'_>, frame: &mut Frame, batch: &Batch<'_>) -> Outcome {
        self.has_rows = true;
        match &machine.program.main[self.position].action {
            Action::Select(query) => machine.output.rows(self.position, &query.columns, &batch.columns(), batch.len),
            _ => batch.give_rows(machine, frame, &mut |machine, frame| self.row(machine, frame)),
        }
    }
}

/// One statement of a shared pass.
struct Sharer<'p> {
    position: usize,
    statement: &'p Statement,
    frame: Frame,
    /// The `SELECT` that reads the stream, then each one that reads the one before.
    runs: Vec<Run<'p>>,
}

impl Sharer<'_> {
    fn start(&mut self, machine: &mut Machine<'_>) -> Outcome {
        self.frame.begin(self.statement);
        let mut next = streamed(self.statement);
        while let Some(query @ Query { body: Body::Select(select), .. }) = next {
            self.runs.insert(0, Run::new(machine, &mut self.frame, query, select)?);
            next = if let Relation::Query(inner) = &select.from[0].relation { Some(inner) } else { None };
        }
        Ok(())
    }

    fn wants_rows(&self) -> bool {
        self.runs.iter().all(Run::wants_rows)
    }

    fn feed(&mut self, machine: &mut Machine<'_>, tuples: &Tuples) -> Outcome {
        let batch = Batch::new(tuples, self.runs[0].select.from[0].scan.first);
        through(&mut self.runs, self.position, &mut |taker| taker.batch(machine, &mut self.frame, &batch))
    }

    fn finish(&mut self, machine: &mut Machine<'_>) -> Outcome {
        let mut runs = &mut self.runs[..];
        while let Some((inner, outer)) = runs.split_first_mut() {
            if outer.iter().all(Run::wants_rows) {
                caught(
                    through(outer, self.position, &mut |taker| inner.finish(machine, &mut self.frame, taker)),
                    true,
                )?;
            }
            runs = outer;
        }
        Ok(())
    }
}

/// Lets `give` feed the first of these queries, each of which feeds the next.
fn through(runs: &mut [Run<'_>], position: usize, give: &mut dyn FnMut(&mut dyn Taker) -> Outcome) -> Outcome {
    match runs.split_first_mut() {
        Some((run, outer)) => {
            deeper(|| through(outer, position, &mut |taker| deeper(|| give(&mut Outer { run, taker }))))
        }
        None => give(&mut Delivery { position, has_rows: false }),
    }
}
