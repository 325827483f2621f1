//! `exl lake index`.

use std::io::{self, Write};
use std::path::PathBuf;

use exl_lake::graph::IndicatorId;
use exl_lake::index::{Entry, Index, Unreadable};
use exl_lake::profile::Profile;
use exl_model::names::listed;
use exl_model::report::{counted, grouped};
use serde_json::{Map, Value, json};

use super::Project;
use crate::terminal::{Columns, Format, printable};

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

/// What a file's tables show together. Each pair is a column and what it is.
#[derive(Default)]
struct Summary<'a> {
    file: &'a str,
    rows: u64,
    levels: Vec<(&'a str, String)>,
    measures: Vec<(&'a str, String)>,
    suggestions: Vec<(&'a str, String)>,
    notes: Vec<&'a str>,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let project = Project::open(&args.path, true)?;
    let (updated, index) = (project.update()?, &project.index);
    let summaries = Vec::from_iter(updated.entries.iter().filter_map(|entry| Summary::of(index, entry)));
    let unreadable =
        Vec::from_iter(updated.entries.iter().filter_map(|entry| Some((&entry.file, entry.tables.as_ref().err()?))));
    let mut out = io::BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Text => write_table(&summaries, &mut out)?,
        Format::Json => {
            let failure = |(file, fault): &(&String, &Unreadable)| json!({"file": file, "message": fault.message});
            let (sources, unreadable) = (
                Value::from_iter(summaries.iter().map(Summary::json)),
                Value::from_iter(unreadable.iter().map(failure)),
            );
            writeln!(out, "{:#}", json!({"sources": sources, "unreadable": unreadable, "read": updated.read}))?;
        }
    }
    out.flush()?;

    for (file, Unreadable { message, options }) in &unreadable {
        eprintln!("warning: {}", printable(message));
        if !options.is_empty() {
            let lines = options.iter().map(|option| format!("`{} = '{option}'`", json!(file)));
            eprintln!("help: under [lake.options], try {}", printable(&listed(lines, "or")));
        }
    }
    let tables =
        updated.entries.iter().flat_map(|entry| entry.tables.iter().flatten().map(|table| (&*entry.file, table)));
    for key in index.measures.idle_rules(&Vec::from_iter(tables)) {
        eprintln!("warning: \"{}\" in [lake.measures] names no column of the lake", printable(key));
    }
    let (files, unchanged) = (updated.entries.len(), updated.entries.len() - updated.read);
    let [read, unchanged, unreadable] =
        [updated.read - unreadable.len(), unchanged, unreadable.len()].map(|count| grouped(count as u64));
    eprintln!("indexed {}: {read} read, {unchanged} unchanged, {unreadable} unreadable", counted(files as u64, "file"));
    Ok(())
}

impl<'a> Summary<'a> {
    fn of(index: &Index, entry: &'a Entry) -> Option<Summary<'a>> {
        let (graph, tables) = (&index.graph, entry.tables.as_ref().ok()?);
        let mut summary = Summary { file: &entry.file, ..Summary::default() };
        for table in tables {
            let pair = |column: usize, indicator: IndicatorId| {
                (&*table.headings[column], graph.indicators[indicator].name.to_string())
            };
            let levels = table
                .levels
                .iter()
                .map(|found| (&*table.headings[found.column], graph.levels[found.level].full_name()));
            let levels = Vec::from_iter(levels.filter(|level| !summary.levels.contains(level)));
            summary.levels.extend(levels);
            let measures = table.measures.iter().zip(index.measures.indicators(&entry.file, table));
            summary.measures.extend(measures.filter_map(|(measure, indicator)| Some(pair(measure.column, indicator?))));
            let suggestions = index.measures.suggestions(graph, &entry.file, table);
            summary.suggestions.extend(suggestions.into_iter().map(|(column, indicator)| pair(column, indicator)));
            let notes =
                Vec::from_iter(table.notes.iter().map(String::as_str).filter(|note| !summary.notes.contains(note)));
            summary.notes.extend(notes);
        }
        // Of the tables in nested JSON, the one that counts is the longest of those that have most to give.
        let worth =
            |table: &Profile| (!table.measures.is_empty(), !table.numeric.is_empty(), table.levels.len(), table.rows);
        Some(Summary { rows: tables.iter().map(worth).max().map_or(0, |(.., rows)| rows), ..summary })
    }

    fn json(&self) -> Value {
        let object = |pairs: &[(&str, String)]| {
            Map::from_iter(pairs.iter().map(|(column, name)| (column.to_string(), json!(name))))
        };
        json!({
            "file": self.file,
            "rows": self.rows,
            "levels": object(&self.levels),
            "measures": object(&self.measures),
            "suggestions": object(&self.suggestions),
            "notes": self.notes,
        })
    }
}

fn write_table(summaries: &[Summary<'_>], out: &mut impl Write) -> io::Result<()> {
    let mut table = Columns::new(&["file", ">rows", "column", "is"]);
    for summary in summaries {
        let mut pairs =
            summary.levels.iter().chain(&summary.measures).map(|(column, name)| [column.to_string(), name.clone()]);
        table.push([summary.file.into(), grouped(summary.rows)].into_iter().chain(pairs.next().unwrap_or_default()));
        pairs.for_each(|pair| table.push([String::new(), String::new()].into_iter().chain(pair)));
    }
    table.write(out)?;
    let notes =
        summaries.iter().flat_map(|summary| summary.notes.iter().map(|note| format!("{}: {note}", summary.file)));
    let suggestions = summaries.iter().flat_map(|summary| {
        let line = |(column, name): &(&str, String)| {
            format!("{} = {}", json!(format!("{}:{column}", summary.file)), json!(name))
        };
        summary.suggestions.iter().map(line)
    });
    let sections = [
        ("", Vec::from_iter(notes)),
        (
            "These have similar names. Copy those that are right under [lake.measures] in exl.toml:\n",
            suggestions.collect(),
        ),
    ];
    for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        write!(out, "\n{title}")?;
        lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    Ok(())
}
