//! A program's sources, read and checked, in the forms that generated code takes them in.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use exl_compile::{input_file, literal_rows};
use exl_data::write::{self, Output, OutputFormat};
use exl_kernel::Columns;
use exl_model::program::{Declared, Definition, Program};
use exl_model::schema::Dimension;
use exl_model::source::{Input, Source, Value, ValuesRow};
use exl_model::{Name, Real};
use rustc_hash::FxHashMap;

use crate::engines::members;
use crate::{Inputs, Monitor, Result, Staging, sources};

/// The rows of a source or a mapping. A mapping's members are one more dimension, called `value`.
struct Loaded<'p> {
    name: &'p Name,
    source: &'p Source,
    dimensions: Vec<Dimension>,
    is_mapping: bool,
    rows: Columns,
}

/// Reads, one at a time, each source whose rows are not in the program.
fn load<'p>(program: &'p Program, monitor: &'p Monitor) -> impl Iterator<Item = Result<Loaded<'p>>> {
    let load = move |Declared { name, origin, source, is_mapping, .. }: Declared<'p>| {
        let structure = source.structure.as_ref().expect("a checked source has a structure");
        let member = structure.measure.ty.map(|ty| Dimension::new("value", ty));
        let dimensions = structure.dims().iter().cloned().chain(member).collect();
        let rows = match is_mapping {
            true => sources::read_mapping(program, name, monitor)?.columns(),
            false => sources::read_cube(program, name, source, monitor)
                .and_then(|computed| Ok(computed.cube.columns()?))
                .map_err(|error| error.in_statement(name, origin))?,
        };
        Ok(Loaded { name, source, dimensions, is_mapping, rows })
    };
    program.sources().filter(|declared| literal_rows(declared.source).is_none()).map(load)
}

/// Writes each as a CSV file that is spelt as results are, and returns the paths.
pub fn write_inputs(program: &Program, folder: &Path, monitor: &Monitor) -> Result<Vec<PathBuf>> {
    let inputs = Inputs::new(sources::input_files(program)?);
    let mut staging = Staging::new(folder)?;
    let write = |loaded: Result<Loaded>| {
        let Loaded { name, source, dimensions, is_mapping, rows } = loaded?;
        let path = folder.join(input_file(name, source));
        inputs.refuse_to_overwrite(&path)?;
        let output = Output {
            name,
            dimensions: &dimensions,
            dictionaries: rows.dictionaries.iter().map(Vec::as_slice).collect(),
            rows: rows.values.len(),
            keys: &|column: usize, range: Range<usize>, out: &mut Vec<i64>| out.extend(&rows.keys[column][range]),
            measures: if is_mapping { Vec::new() } else { vec![("value", &rows.values)] },
        };
        Ok((staging.write(&path, |file| write::write(&output, OutputFormat::Csv, file))?, path))
    };
    let (staged, paths): (Vec<_>, _) = load(program, monitor).map(write).collect::<Result<_>>()?;
    inputs.ensure_unchanged(|| sources::input_files(program))?;
    staging.publish(&[], &staged).map(|()| paths)
}

/// The same program, with the rows of every source written in it.
pub fn with_inputs_inline(program: &Program, monitor: &Monitor) -> Result<Program> {
    let mut sources = FxHashMap::default();
    for loaded in load(program, monitor) {
        let Loaded { name, source, dimensions, is_mapping, rows } = loaded?;
        let row = |row: usize| {
            let mut key = members(&rows, row, dimensions.iter().map(|dimension| dimension.ty));
            let value = key.pop_if(|_| is_mapping).map_or(Value::Number(Real::from(rows.values[row])), Value::Member);
            ValuesRow { key, value }
        };
        let inputs = vec![Input::Values((0..rows.values.len()).map(row).collect())];
        let source = Source { inputs, structure: source.structure.clone(), ..Source::default() };
        sources.insert((name.clone(), is_mapping), Arc::new(source));
    }
    let mut inlined = Program { tables: Vec::new(), ..program.clone() };
    for cube in &mut inlined.cubes {
        if let Some(source) = sources.remove(&(cube.name.clone(), false)) {
            cube.definition = Definition::Source(source);
        }
    }
    for mapping in &mut inlined.mappings {
        if let Some(source) = sources.remove(&(mapping.name.clone(), true)) {
            mapping.source = source;
        }
    }
    Ok(inlined)
}
