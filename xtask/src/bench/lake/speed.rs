//! Indexing a million rows by ten columns, and a query over a thousand sources.

use std::fs;
use std::io::Write;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::super::measure::Usage;
use super::super::{Case, Contender};
use super::answer;
use super::synthetic::{self, Level, Table};

const INDICATORS: usize = 200;

pub fn run(case: &mut Case) -> Result<()> {
    // The first indicator has three operands, each of which has three. The large table's last column is one too.
    let operands = |number: usize| {
        Vec::from_iter((1..=3).filter(|_| number < 4).map(|offset| format!("I{}", 3 * number + offset)))
    };
    let indicators = (0..INDICATORS).map(|number| (format!("I{number}"), operands(number)));
    synthetic::project(case, &Vec::from_iter(indicators.chain([("c9".into(), vec![])])))?;
    let indexing = index_one_file(case)?;
    fs::remove_dir_all(case.folder().join("lake"))?;
    query_many_sources(case, indexing)
}

fn index_one_file(case: &mut Case) -> Result<Usage> {
    let levels = vec![Level::new(case, 0, 5), Level::new(case, 1, 3)];
    let table = Table { rows: case.scaled(1_000_000), columns: 10, levels, noise: 0.0 };
    table.write(case, "large.csv", &mut Rng::with_seed(1))?;
    let (index, folder) = (case.exl(&["lake", "index"]), case.folder().join(".exl/lake"));
    let forget = |part: &str| if folder.exists() { fs::remove_dir_all(folder.join(part)) } else { Ok(()) };
    let first = case.time_after(|| forget(""), &index)?;
    let ours = case.time_after(|| forget("files"), &index)?;
    let source = &answer(case, &["index"])?["sources"][0];
    ensure!(
        source["levels"]["c0"] == table.levels[0].name() && source["measures"]["c9"] == "c9",
        "wrong profile: {source}"
    );

    case.figure("indexing a million rows by 10 columns", ours.to_string(), "", None);
    case.figure("the same, with the first parse of a graph of 1.1 million members", first.to_string(), "", None);
    let mut peer = Contender::python("datasketch", "datasketch, pandas", include_str!("minhash.py"));
    peer.arguments.push("lake/large.csv".into());
    if case.admits(&peer) {
        let theirs = case.time(&peer)?;
        let speedup = theirs.wall_seconds / ours.wall_seconds;
        let value = format!("{theirs}: `exl` is {speedup:.1}x faster");
        case.figure("pandas with datasketch's MinHash, which reads no graph", value, "10x", Some(speedup >= 10.0));
    }
    Ok(ours)
}

/// Each source has one indicator, for most of a hundred members and of the days in a hundred.
fn query_many_sources(case: &mut Case, indexing: Usage) -> Result<()> {
    let (level, mut random) = (Level::new(case, 0, 2), Rng::with_seed(2));
    for source in 0..1000 {
        synthetic::write_file(case, &format!("s{source:03}.csv"), |out| {
            writeln!(out, "member,day,I{}", source % INDICATORS)?;
            let (days, density) = (case.scaled(random.usize(60..=100)), 0.8 + 0.2 * random.f64());
            for (member, day) in (0..level.members).flat_map(|member| (0..days).map(move |day| (member, day))) {
                let date = format!("{}-{:02}-{:02}", 2020 + day / 336, day / 28 % 12 + 1, day % 28 + 1);
                if random.f64() < density {
                    writeln!(out, "{},{date},{}", level.member(member), random.u32(..1000))?;
                }
            }
            Ok(())
        })?;
    }
    case.prepare(&case.exl(&["lake", "index"]))?;
    let levels = format!("{},Time.Day", level.name());
    let arguments = ["query", "I0", "--by", &levels];
    let usage = case.time(&case.exl(&[&["lake"], &arguments[..]].concat()))?;
    let goal = format!("less than the {:.3} s of indexing", indexing.wall_seconds);
    case.figure(
        "a query over 1,000 sources",
        usage.to_string(),
        &goal,
        Some(usage.wall_seconds < indexing.wall_seconds),
    );

    let with_files = answer(case, &arguments)?;
    fs::remove_dir_all(case.folder().join("lake"))?;
    let is_same = answer(case, &arguments)? == with_files && with_files["solutions"][99].is_object();
    let value = if is_same { "the same 100 solutions" } else { "other solutions" };
    case.figure("the query once the data files are deleted", value.into(), "no data file is opened", Some(is_same));
    Ok(())
}
