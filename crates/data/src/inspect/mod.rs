//! What a bounded sample of a source shows.

mod contents;
mod infer;
mod profile;

use std::collections::BTreeSet;

use exl_model::schema::Member;
use exl_model::source::{Input, Inspection, Source, SourcePart, Structure};

pub use self::contents::contents;
pub(crate) use self::infer::snake_case;
use crate::formats::{Extent, Opened};
use crate::read::{self, Reader};
use crate::{DataFile, Error, Progress, Result};

/// How many files of one glob are opened.
const FILES: usize = 4;

/// Checks a declaration against the start of its files, and infers its structure if it has none. Inputs that are not
/// files are skipped.
pub fn inspect(source: &Source) -> Inspection {
    let mut inspection = Inspection::default();
    let mut errors: Vec<(usize, Error)> = vec![];
    let mut inputs = vec![];
    for (position, input) in source.inputs.iter().enumerate() {
        let Input::File { folder, path } = input else { continue };
        match read::source_files(folder, path) {
            Ok(files) => inputs.push((position, files)),
            Err(error) => errors.push((position, error)),
        }
    }
    inspection.files = inputs.iter().flat_map(|(_, files)| files).filter_map(|file| file.path.clone()).collect();

    let mut source = source.clone();
    if let (None, Some((position, files))) = (&source.structure, inputs.first()) {
        match infer_from(&source, files, &mut inspection.columns) {
            Ok(structure) => inspection.inferred = Some(structure),
            Err(error) => errors.push((*position, error)),
        }
        source.structure.clone_from(&inspection.inferred);
    }
    if let Some(structure) = &source.structure {
        let mut members = vec![BTreeSet::new(); structure.keys.len()];
        for (position, files) in inputs {
            let faults = try_on(&source, files, &mut inspection.columns, &mut members).err().unwrap_or_default();
            errors.extend(faults.into_iter().map(|error| (position, error)));
        }
        inspection.members = members.into_iter().map(Vec::from_iter).collect();
    }

    for (input, mut error) in errors {
        if inspection.inferred.is_some() {
            // There is no written dimension or measure to show it on.
            error.part.take_if(|part| matches!(part, SourcePart::Key(_) | SourcePart::Measure));
        }
        let problem = error.into_problem(input);
        if !inspection.problems.iter().any(|earlier| earlier.part == problem.part) {
            inspection.problems.push(problem);
        }
    }
    inspection
}

fn open(source: &Source, file: &DataFile, columns: &mut Vec<String>) -> Result<Opened> {
    let opened = Opened::file(file, &source.options, &read::expected(source), Extent::Sample, &Progress::default())?;
    if columns.is_empty() {
        columns.extend(opened.headings.names.iter().filter(|name| !name.is_empty()).cloned());
    }
    Ok(opened)
}

fn infer_from(source: &Source, files: &[DataFile], columns: &mut Vec<String>) -> Result<Structure> {
    for file in files.iter().take(FILES) {
        let opened = open(source, file, columns)?;
        let headings = opened.headings.clone();
        let rows = read::sample_rows(source, file, opened).map_err(|error| error.in_file(&file.name))?;
        if !rows.is_empty() {
            return infer::structure(&headings, &rows, &source.options).map_err(|error| error.in_file(&file.name));
        }
    }
    Err(Error::new("the file is empty: it has no rows of data to infer a structure from").in_file(&files[0].name))
}

/// Stops at the first file with a fault, since the others of a glob are likely to repeat it.
fn try_on(
    source: &Source,
    files: Vec<DataFile>,
    columns: &mut Vec<String>,
    members: &mut [BTreeSet<Member>],
) -> Result<(), Vec<Error>> {
    let sampled: Vec<DataFile> = files.into_iter().take(FILES).collect();
    let reader = Reader::sampling(source, sampled.clone()).map_err(|error| vec![error])?;
    for (stream, file) in sampled.iter().enumerate() {
        let opened = open(source, file, columns).map_err(|error| vec![error])?;
        if !opened.headings.names.is_empty() {
            let named = |errors: Vec<Error>| Vec::from_iter(errors.into_iter().map(|error| error.in_file(&file.name)));
            reader.sample(stream, opened, members).map_err(named)?;
        }
    }
    Ok(())
}
