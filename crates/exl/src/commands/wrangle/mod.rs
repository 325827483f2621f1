//! `exl wrangle`.

mod functions;
mod load;
mod output;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, bail};
use exl_analysis::Language;
use exl_data::wrangle::{Content, Stream, Survey};
use exl_data::{DataFile, Format, Progress};
use exl_executor::{Farm, Scratch};
use exl_kernel::wrangle::{Pipeline, Tables};
use exl_model::wrangle::{Extent, FileSource, Table, TableSource};

use self::load::{Loader, Script};
use self::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The wrangle file
    file: PathBuf,
    /// Read this file or glob in place of the file's `from`; `-` is standard input
    input: Option<String>,
    /// Write the JSON Lines to this file, which appears only when it is complete
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    if Language::of(&args.file).is_some_and(|language| language != Language::Wrangle) {
        bail!(crate::project::Usage(format!("{} is not a wrangle file", args.file.display())));
    }
    let mut script = Script::read(&args.file)?;
    let output = args.output.as_deref();
    let own = script.source();
    let files = match (args.input.as_deref(), &own) {
        (Some("-"), _) => vec![DataFile::stdin()],
        (Some(input), _) => DataFile::find(Path::new(""), input)?,
        (None, Some(source)) => exl_data::wrangle::files(source).unwrap_or_default(),
        (None, None) => vec![],
    };
    let is_piped = files.iter().any(DataFile::is_pipe);
    let is_done = if args.input.is_none() && !is_piped {
        run_as_written(script, output)?
    } else {
        script.forget_tables();
        let source = own.unwrap_or_default();
        match &files[..] {
            [pipe] if is_piped && pipe.format(&source.options)?.is_some_and(|format| format != Format::Json) => {
                run_spooled(&script, &source, pipe, output)?
            }
            _ if is_piped => run_piped(&script, &source, files, output)?,
            _ => run_on_files(&script, &source, files, output)?,
        }
    };
    Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Each of these gives false after it has shown errors.
fn run_as_written(script: Script, output: Option<&Path>) -> anyhow::Result<bool> {
    let mut loader = Loader::load(&script, Extent::Bounded)?;
    if loader.selects_unseen_fields() {
        loader = Loader::load(&script, Extent::Whole)?;
    }
    let Some(tables) = loader.tables()? else { return Ok(false) };
    if tables.last().is_some_and(|table| table.source == TableSource::Unnamed) {
        let message =
            format!("{} has no `from`, so name its input after it, or `-` for standard input", script.path.display());
        bail!(crate::project::Usage(message));
    }
    let mut out = Output::open(output, tables.iter().flat_map(|table| table.inputs.iter().chain([&table.file])))?;
    Tables::new(&tables, Farm::default().functions()).write_lines(&script.name, &mut out)?;
    out.finish().map(|()| true)
}

fn run_on_files(
    script: &Script,
    source: &FileSource,
    files: Vec<DataFile>,
    output: Option<&Path>,
) -> anyhow::Result<bool> {
    let mut sample = Survey::of_files(source, files.clone(), Extent::Bounded);
    if script.check(&sample).selects_unseen_fields {
        sample = Survey::of_files(source, files.clone(), Extent::Whole);
    }
    if let Some(problem) = &sample.problem {
        bail!("{}{}", problem.message, problem.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default());
    }
    let Some(table) = script.shown(script.check(&sample))? else { return Ok(false) };
    let mut out = Output::open(output, sample.files.iter().chain([&script.path]))?;
    let pipeline = pipeline(table);
    let mut stream = Stream::new(source, files, Extent::Whole, &Progress::default()).wanting(pipeline.wanted());
    pipeline.write_lines(|| stream.next_piece(), &mut out)?;
    out.finish().map(|()| true)
}

/// A table is read more than once, since a whole column settles the type of its cells.
fn run_spooled(script: &Script, source: &FileSource, pipe: &DataFile, output: Option<&Path>) -> anyhow::Result<bool> {
    let scratch = Scratch::new()?;
    let path = scratch.path().join("input");
    let copied = File::create(&path).and_then(|mut copy| match &pipe.path {
        Some(path) => std::io::copy(&mut File::open(path)?, &mut copy),
        None => std::io::copy(&mut std::io::stdin(), &mut copy),
    });
    copied.with_context(|| format!("cannot keep a copy of {}", pipe.name))?;
    run_on_files(script, source, vec![DataFile { path: Some(path), name: pipe.name.clone() }], output)
}

/// A pipe is read once. Its first block is the sample, and fields that it lacks are settled at the end.
fn run_piped(
    script: &Script,
    source: &FileSource,
    files: Vec<DataFile>,
    output: Option<&Path>,
) -> anyhow::Result<bool> {
    let inputs: Vec<PathBuf> = files.iter().filter_map(|file| file.path.clone()).collect();
    let mut stream = Stream::new(source, files, Extent::Whole, &Progress::default());
    let mut survey = Survey::default();
    let mut next = |survey: Option<&mut Survey>| {
        let piece = stream.next_piece()?;
        if let (Some(survey), Some(exl_data::wrangle::Piece { file, content: Content::Json(block) })) = (survey, &piece)
        {
            survey.add_json(block).map_err(|error| error.in_file(file))?;
        }
        Ok::<_, exl_data::Error>(piece)
    };
    let mut first = next(Some(&mut survey))?;
    let checked = script.check(&survey.sample(false));
    let is_unsettled = checked.selects_unseen_fields;
    let Some(table) = (if is_unsettled && checked.table.is_some() { checked.table } else { script.shown(checked)? })
    else {
        return Ok(false);
    };
    let mut out = Output::open(output, inputs.iter().chain([&script.path]))?;
    let pieces = || if first.is_some() { Ok(first.take()) } else { next(is_unsettled.then_some(&mut survey)) };
    pipeline(table).write_lines(pieces, &mut out)?;
    if is_unsettled && script.shown(script.check(&survey.sample(true)))?.is_none() {
        return Ok(false);
    }
    out.finish().map(|()| true)
}

fn pipeline(table: Table) -> Pipeline {
    Pipeline::new(&[Arc::new(table)], Farm::default().functions())
}
