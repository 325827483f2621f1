//! Opens the sources of a program.

mod recording;
mod shared;

use std::path::PathBuf;

use exl_data::{NoTables, Progress, Provider, Reader, Table};
use exl_kernel::{Computed, Kernel, Mapping};
use exl_model::Name;
use exl_model::expr::{Node, Op};
use exl_model::program::{Declared, Program};
use exl_model::settings::EMBEDDED;
use exl_model::source::{Input, Source};
use exl_model::step::{Activity, Step};
use rustc_hash::FxHashSet;

pub use self::shared::SharedTables;
use crate::{Error, Monitor, Result};

/// Supplies a statement with its inputs that are not plain files.
pub fn provider<'a>(program: &'a Program, statement: &str, monitor: &'a Monitor) -> impl Provider + use<'a> {
    let functions = monitor.farm.functions_of(statement, &program.settings);
    let wrangled = exl_kernel::wrangle::Tables::new(&program.tables, functions);
    Tables { program, wrangled, shared: &monitor.shared_tables }
}

struct Tables<'a> {
    program: &'a Program,
    wrangled: exl_kernel::wrangle::Tables,
    shared: &'a SharedTables,
}

impl Tables<'_> {
    fn readers(&self, input: &Input) -> usize {
        self.program.sources().flat_map(|declared| &declared.source.inputs).filter(|other| *other == input).count()
    }
}

impl Provider for Tables<'_> {
    fn open(&self, input: &Input, progress: &Progress) -> exl_data::Result<Box<dyn Table>> {
        match input {
            Input::Database(name) => crate::engines::open_table(name, &self.program.settings),
            Input::Wrangled(name) if self.readers(input) > 1 => {
                self.shared.open(name, progress, || self.wrangled.open(input, progress))
            }
            Input::Wrangled(_) => self.wrangled.open(input, progress),
            _ => NoTables.open(input, progress),
        }
    }

    fn files(&self, input: &Input) -> exl_data::Result<Vec<PathBuf>> {
        if let Input::Wrangled(_) = input { self.wrangled.files(input) } else { NoTables.files(input) }
    }
}

/// Every data file and script that the program reads, each once.
pub fn input_files(program: &Program) -> Result<Vec<PathBuf>> {
    let of_functions = program.user_functions().into_iter().flat_map(|function| function.files());
    let mut files: Vec<PathBuf> = of_functions.map(|(_, file)| file.to_owned()).collect();
    let monitor = Monitor::default();
    let provider = provider(program, "", &monitor);
    for Declared { name, origin, source, .. } in program.sources() {
        let reader = Reader::new(source, &provider).map_err(|error| Error::from(error).in_statement(name, origin))?;
        files.extend_from_slice(reader.files());
    }
    files.sort();
    files.dedup();
    Ok(files)
}

pub fn read_cube(program: &Program, name: &Name, source: &Source, monitor: &Monitor) -> Result<Computed> {
    read(program, name, source, monitor, |reader, progress, step| {
        let computed = exl_kernel::load_cube(source, reader, progress)?;
        step.rows_out = Some(computed.cube.len() as u64);
        Ok(computed)
    })
}

/// Opens a source for `load`, as one step of the run.
fn read<T>(
    program: &Program,
    name: &Name,
    source: &Source,
    monitor: &Monitor,
    load: impl FnOnce(&Reader, &Progress, &mut Step) -> Result<T>,
) -> Result<T> {
    monitor.measure(Step::new(Activity::Read, name, EMBEDDED), |step| {
        let provider = provider(program, name, monitor);
        let reader = Reader::new(source, &provider)?;
        let size = reader.size();
        step.bytes = Some(size);
        load(&reader, &monitor.begin_reading(name, size), step)
    })
}

/// The aggregate of a source and the number of its tuples, if that can be had without storing them.
pub fn read_aggregate(
    program: &Program,
    name: &Name,
    source: &Source,
    node: &Node,
    monitor: &Monitor,
) -> Result<Option<(Computed, usize)>> {
    let Op::Aggregate { function, groups } = &node.op else { return Ok(None) };
    // An attempt that is given up would have called the user functions for nothing.
    let is_wrangled = source.inputs.iter().any(|input| matches!(input, Input::Wrangled(_)));
    if is_wrangled && program.tables.iter().any(|table| table.user_functions().next().is_some()) {
        return Ok(None);
    }
    read(program, name, source, monitor, |reader, progress, _| {
        Ok(exl_kernel::aggregate_while_reading(&node.dims, function, groups, source, reader, progress)?)
    })
}

pub fn read_mapping(program: &Program, name: &Name, monitor: &Monitor) -> Result<Mapping> {
    let mapping = program.mappings.iter().find(|mapping| mapping.name == *name);
    let mapping = mapping.ok_or_else(|| Error::lacking("mapping", name))?;
    let (source, origin) = (&mapping.source, &mapping.origin);
    read(program, name, source, monitor, |reader, progress, _| Ok(exl_kernel::load_mapping(source, reader, progress)?))
        .map_err(|error| error.in_statement(name, origin))
}

/// The mappings that a kernel has been given.
#[derive(Default)]
pub struct LoadedMappings(FxHashSet<Name>);

impl LoadedMappings {
    /// Reads those that it lacks.
    pub fn load(&mut self, names: Vec<&Name>, kernel: &mut Kernel, program: &Program, monitor: &Monitor) -> Result<()> {
        for name in names {
            if self.0.insert(name.clone()) {
                kernel.add_mapping(name.clone(), read_mapping(program, name, monitor)?);
            }
        }
        Ok(())
    }
}
