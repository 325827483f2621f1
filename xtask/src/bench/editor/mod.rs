//! The language server beside `ty server`, on projects of the same shape.

mod client;
mod document;
mod project;
mod requests;
mod session;
mod wrangle;

use std::fs;
use std::time::Instant;

use anyhow::Result;

use self::project::{EXL, PYTHON, Project, Shape};
use self::session::{Session, median_of};
use super::{Bench, Case, Contender};

const FRAME_MILLISECONDS: f64 = 1000.0 / 60.0;
const MOST_MEGABYTES: f64 = 300.0;
/// How far memory may grow over a long session and count as flat.
const FLAT: f64 = 1.1;

pub fn run(bench: &mut Bench) {
    for statements in [2_000, 10_000] {
        bench.case(&format!("editor/one-file-of-{statements}"), |case| {
            time_shape(case, Shape { files: 1, statements: case.scaled(statements) })
        });
    }
    bench.case("editor/2000-files-of-50", |case| time_shape(case, Shape { files: case.scaled(2_000), statements: 50 }));
    bench.case("editor/long-session", long_session);
    bench.case("editor/wrangle-source-of-1-GB", wrangle::compare_sources);
    requests::run(bench);
}

struct Timings {
    cold_start: f64,
    megabytes: f64,
    /// Keystrokes that have a goal.
    keystrokes: [(&'static str, f64); 2],
    harder_edits: [(&'static str, f64); 2],
    requests: Vec<(&'static str, f64)>,
}

fn take_timings(server: &Contender, project: &Project, requests: &[&'static str]) -> Result<Timings> {
    let cold_start = Session::cold_start(server, project)?;
    let mut session = Session::start(server, project)?;
    let megabytes = session.client.settle()?;
    let keystrokes = [
        ("keystroke to diagnostics: a number", session.change_a_number()?),
        ("keystroke to diagnostics: a mistake and its fix", session.break_and_mend_a_name()?),
    ];
    let mut answers = Vec::new();
    for &request in requests {
        answers.push((request, session.ask(&format!("textDocument/{request}"))?));
    }
    let harder_edits = [
        ("typing a new statement's name", session.type_a_new_name()?),
        ("changing the type of what all others depend on", session.retype_the_root()?),
    ];
    Ok(Timings { cold_start, megabytes, keystrokes, harder_edits, requests: answers })
}

fn time_shape(case: &mut Case, shape: Shape) -> Result<()> {
    let project = Project::create(case, &EXL, shape)?;
    let ours = take_timings(&case.exl(&["lsp"]), &project, &["hover", "completion", "inlayHint", "codeLens"])?;
    let ty = Contender::new("ty", "ty", &["server"]);
    let theirs =
        case.admits(&ty).then(|| take_timings(&ty, &Project::create(case, &PYTHON, shape)?, &[])).transpose()?;
    let of_ty = |pick: &dyn Fn(&Timings) -> f64| theirs.as_ref().map(|timings| ("ty", pick(timings)));

    let is_one_file = shape.files == 1;
    let start_of_ty = of_ty(&|timings| timings.cold_start);
    compare(case, "cold start", ours.cold_start, start_of_ty, is_one_file.then_some(1.0));
    if !is_one_file {
        compare(case, "cold start", ours.cold_start, Some(("reading the files", reading_time(&project)?)), Some(10.0));
    }
    for (index, (what, time)) in ours.keystrokes.into_iter().enumerate() {
        let most = if is_one_file { 0.2 } else { 1.0 };
        compare(case, what, time, of_ty(&|timings| timings.keystrokes[index].1), Some(most));
    }
    for (index, (what, time)) in ours.harder_edits.into_iter().enumerate() {
        compare(case, what, time, of_ty(&|timings| timings.harder_edits[index].1), None);
    }
    for (what, time) in ours.requests {
        case.figure(what, format!("{time:.2} ms"), "one frame at 60 Hz", Some(time <= FRAME_MILLISECONDS));
    }
    let goal = format!("under {MOST_MEGABYTES} MB");
    case.figure("memory", format!("{:.0} MB", ours.megabytes), &goal, Some(ours.megabytes < MOST_MEGABYTES));
    Ok(())
}

/// `most` is the goal, as a multiple of the other's time.
fn compare(case: &mut Case, what: &str, ours: f64, other: Option<(&str, f64)>, most: Option<f64>) {
    let Some((name, theirs)) = other else {
        return case.figure(what, format!("{ours:.2} ms"), "", None);
    };
    let goal = most.map(|most| format!("at most {most}x")).unwrap_or_default();
    let value = format!("{ours:.2} ms, {:.3}x {name} ({theirs:.2} ms)", ours / theirs);
    case.figure(what, value, &goal, most.map(|most| ours <= theirs * most));
}

fn reading_time(project: &Project) -> Result<f64> {
    median_of(5, |_| {
        let start = Instant::now();
        for entry in fs::read_dir(&project.folder)? {
            fs::read_to_string(entry?.path())?;
        }
        Ok(start.elapsed())
    })
}

fn long_session(case: &mut Case) -> Result<()> {
    let project = Project::create(case, &EXL, Shape { files: 1, statements: 2_000 })?;
    let mut session = Session::start(&case.exl(&["lsp"]), &project)?;
    let (warm_up, edits) = (200, case.scaled(10_000));
    session.edit_without_pause(0..warm_up)?;
    let before = session.client.settle()?;
    session.edit_without_pause(warm_up..warm_up + edits)?;
    let after = session.client.settle()?;
    let value = format!("{before:.1} MB, then {after:.1} MB");
    case.figure(&format!("memory over {edits} edits"), value, "flat within a tenth", Some(after <= before * FLAT));
    Ok(())
}
