//! `exl plan --variants`: the best choice from a table.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use exl_planner::knapsack::{self, Limits, Totals};
use serde_json::json;

use super::table::{self, Variant};
use crate::terminal::{Columns, Format};

/// Prints the choice, and returns its totals.
pub fn choose(path: &Path, maximized: Option<&str>, limits: Limits, format: Format) -> anyhow::Result<Totals> {
    let stages = table::read(path, maximized)?;
    let figures: Vec<Vec<Totals>> =
        stages.iter().map(|variants| variants.iter().map(|it| it.totals).collect()).collect();
    let choice = knapsack::solve(&figures, limits)?;
    let chosen: Vec<&Variant> = stages.iter().zip(&choice.variants).map(|(variants, at)| &variants[*at]).collect();
    let totals = choice.totals;
    let out = &mut BufWriter::new(io::stdout().lock());
    match format {
        Format::Text => write_text(&chosen, totals, maximized, out)?,
        Format::Json => {
            let choices = chosen.iter().map(|it| json!({ "stage": it.stage, "variant": it.name, "line": it.line }));
            let mut plan = json!({
                "choices": choices.collect::<Vec<_>>(),
                "time": totals.time.to_f64(),
                "cost": totals.cost.to_f64(),
                "feasible": limits.admit(totals),
            });
            if maximized.is_some() {
                plan["maximized"] = (-totals.loss).to_f64().into();
            }
            writeln!(out, "{plan:#}")?;
        }
    }
    out.flush()?;
    Ok(totals)
}

fn write_text(chosen: &[&Variant], totals: Totals, maximized: Option<&str>, out: &mut impl Write) -> io::Result<()> {
    let score = maximized.map(|column| format!(">{column}"));
    let headings: Vec<&str> = ["stage", "variant", ">time", ">cost"].into_iter().chain(score.as_deref()).collect();
    let mut table = Columns::new(&headings);
    let rows = chosen.iter().map(|variant| (variant.stage.as_str(), variant.name.as_str(), variant.totals));
    for (stage, name, Totals { loss, cost, time }) in rows.chain([("total", "", totals)]) {
        let figures = [time, cost].into_iter().chain(maximized.map(|_| -loss)).map(|figure| figure.to_string());
        table.push([stage.to_owned(), name.to_owned()].into_iter().chain(figures));
    }
    table.write(out)
}
