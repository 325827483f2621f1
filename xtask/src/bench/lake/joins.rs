//! The rows that a query gives for a join of two to five sources, against the true number.

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Context, Result};
use fastrand::Rng;

use super::super::Case;
use super::answer;
use super::synthetic::{self, Level};

const SIZES: [usize; 4] = [1_000, 10_000, 100_000, 1_000_000];
const GOAL_PERCENT: f64 = 5.0;

type Key = [u32; 2];

/// One large source, and for each size four that take their rows from it, with a fifth of them altered.
pub fn run(case: &mut Case) -> Result<()> {
    let parts = |size: usize, count: usize| Vec::from_iter((1..count).map(|part| format!("P{size}_{part}")));
    let mut indicators = vec![("Large".to_owned(), vec![])];
    for size in SIZES {
        indicators.extend(parts(size, 5).into_iter().map(|part| (part, vec![])));
        indicators.extend(
            (2..=5).map(|count| (format!("J{size}_{count}"), [vec!["Large".into()], parts(size, count)].concat())),
        );
    }
    synthetic::project(case, &indicators)?;
    let (levels, mut random) = ([Level::new(case, 0, 5), Level::new(case, 1, 5)], Rng::with_seed(4));
    let any_key = |random: &mut Rng| levels.map(|level| random.u32(..level.members));
    let large = Vec::from_iter((0..case.scaled(10_000_000)).map(|_| any_key(&mut random)));
    write_source(case, "Large", levels, &large)?;

    let mut truths = vec![];
    for size in SIZES {
        let rows = case.scaled(size);
        let mut shared: Option<HashSet<Key>> = None;
        for (part, count) in parts(size, 5).iter().zip(2..) {
            let mut keys = random.choose_multiple(large[..rows + rows / 4].iter().copied(), rows);
            for key in &mut keys {
                *key = if random.f64() < 0.2 { any_key(&mut random) } else { *key };
            }
            write_source(case, part, levels, &keys)?;
            let (keys, earlier) =
                (HashSet::<Key>::from_iter(keys), shared.map_or_else(|| large.clone(), Vec::from_iter));
            shared = Some(earlier.into_iter().filter(|key| keys.contains(key)).collect());
            truths.extend(shared.as_ref().map(|shared| (size, count, shared.len() as f64)));
        }
    }

    let by = levels.map(Level::name).join(",");
    for sources in 2..=5 {
        let mut percent = 0.0;
        for (size, _, truth) in truths.iter().filter(|(_, count, _)| *count == sources) {
            let answer = answer(case, &["query", &format!("J{size}_{sources}"), "--by", &by])?;
            let rows = answer["solutions"][0]["rows"].as_f64().context("the query has no solution")?;
            percent += 100.0 * (rows - truth).abs() / truth / SIZES.len() as f64;
        }
        let what = format!("mean error in the rows of a join of {sources} sources");
        case.figure(&what, format!("{percent:.2}%"), &format!("{GOAL_PERCENT}%"), Some(percent <= GOAL_PERCENT));
    }
    Ok(())
}

fn write_source(case: &Case, indicator: &str, levels: [Level; 2], keys: &[Key]) -> Result<()> {
    synthetic::write_file(case, &format!("{indicator}.csv"), |out| {
        writeln!(out, "a,b,{indicator}")?;
        Ok(keys
            .iter()
            .try_for_each(|key| writeln!(out, "{},{},1", levels[0].member(key[0]), levels[1].member(key[1])))?)
    })
}
