//! The measurements as Markdown tables.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use super::Contender;
use super::measure::Usage;

#[derive(Default)]
pub struct Report {
    pub races: Vec<Race>,
    pub figures: Vec<Figure>,
}

pub struct Race {
    pub name: String,
    pub ours: Usage,
    pub peers: Vec<(Contender, Usage)>,
}

pub struct Figure {
    pub name: String,
    pub what: String,
    pub value: String,
    pub goal: String,
    pub met: Option<bool>,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.races.is_empty() && self.figures.is_empty()
    }

    fn write_races(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "| Case | Program | Wall | CPU | Memory | `exl` is faster by | Goal |")?;
        writeln!(f, "|---|---|--:|--:|--:|--:|---|")?;
        for race in &self.races {
            writeln!(f, "| {} | exl | {} | | |", race.name, cells(race.ours))?;
            for (peer, usage) in &race.peers {
                let speedup = usage.wall_seconds / race.ours.wall_seconds;
                let memory = race.ours.peak_megabytes / usage.peak_megabytes;
                let goals = [
                    peer.speed_goal.map(|goal| format!("{goal}x{}", verdict(speedup >= goal))),
                    peer.memory_goal.map(|goal| format!("at most {goal}x its memory{}", verdict(memory <= goal))),
                ];
                let goals = goals.into_iter().flatten().collect::<Vec<_>>().join("; ");
                writeln!(f, "| | {} | {} | {speedup:.2}x | {goals} |", peer.name, cells(*usage))?;
            }
        }
        writeln!(f)
    }

    fn write_groups(&self, f: &mut Formatter) -> fmt::Result {
        let mut groups = BTreeMap::<&str, Vec<f64>>::new();
        for race in &self.races {
            if let Some(fastest) = race.peers.iter().map(|(_, usage)| usage.wall_seconds).reduce(f64::min) {
                let group = race.name.split('/').next().unwrap_or_default();
                groups.entry(group).or_default().push(fastest / race.ours.wall_seconds);
            }
        }
        if groups.is_empty() {
            return Ok(());
        }
        writeln!(f, "| Against the fastest peer | Cases | Geometric mean | Worst |\n|---|--:|--:|--:|")?;
        for (group, speedups) in groups {
            let mean = (speedups.iter().map(|speedup| speedup.ln()).sum::<f64>() / speedups.len() as f64).exp();
            let worst = speedups.iter().copied().fold(f64::INFINITY, f64::min);
            writeln!(f, "| {group} | {} | {mean:.2}x | {worst:.2}x |", speedups.len())?;
        }
        writeln!(f)
    }

    fn write_figures(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "| Case | Measure | Result | Goal |\n|---|---|---|---|")?;
        for Figure { name, what, value, goal, met } in &self.figures {
            writeln!(f, "| {name} | {what} | {value} | {goal}{} |", met.map_or("", verdict))?;
        }
        Ok(())
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if !self.races.is_empty() {
            self.write_races(f)?;
            self.write_groups(f)?;
        }
        if !self.figures.is_empty() {
            self.write_figures(f)?;
        }
        Ok(())
    }
}

fn cells(usage: Usage) -> String {
    format!("{:.3} s | {:.3} s | {:.0} MB", usage.wall_seconds, usage.cpu_seconds, usage.peak_megabytes)
}

fn verdict(met: bool) -> &'static str {
    if met { ": met" } else { ": **missed**" }
}
