//! `exl lake query`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{anyhow, bail};
use exl_lake::Lake;
use exl_lake::index::Entry;
use exl_lake::search::{self, Answer, Coverage, Part, Query, Solution};
use exl_model::report::{counted, grouped};
use serde_json::{Value, json};

use super::{Project, emit};
use crate::terminal::{Format, printable};

const SOLUTIONS_SHOWN: usize = 10;
const MEMBERS_SHOWN: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// An indicator of the knowledge graph
    indicator: String,
    /// A file or folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The levels of the result, such as Geo.Country,Time.Day
    #[arg(long, value_name = "LEVEL,LEVEL", value_delimiter = ',', required = true)]
    by: Vec<String>,
    /// Write the program of a solution to this file
    #[arg(long, value_name = "FILE.exl")]
    emit: Option<PathBuf>,
    /// The solution to write, by its number [default: 1]
    #[arg(long, value_name = "N", requires = "emit")]
    solution: Option<NonZeroUsize>,
    /// Show every solution that was kept, and not only the first ten
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn execute(args: Args) -> anyhow::Result<()> {
    let project = Project::open(&args.path, false)?;
    let graph = &project.index.graph;
    let query = Query::parse(graph, &args.indicator, &args.by).map_err(|cause| anyhow!(cause))?;
    let related = search::related(graph, query.indicator);
    let lake = project.index.lake(entries(&project, args.emit.is_some())?, |indicator| related.contains(&indicator))?;
    let answer = search::search(&lake, &query);
    let report = Report { lake: &lake, query: &query, answer: &answer };

    let number = args.solution.map_or(1, NonZeroUsize::get);
    let mut out = io::BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Json => writeln!(out, "{:#}", report.json())?,
        Format::Text if args.emit.is_some() => report.write(number..=number, &mut out)?,
        Format::Text => report.write(1..=if args.all { usize::MAX } else { SOLUTIONS_SHOWN }, &mut out)?,
    }
    out.flush()?;
    let found = answer.solutions.len();
    if found == 0 {
        eprintln!("the lake cannot give {} by {}:", graph.indicators[query.indicator].name, query.levels_text(graph));
        answer.gaps.iter().for_each(|gap| eprintln!("  {}", printable(gap)));
    } else if found > SOLUTIONS_SHOWN && args.format == Format::Text && !args.all && args.emit.is_none() {
        eprintln!("--all shows {} more", found - SOLUTIONS_SHOWN);
    }
    if answer.is_cut_short {
        eprintln!("there are too many ways to try them all, so one with more rows may have been missed");
    }
    match (&args.emit, answer.solutions.get(number - 1)) {
        (None, _) => Ok(()),
        (Some(file), Some(solution)) => emit::write(&project, &lake, &query, solution, file),
        (Some(_), None) => {
            bail!("there is no solution {number} to write: the query has {}", counted(found as u64, "solution"))
        }
    }
}

/// A query reads no data file, unless the index cannot answer it or a program must fit the files as they are now.
fn entries(project: &Project, must_be_current: bool) -> anyhow::Result<Vec<Entry>> {
    let entries = if must_be_current { vec![] } else { project.index.entries() };
    if entries.is_empty() || !entries.iter().all(|entry| project.index.fits(entry)) {
        return Ok(project.update()?.entries);
    }
    if let [first, others @ ..] = &project.index.changes(&entries)[..] {
        let others = if others.is_empty() {
            String::new()
        } else {
            format!(" and {}", counted(others.len() as u64, "other file"))
        };
        eprintln!("warning: the index is out of date for {}{others}; run `exl lake index`", printable(first));
    }
    Ok(entries)
}

struct Report<'a> {
    lake: &'a Lake,
    query: &'a Query,
    answer: &'a Answer,
}

impl Report<'_> {
    /// Its indicator, its file and its column.
    fn origin(&self, part: &Part) -> [&str; 3] {
        let source = &self.lake.sources[part.source];
        let column = &source.profile.headings[source.profile.measures[part.measure].column];
        [&self.lake.graph.indicators[part.indicator].name, &source.file, column]
    }

    fn json(&self) -> Value {
        let part =
            |[indicator, file, column]: [&str; 3]| json!({"indicator": indicator, "file": file, "column": column});
        let solution = |solution: &Solution| {
            json!({
                "formula": self.lake.graph.text_of(&solution.formula),
                "sources": solution.files(self.lake),
                "rows": solution.rows,
                "parts": Value::from_iter(solution.parts.iter().map(|found| part(self.origin(found)))),
            })
        };
        let solutions = Value::from_iter(self.answer.solutions.iter().map(solution));
        json!({"solutions": solutions, "missing": self.answer.gaps, "exhaustive": !self.answer.is_cut_short})
    }

    fn write(&self, numbers: std::ops::RangeInclusive<usize>, out: &mut impl Write) -> io::Result<()> {
        let graph = &self.lake.graph;
        for (number, solution) in (1..).zip(&self.answer.solutions).filter(|(number, _)| numbers.contains(number)) {
            let mut lines = vec![("rows".to_string(), grouped(solution.rows))];
            let origins = solution.parts.iter().map(|part| self.origin(part));
            lines.extend(
                origins.map(|[indicator, file, column]| (indicator.into(), format!("{file}, column \"{column}\""))),
            );
            let coverage = self.query.levels.iter().zip(self.answer.coverage(graph, self.query, solution));
            lines.extend(coverage.map(|(&level, coverage)| (graph.levels[level].full_name(), describe(&coverage))));

            let gap = if number > *numbers.start() { "\n" } else { "" };
            writeln!(out, "{gap}{number}. {}", printable(&graph.text_of(&solution.formula)))?;
            let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
            lines
                .iter()
                .try_for_each(|(label, text)| writeln!(out, "   {}", printable(&format!("{label:width$}  {text}"))))?;
        }
        Ok(())
    }
}

fn describe(coverage: &Coverage) -> String {
    match coverage {
        Coverage::Periods(first, last, count) => {
            let span = counted((last.ordinal - first.ordinal + 1) as u64, first.frequency.name());
            format!("{} of {span} from {first} to {last}", grouped(*count as u64))
        }
        Coverage::Members(members, all) => {
            let shown =
                members.iter().take(MEMBERS_SHOWN).map(|(member, rows)| format!("{member} ({})", grouped(*rows)));
            let shown = Vec::from_iter(shown.chain((members.len() > MEMBERS_SHOWN).then(|| "…".into())));
            format!("{} of {}: {}", grouped(members.len() as u64), counted(*all as u64, "member"), shown.join(", "))
        }
    }
}
