//! The plan for a project, and the reasons for it.

use std::io::{self, Write};

use exl_model::names::{listed, written};
use exl_model::program::Program;
use exl_model::report::counted;
use exl_model::settings::Engine;
use exl_model::step::{Activity, duration};
use exl_planner::Amount;
use exl_planner::history::History;
use exl_planner::knapsack::{Limits, Totals};
use exl_planner::plan::{self, Plan, Stage, Variant};
use serde_json::json;

use crate::terminal::steps::{title, with_slowest};
use crate::terminal::{Columns, printable};

pub fn choose(program: &Program, limits: Limits) -> anyhow::Result<Plan> {
    let workloads = exl_executor::rehearse(program)?;
    // The samples alone give a plan.
    let runs = History::open(&program.root).ok().flatten().and_then(|history| history.runs().ok()).unwrap_or_default();
    Ok(plan::choose(&workloads, &program.settings, &runs, exl_executor::threads(), limits)?)
}

pub fn write_json(plan: &Plan, limits: Limits, out: &mut impl Write) -> io::Result<()> {
    let choice = |stage: &Stage| {
        let Variant { engine, workers, totals } = stage.chosen;
        json!({
            "stage": title(stage.activity, &stage.name), "variant": format!("{}-{workers}", engine.name()),
            "engine": engine.name(), "workers": workers, "time": totals.time.to_f64(), "cost": totals.cost.to_f64(),
        })
    };
    let plan = json!({
        "choices": plan.stages.iter().map(choice).collect::<Vec<_>>(),
        "time": plan.totals.time.to_f64(),
        "cost": plan.totals.cost.to_f64(),
        "feasible": limits.admit(plan.totals),
        "notes": notes(plan, limits),
    });
    writeln!(out, "{plan:#}")
}

pub fn write_text(plan: &Plan, limits: Limits, out: &mut impl Write) -> io::Result<()> {
    let mut table = Columns::new(&["step", "engine", ">workers", ">time", ">cost", "estimated from"]);
    let figures = |totals: Totals| [duration(totals.time.to_f64()), money(totals.cost)];
    let (shown, others) = with_slowest(&plan.stages, |stage| stage.chosen.totals.time);
    for stage in shown {
        let Variant { engine, workers, totals } = stage.chosen;
        let basis = match stage.runs {
            _ if stage.activity == Activity::Start => String::new(),
            0 => "a sample".to_owned(),
            runs => format!("a sample and {}", counted(runs as u64, "run")),
        };
        let choice = [title(stage.activity, &stage.name), engine.name().to_owned(), workers.to_string()];
        table.push(choice.into_iter().chain(figures(totals)).chain([basis]));
    }
    let total = if others == 0 {
        "total".to_owned()
    } else {
        format!("total, with {}", counted(others as u64, "quicker step"))
    };
    table.push([total, String::new(), String::new()].into_iter().chain(figures(plan.totals)).chain([String::new()]));
    table.write(out)?;
    writeln!(out)?;
    notes(plan, limits).iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
}

/// To three digits, or to the cent if that gives more.
fn money(amount: Amount) -> String {
    let value = amount.to_f64();
    if value == 0.0 { "0".to_owned() } else { format!("{value:.*}", (2.0 - value.log10().floor()).max(2.0) as usize) }
}

fn notes(plan: &Plan, limits: Limits) -> Vec<String> {
    let calling = || plan.stages.iter().filter(|stage| !stage.functions.is_empty());
    let mut notes: Vec<String> = calling().map(reason).collect();
    if notes.is_empty() {
        notes.push(
            "No step calls a Python or R function, so more workers would not pay: each step already uses every core."
                .into(),
        );
    }
    let is_used = |engine: &Engine| plan.stages.iter().any(|stage| stage.chosen.engine == *engine);
    let mut unused: Vec<Engine> = plan.stages.iter().flat_map(|stage| &stage.variants).map(|it| it.engine).collect();
    unused.sort_unstable();
    unused.dedup();
    for engine in unused.into_iter().filter(|engine| *engine != Engine::Embedded && !is_used(engine)) {
        let or_budget = if limits.budget.is_some() { ", or passes the budget" } else { "" };
        notes.push(format!(
            "{} would not pay: starting it and moving the data takes longer than it saves{or_budget}.",
            engine.name()
        ));
    }
    let serial =
        plan.stages.iter().filter(|stage| stage.activity != Activity::Start).map(|stage| stage.variants[0].totals.time);
    let serial: Amount = serial.sum();
    if serial > plan.totals.time && limits.max_time.is_some_and(|most| serial <= most) {
        notes.push(format!(
            "The time limit needs no parallelism: with one worker, the run takes {}.",
            duration(serial.to_f64())
        ));
    }
    notes
}

/// Why a step that calls functions gets its workers.
fn reason(stage: &Stage) -> String {
    let described = |variant: &Variant| {
        let place =
            if variant.engine == Engine::Embedded { String::new() } else { format!(" of {}", variant.engine.name()) };
        format!("{} on {}{place}", duration(variant.totals.time.to_f64()), counted(variant.workers.into(), "worker"))
    };
    let subject = format!("{} calls {}", written(&stage.name), listed(&stage.functions, "and"));
    let (chosen, serial) = (&stage.chosen, &stage.variants[0]);
    let quicker =
        stage.variants.iter().find(|other| other.engine == chosen.engine && other.totals.time < chosen.totals.time);
    match quicker {
        Some(quicker) => {
            format!("{subject}: {}. It would take {}, which costs too much.", described(chosen), described(quicker))
        }
        None if chosen == serial && chosen.workers == 1 => {
            format!("{subject}: {}. Parallelism will not pay.", described(chosen))
        }
        None if chosen == serial => format!("{subject}: {}.", described(chosen)),
        None => format!("{subject}: {}, against {}.", described(chosen), described(serial)),
    }
}
