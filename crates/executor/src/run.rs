//! Computes the results, checks the assertions, and publishes.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use exl_data::write::{self, OutputFormat};
use exl_kernel::{Cube, Listing, Verdict};
use exl_mappings::Graph;
use exl_model::Name;
use exl_model::expr::NodeId;
use exl_model::names::file_name;
use exl_model::program::Program;
use exl_model::report::{CubeReport, Preview};
use exl_model::settings::EMBEDDED;
use exl_model::step::{Activity, Step};

use crate::evaluation::Evaluation;
use crate::inputs::Inputs;
use crate::staging::{Staged, Staging};
use crate::{Elsewhere, Error, Monitor, Result, input_files, record, sample, shown};

/// The rows of each result that are kept to be shown.
const SAMPLE_ROWS: usize = 5;

pub struct Options {
    pub out: PathBuf,
    pub format: OutputFormat,
}

#[derive(Default)]
pub struct Outcome {
    /// False if an `assert` failed. Then only the offenders were written.
    pub is_published: bool,
    /// In the order of the program's results.
    pub results: Vec<Written>,
    pub cubes: Vec<CubeReport>,
    /// In the program's order.
    pub assertions: Vec<Checked>,
}

pub struct Written {
    /// Among the program's results.
    position: usize,
    pub path: PathBuf,
    pub sample: Preview,
}

pub struct Checked {
    /// Among the program's assertions.
    pub position: usize,
    pub verdict: Verdict,
    /// The file of offenders, if it failed.
    pub path: Option<PathBuf>,
}

/// A position in the program's assertions or results.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Assertion(usize),
    Result(usize),
}

pub fn run<'a>(
    graph: &'a Graph,
    options: &Options,
    elsewhere: Option<&'a mut dyn Elsewhere>,
    monitor: &'a Monitor,
) -> Result<Outcome> {
    let program = graph.program;
    let inputs = Inputs::new(input_files(program)?);
    let paths = Paths::new(program, options);
    paths.check(&inputs)?;
    let results = result_nodes(graph)?;
    let mut taken = results.clone();
    for (position, operands) in graph.assertions.iter().enumerate() {
        let handed = elsewhere.as_ref().and_then(|elsewhere| elsewhere.check_inputs(position));
        taken.extend(handed.as_ref().unwrap_or(operands));
    }
    let mut run = Run {
        program,
        format: options.format,
        monitor,
        evaluation: Evaluation::new(graph, &taken, elsewhere, monitor),
        staging: Staging::new(&options.out)?,
        paths,
        outcome: Outcome { is_published: true, ..Outcome::default() },
        staged_results: Vec::new(),
        staged_checks: Vec::new(),
        sheets: Vec::new(),
    };
    // Inside the pool, work that is too small to split runs without a hand-over to another thread.
    let computed = rayon::scope(|_| {
        goals_in_order(graph, &results).into_iter().try_for_each(|goal| match goal {
            Goal::Assertion(position) => run.check(position),
            Goal::Result(position) => run.compute(position, results[position]),
        })
    });
    // A half-written file explains any other fault.
    inputs.ensure_unchanged(|| input_files(program)).and(computed)?;
    run.publish(&inputs.files, &options.out)
}

pub(crate) fn result_nodes(graph: &Graph) -> Result<Vec<NodeId>> {
    let node = |name: &Name| graph.cube(name).ok_or_else(|| Error::lacking("cube", name));
    graph.program.results.iter().map(node).collect()
}

/// Each as soon as the cubes that it names exist, so that none is held longer than it must be.
fn goals_in_order(graph: &Graph, results: &[NodeId]) -> Vec<Goal> {
    let results = results.iter().enumerate().map(|(position, &node)| (Some(node), Goal::Result(position)));
    let assertions = graph.program.assertions.iter().enumerate().map(|(position, assertion)| {
        (assertion.check.expr.cubes().filter_map(|name| graph.cube(name)).max(), Goal::Assertion(position))
    });
    let mut goals: Vec<(Option<NodeId>, Goal)> = results.chain(assertions).collect();
    goals.sort_unstable();
    goals.into_iter().map(|(_, goal)| goal).collect()
}

struct Run<'a> {
    program: &'a Program,
    format: OutputFormat,
    monitor: &'a Monitor,
    evaluation: Evaluation<'a>,
    staging: Staging,
    paths: Paths,
    outcome: Outcome,
    staged_results: Vec<Staged>,
    staged_checks: Vec<Staged>,
    /// The results that wait for the one workbook, with their positions.
    sheets: Vec<(usize, Listing)>,
}

