//! The knowledge graph, and tables whose columns are its levels or random integers.

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::Result;
use fastrand::Rng;

use super::super::Case;

pub const DIMENSIONS: usize = 10;
pub const DEPTHS: u32 = 5;

const PREFIXES: &str = "@prefix : <http://example.org/> .\n@prefix kpi: <http://w3id.org/kpionto/> .\n\
    @prefix om: <http://www.openmath.org/cd/arith1/> .\n";

#[derive(Clone, Copy)]
pub struct Level {
    pub dimension: usize,
    /// From 1.
    pub depth: u32,
    pub members: u32,
}

impl Level {
    /// Each member has ten below it, as far as the scale allows.
    pub fn new(case: &Case, dimension: usize, depth: u32) -> Level {
        Level { dimension, depth, members: 10u32.pow(depth).min(case.scaled(10usize.pow(DEPTHS)) as u32) }
    }

    pub fn name(self) -> String {
        format!("D{0}.D{0}L{1}", self.dimension, self.depth)
    }

    pub fn member(self, number: u32) -> impl fmt::Display {
        fmt::from_fn(move |out| write!(out, "d{}l{}m{number}", self.dimension, self.depth))
    }
}

/// Writes the graph and the settings. A formula is the sum of the indicators beside its name.
pub fn project(case: &Case, indicators: &[(String, Vec<String>)]) -> Result<()> {
    case.data("dimensions.ttl", |out, _| {
        write!(out, "{PREFIXES}")?;
        for dimension in 0..DIMENSIONS {
            writeln!(out, ":D{dimension} a kpi:Dimension .")?;
            (1..=DEPTHS).try_for_each(|depth| write_level(out, Level::new(case, dimension, depth)))?;
        }
        Ok(())
    })?;
    let mut text = PREFIXES.to_owned();
    for (name, operands) in indicators {
        text += &format!(":{name} a kpi:Indicator ; kpi:hasAggregationFunction kpi:sum .\n");
        let arguments = Vec::from_iter(operands.iter().map(|operand| format!("[ kpi:hasArgumentValue :{operand} ]")));
        if !arguments.is_empty() {
            text += &format!(
                ":{name} kpi:hasFormula [ kpi:hasFunction om:plus ; kpi:hasArgument {} ] .\n",
                arguments.join(", ")
            );
        }
    }
    case.write("indicators.ttl", text)?;
    set_threshold(case, 0.8)
}

fn write_level(out: &mut dyn Write, level: Level) -> Result<()> {
    let (name, above) = (format!("D{}L{}", level.dimension, level.depth), Level { depth: level.depth - 1, ..level });
    writeln!(out, ":{name} a kpi:Level ; kpi:inDimension :D{} .", level.dimension)?;
    for number in 0..level.members {
        write!(out, ":{} a kpi:Member ; kpi:inLevel :{name}", level.member(number))?;
        if above.depth > 0 {
            write!(out, " ; kpi:mRollup :{}", above.member(number / 10))?;
        }
        writeln!(out, " .")?;
    }
    Ok(())
}

pub fn set_threshold(case: &Case, threshold: f64) -> Result<()> {
    let knowledge = r#"knowledge = ["dimensions.ttl", "indicators.ttl"]"#;
    case.write("exl.toml", format!("[lake]\n{knowledge}\nthreshold = {threshold:?}\n"))
}

pub fn write_file(case: &Case, name: &str, write: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let folder = case.folder().join("lake");
    fs::create_dir_all(&folder)?;
    let mut out = BufWriter::with_capacity(1 << 20, File::create(folder.join(name))?);
    write(&mut out)?;
    Ok(out.flush()?)
}

/// The columns are `c0`, `c1`, …, and the levels come first. `noise` is the share of their cells that are integers too.
pub struct Table {
    pub rows: usize,
    pub columns: usize,
    pub levels: Vec<Level>,
    pub noise: f64,
}

impl Table {
    /// Gives the share of each level's distinct values that are members.
    pub fn write(&self, case: &Case, name: &str, random: &mut Rng) -> Result<Vec<f64>> {
        let mut distinct = vec![HashSet::new(); self.levels.len()];
        write_file(case, name, |out| {
            writeln!(out, "{}", Vec::from_iter((0..self.columns).map(|column| format!("c{column}"))).join(","))?;
            for column in (0..self.rows).flat_map(|_| 0..self.columns) {
                let level = self.levels.get(column).filter(|_| random.f64() >= self.noise);
                let number = random.u32(..level.map_or(10_000_000, |level| level.members));
                match level {
                    Some(level) => write!(out, "{}", level.member(number))?,
                    None => write!(out, "{number}")?,
                }
                distinct.get_mut(column).map(|values| values.insert((level.is_some(), number)));
                out.write_all(if column + 1 == self.columns { b"\n" } else { b"," })?;
            }
            Ok(())
        })?;
        let share =
            |values: &HashSet<(bool, u32)>| values.iter().filter(|value| value.0).count() as f64 / values.len() as f64;
        Ok(distinct.iter().map(share).collect())
    }
}
