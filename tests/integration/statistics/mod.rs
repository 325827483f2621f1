//! The statistical operators against real R.

use std::fmt::Write;
use std::process::Command;

use crate::sandbox::Sandbox;

const PRELUDE: &str = "
d <- read.csv('data.csv')
d <- d[order(d$k, d$t), ]
each <- function(name, f) writeLines(sprintf('%.17g', unlist(lapply(split(d, d$k), f))), paste0(name, '.txt'))
";

/// Seasonal series with a trend, noise and outliers in `x`, and a related measure in `y`.
fn data(lengths: &[usize], period: impl Fn(usize) -> String) -> String {
    let noise = |seed: usize| ((seed * seed) as f64 * 12.9898).sin();
    let mut text = String::from("k,t,x,y\n");
    for (series, &length) in lengths.iter().enumerate() {
        for at in 0..length {
            let outlier = if at % 23 == 11 { 40.0 } else { 0.0 };
            let x = 100.0 + 0.3 * at as f64 + 9.0 * (at as f64 / 1.9).sin() + 4.0 * noise(at + series * 999) + outlier;
            writeln!(text, "s{series},{},{x},{}", period(at), 1e6 + x * 0.4 + 20.0 * noise(at + 7)).unwrap();
        }
    }
    text
}

fn months(at: usize) -> String {
    format!("{}-{:02}", 1990 + (at + 4) / 12, (at + 4) % 12 + 1)
}

/// Each pair is an expression over `X` and `Y`, and R's for the rows `s` of one series.
fn agree(frequency: &str, data: &str, pairs: &[(String, String)]) {
    let cube =
        |name: &str| format!("cube {name}(k: text, t: {frequency}) -> {} from \"data.csv\"\n", name.to_lowercase());
    let (mut program, mut script) = (cube("X") + &cube("Y"), PRELUDE.to_owned());
    for (index, (ours, theirs)) in pairs.iter().enumerate() {
        writeln!(program, "R{index} := {ours}").unwrap();
        writeln!(script, "each('R{index}', function(s) {theirs})").unwrap();
    }
    let project = Sandbox::new(&[("main.exl", &program), ("data.csv", data), ("reference.R", &script)]);
    project.succeeds(&["run"]);
    let r = Command::new("Rscript").arg("reference.R").current_dir(project.root()).output().expect("R is installed");
    assert!(r.status.success(), "{}", String::from_utf8_lossy(&r.stderr));

    let last_cell = |line: &str| line.rsplit(',').next().unwrap().parse::<f64>().unwrap();
    for (index, (expression, _)) in pairs.iter().enumerate() {
        let ours: Vec<f64> = project.read(&format!("out/R{index}.csv")).lines().skip(1).map(last_cell).collect();
        let theirs: Vec<f64> = project.read(&format!("R{index}.txt")).lines().map(last_cell).collect();
        assert!(
            !ours.is_empty() && ours.len() == theirs.len(),
            "{expression}: {} and {} values",
            ours.len(),
            theirs.len()
        );
        for (row, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
            assert!(
                (ours - theirs).abs() <= 1e-9 * theirs.abs().max(1.0),
                "{expression}, row {row}: {ours} and {theirs}"
            );
        }
    }
}

/// Every part of a decomposition, for each pair of our options and R's arguments.
fn decompositions(period: u32, variants: &[(&str, &str)]) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for (options, arguments) in variants {
        let (into, back) = if options.contains("log") { ("log", "exp") } else { ("", "") };
        let fit = format!("stl(ts({into}(s$x), frequency = {period}), {arguments})$time.series");
        for (part, column) in [("S", "1"), ("T", "2"), ("R", "3"), ("SA", "2:3")] {
            let theirs = format!("{back}(rowSums({fit}[, {column}, drop = FALSE]))");
            pairs.push((format!("stl_{part}(X{options})"), theirs));
        }
    }
    pairs
}

#[test]
fn stl_with_each_option() {
    let variants = [
        ("", "'periodic'"),
        (", log = true", "'periodic'"),
        (", window = 3", "3"),
        (", window = 7", "7"),
        (", window = 10", "10"),
        (", window = 20, log = true", "20"),
        (", window = 1001", "1001"),
    ];
    agree("month", &data(&[25, 36, 121, 600], months), &decompositions(12, &variants));
}

#[test]
fn robust_stl_on_odd_lengths() {
    let variants =
        [(", robust = true", "'periodic', robust = TRUE"), (", robust = true, window = 13", "13, robust = TRUE")];
    agree("month", &data(&[61, 121, 301], months), &decompositions(12, &variants));
}

#[test]
fn stl_at_each_frequency() {
    use exl_model::period::{Frequency, Period};
    for (frequency, period, options) in [
        (Frequency::Day, 7, ""),
        (Frequency::Week, 52, ""),
        (Frequency::Quarter, 4, ""),
        (Frequency::Semester, 2, ""),
        (Frequency::Year, 5, ", period = 5"),
    ] {
        let first = Period::from_number(frequency, 1900, 1).unwrap();
        let data = data(&[2 * period as usize + 1, 200], |at| first.shifted(at as i64).unwrap().to_string());
        agree(frequency.name(), &data, &decompositions(period, &[(options, "'periodic'")]));
    }
}

#[test]
fn quantiles_spreads_and_regressions() {
    let mut pairs = [
        ("median(X, group by k)", "median(s$x)"),
        ("variance(Y, group by k)", "var(s$y)"),
        ("stddev(X, group by k)", "sd(s$x)"),
        ("wavg(Y, X, group by k)", "weighted.mean(s$y, s$x)"),
        ("slope(Y, X, group by k)", "coef(lm(y ~ x, s))[2]"),
        ("intercept(Y, X, group by k)", "coef(lm(y ~ x, s))[1]"),
        ("corr(Y, X, group by k)", "cor(s$y, s$x)"),
        ("trend(X)", "fitted(lm(s$x ~ seq_along(s$x)))"),
        ("rank(floor(X / 5), group by k)", "rank(-floor(s$x / 5), ties.method = 'min')"),
    ]
    .map(|(ours, theirs)| (ours.to_owned(), theirs.to_owned()))
    .to_vec();
    for p in ["0", "0.01", "0.1", "0.25", "0.7", "0.999", "1"] {
        pairs.push((format!("quantile(X, {p}, group by k)"), format!("quantile(s$x, {p})")));
    }
    agree("month", &data(&[2, 3, 11, 100, 1001], months), &pairs);
}