impl Run<'_> {
    fn check(&mut self, position: usize) -> Result<()> {
        let assertion = &self.program.assertions[position];
        let verdict = self.evaluation.check(position)?;
        let path = (!verdict.passed).then(|| self.paths.checks[position].clone());
        if let Some(path) = &path {
            let write =
                |file: &mut File| write_listings(&[(&assertion.name, &verdict.offenders)], OutputFormat::Csv, file);
            self.staged_checks.push(self.staging.write(path, write)?);
            self.outcome.is_published &= !assertion.is_fatal;
        }
        self.outcome.assertions.push(Checked { position, verdict, path });
        Ok(())
    }

    fn compute(&mut self, position: usize, node: NodeId) -> Result<()> {
        let cube = self.evaluation.take(node)?;
        if !self.outcome.is_published {
            return Ok(());
        }
        let name = &self.program.results[position];
        self.monitor.begin("writing", name);
        self.monitor.measure(Step::new(Activity::Write, name, EMBEDDED), |step| self.stage(position, cube, step))
    }

    fn stage(&mut self, position: usize, cube: Cube, step: &mut Step) -> Result<()> {
        let (name, path) = (&self.program.results[position], &self.paths.results[position]);
        step.rows_in = Some(cube.len() as u64);
        self.evaluation.elsewhere.iter_mut().try_for_each(|elsewhere| elsewhere.stage(name, &cube))?;
        let listing = Listing::new(cube)?;
        self.outcome.results.push(Written {
            position,
            path: path.clone(),
            sample: sample(name, &listing, SAMPLE_ROWS),
        });
        if self.format == OutputFormat::Xlsx {
            self.sheets.push((position, listing));
        } else {
            let write = |file: &mut File| {
                write_listings(&[(name, &listing)], self.format, file)?;
                step.bytes = Some(file.metadata()?.len());
                Ok(())
            };
            self.staged_results.push(self.staging.write(path, write)?);
        }
        Ok(())
    }

    fn publish(mut self, read: &[PathBuf], out: &Path) -> Result<Outcome> {
        let (program, paths) = (self.program, &self.paths);
        let (outcome, staging) = (&mut self.outcome, &mut self.staging);
        outcome.cubes = self.evaluation.reports();
        outcome.results.sort_by_key(|result| result.position);
        outcome.assertions.sort_by_key(|checked| checked.position);
        let passed = outcome.assertions.iter().filter(|checked| checked.verdict.passed);
        let mut outdated: Vec<PathBuf> = passed.map(|checked| paths.checks[checked.position].clone()).collect();
        let mut files = self.staged_checks;
        if outcome.is_published {
            files.append(&mut self.staged_results);
            if !self.sheets.is_empty() {
                self.sheets.sort_by_key(|(position, _)| *position);
                let sheets: Vec<_> = self.sheets.iter().map(|(at, sheet)| (&program.results[*at], sheet)).collect();
                files.push(staging.write(&paths.results[0], |file| write_listings(&sheets, OutputFormat::Xlsx, file))?);
            }
            files.push(staging.write(&paths.record, |file| record::write(program, read, out, outcome, file))?);
            // A run that is killed between two renames must not leave a record of other files than those there.
            outdated.push(paths.record.clone());
            self.evaluation.elsewhere.iter_mut().try_for_each(|elsewhere| elsewhere.commit())?;
        } else {
            outcome.results.clear();
        }
        self.staging.publish(&outdated, &files)?;
        Ok(self.outcome)
    }
}

/// Only a workbook holds more than one.
fn write_listings(listings: &[(&Name, &Listing)], format: OutputFormat, file: &mut File) -> io::Result<()> {
    let fillers: Vec<_> = listings.iter().map(|(_, listing)| listing.key_filler()).collect();
    let outputs: Vec<_> = listings.iter().zip(&fillers).map(|((name, rows), keys)| rows.output(name, keys)).collect();
    match format {
        OutputFormat::Xlsx => write::workbook(&outputs, file),
        _ => write::write(&outputs[0], format, file),
    }
}

/// Every file that a run may write or remove.
struct Paths {
    results: Vec<PathBuf>,
    checks: Vec<PathBuf>,
    record: PathBuf,
}

impl Paths {
    fn new(program: &Program, Options { out, format }: &Options) -> Paths {
        let result = |name: &Name| match format {
            OutputFormat::Xlsx => out.join("results.xlsx"),
            _ => out.join(file_name(name, format.extension())),
        };
        let checks =
            program.assertions.iter().map(|assertion| out.join("checks").join(file_name(&assertion.name, "csv")));
        Paths {
            results: program.results.iter().map(result).collect(),
            checks: checks.collect(),
            record: out.join(record::FILE_NAME),
        }
    }

    fn check(&self, inputs: &Inputs) -> Result<()> {
        for path in self.results.iter().chain(&self.checks).chain([&self.record]) {
            inputs.refuse_to_overwrite(path)?;
            if path.is_dir() {
                return Err(Error::new(format!("cannot write {}: a folder is in the way", shown(path)))
                    .with_help("choose another folder with `--out`, or another name"));
            }
        }
        Ok(())
    }
}
