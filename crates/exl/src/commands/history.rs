//! `exl history`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use exl_executor::shown;
use exl_model::report::{counted, grouped};
use exl_model::step::{Step, duration, size};
use exl_planner::history::{self, History, Run};
use serde_json::json;

use crate::project;
use crate::terminal::steps::{title, with_slowest};
use crate::terminal::{Columns, Format, printable};

const MOST_BOTTLENECKS: usize = 3;
/// The least share of a run's time that makes a step a bottleneck.
const BOTTLENECK_SHARE: f64 = 0.1;

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of the project
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Show the steps of this run, and not of the latest
    #[arg(long, value_name = "NUMBER")]
    run: Option<u64>,
    /// How many runs to list
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    last: usize,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn execute(args: Args) -> anyhow::Result<ExitCode> {
    let root = project::root(&args.path)?.folder;
    let runs = History::open(&root).and_then(|history| history.map_or(Ok(Vec::new()), |history| history.runs()));
    let runs = runs.with_context(|| format!("cannot read {}", shown(&history::path(&root))))?;
    let position = match args.run {
        Some(number) => {
            runs.iter().position(|run| run.number == number).with_context(|| format!("there is no run {number}"))?
        }
        None => 0,
    };
    let listed = &runs[position..runs.len().min(position.saturating_add(args.last.max(1)))];
    let out = &mut BufWriter::new(io::stdout().lock());
    match (args.format, listed.first()) {
        (Format::Json, _) => writeln!(out, "{:#}", json!({ "runs": listed.iter().map(run_json).collect::<Vec<_>>() }))?,
        (_, None) => eprintln!("no run is recorded yet; `exl run` records each one"),
        (_, Some(run)) => {
            write_runs(listed, out)?;
            write_steps(run, out)?;
            write_bottlenecks(run, &runs[position + 1..], out)?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn started(run: &Run) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(run.started).unwrap_or_default()
}

fn seconds(run: &Run) -> f64 {
    run.micros as f64 / 1e6
}

fn run_json(run: &Run) -> serde_json::Value {
    let step_json = |step: &Step| {
        json!({
            "activity": step.activity, "name": step.name, "engine": step.engine, "workers": step.workers,
            "rows_in": step.rows_in, "rows_out": step.rows_out, "bytes": step.bytes, "time": step.seconds(),
            "peak_memory": step.peak_memory, "failure": step.failure,
        })
    };
    json!({
        "number": run.number, "started": started(run).to_string(), "engine": run.engine, "time": seconds(run),
        "peak_memory": run.peak_memory, "failure": run.failure,
        "steps": run.steps.iter().map(step_json).collect::<Vec<_>>(),
    })
}

fn write_runs(runs: &[Run], out: &mut impl Write) -> io::Result<()> {
    let mut table = Columns::new(&[">run", "started (UTC)", "engine", ">time", ">memory", "outcome"]);
    for run in runs.iter().rev() {
        table.push([
            run.number.to_string(),
            started(run).strftime("%F %T").to_string(),
            run.engine.clone(),
            duration(seconds(run)),
            size(run.peak_memory),
            run.failure.as_deref().map_or("ok".to_owned(), |failure| format!("failed: {}", first_line(failure))),
        ]);
    }
    table.write(out)
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn write_steps(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let (shown, others) = with_slowest(&run.steps, |step| (step.failure.is_some(), step.micros));
    let headings = ["step", "engine", ">workers", ">rows in", ">rows out", ">bytes", ">time", ">memory", ""];
    let mut table = Columns::new(&headings);
    for step in shown {
        table.push([
            title(step.activity, &step.name),
            step.engine.to_string(),
            step.workers.map(|workers| workers.to_string()).unwrap_or_default(),
            step.rows_in.map(grouped).unwrap_or_default(),
            step.rows_out.map(grouped).unwrap_or_default(),
            step.bytes.map(size).unwrap_or_default(),
            duration(step.seconds()),
            step.peak_memory.map(size).unwrap_or_default(),
            step.failure.as_ref().map(|_| "failed".to_owned()).unwrap_or_default(),
        ]);
    }
    writeln!(out, "\nrun {}:", run.number)?;
    table.write(out)?;
    if others > 0 {
        let more = counted(others as u64, "quicker step");
        writeln!(out, "… and {more}, which `--format json` lists")?;
    }
    if let Some(failure) = &run.failure {
        writeln!(out, "\nfailure:")?;
        failure.lines().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    }
    Ok(())
}

fn write_bottlenecks(run: &Run, earlier: &[Run], out: &mut impl Write) -> io::Result<()> {
    let share = |step: &Step| step.seconds() / seconds(run);
    let mut slowest: Vec<&Step> = run.steps.iter().collect();
    slowest.sort_by_key(|step| std::cmp::Reverse(step.micros));
    let count = slowest.iter().take_while(|step| share(step) >= BOTTLENECK_SHARE).count().clamp(1, MOST_BOTTLENECKS);
    for (position, step) in slowest.into_iter().take(count).enumerate() {
        let mut facts = vec![format!("{}, {:.0}% of the run", duration(step.seconds()), share(step) * 100.0)];
        let rows = step.rows_in.or(step.rows_out).filter(|_| step.micros > 0);
        facts.extend(rows.map(|rows| format!("{} a second", counted((rows as f64 / step.seconds()) as u64, "row"))));
        facts.extend(usual_seconds(step, earlier).map(|usual| format!("usually {}", duration(usual))));
        let heading = if position == 0 { "\nbottlenecks:\n" } else { "" };
        writeln!(out, "{heading}  {}: {}", printable(&title(step.activity, &step.name)), facts.join("; "))?;
    }
    Ok(())
}

/// The median of the earlier runs in which the step succeeded.
fn usual_seconds(step: &Step, earlier: &[Run]) -> Option<f64> {
    let is_same = |other: &&Step| (other.activity, &other.name, &other.failure) == (step.activity, &step.name, &None);
    let mut times: Vec<f64> = earlier.iter().flat_map(|run| &run.steps).filter(is_same).map(Step::seconds).collect();
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied()
}
