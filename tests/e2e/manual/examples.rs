//! The projects under examples/. The expected figures were computed from the same files in R and Python.

use std::path::Path;

use super::{REPOSITORY, copy_folder};
use crate::sandbox::Sandbox;

fn run_example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    copy_folder(&Path::new(REPOSITORY).join("examples").join(name), sandbox.root());
    sandbox.succeeds(&["check", "--deny", "warnings"]);
    sandbox.succeeds(&["fmt", "--check"]);
    sandbox.succeeds(&["run"]);
    sandbox
}

fn figure(sandbox: &Sandbox, cube: &str, key: &str) -> Option<f64> {
    let result = sandbox.read(&format!("out/{cube}.csv"));
    result.lines().find_map(|line| line.strip_prefix(&format!("{key},"))).map(|value| value.parse().unwrap())
}

#[track_caller]
fn assert_figure(sandbox: &Sandbox, cube: &str, key: &str, expected: f64) {
    let value = figure(sandbox, cube, key).unwrap_or_else(|| panic!("{cube} has no {key}"));
    assert!((value / expected - 1.0).abs() < 1e-8, "{cube} at {key} is {value}, not {expected}");
}

#[test]
fn gdp() {
    let results = run_example("gdp");
    assert_eq!(figure(&results, "FGDP", "2021-Q1"), None);
    assert_figure(&results, "FGDP", "2021-Q2", 554_549_184.118_5);
    assert_figure(&results, "FGDP", "2024-Q4", 665_895_112.836_5);
}

#[test]
fn national_accounts() {
    let results = run_example("national-accounts");
    assert_figure(&results, "ANNUAL_GDP", "2024", 534_997.6);
    assert_eq!(figure(&results, "ANNUAL_GDP", "2025"), None);
    assert_figure(&results, "GROWTH", "2020-Q2", -6.983_402_600_643);
    assert_figure(&results, "CONTRIBUTION", "2025-Q1,Exports", 0.163_598_430_517_8);
    assert_figure(&results, "SECTOR_SHARE", "2024,Industry", 22.616_298_016_86);
    results.succeeds(&["test"]);
}

#[test]
fn national_accounts_refuse_a_mistyped_figure() {
    let project = run_example("national-accounts");
    let production = project.read("data/production.csv");
    project.write("data/production.csv", production.replace("BTE,2022-Q3,", "BTE,2022-Q3,1"));
    project.fails(&["run"]);
    assert!(project.read("out/checks/approaches_agree.csv").contains("2022-Q3"));
}

#[test]
fn price_index() {
    let results = run_example("price-index");
    assert_figure(&results, "CPI", "2022-01", 92.428_275_469_436);
    assert_figure(&results, "CPI", "2024-12", 102.972_568_296_857);
    assert_figure(&results, "DIVISION_INDEX", "Food,2024-12", 106.340_165_445_096);
    assert_figure(&results, "INFLATION", "2024-12", 1.7);
}

#[test]
fn lake() {
    let project = Sandbox::new(&[]);
    copy_folder(&Path::new(REPOSITORY).join("examples/lake"), project.root());
    project.succeeds(&["lake", "query", "Accident_Rate", "--by", "Place.Country,Time.Year", "--emit", "rate.exl"]);
    project.succeeds(&["run"]);
    assert_figure(&project, "Accident_Rate", "AT,2023", 8.508_319_039_768);
    assert_figure(&project, "Accident_Rate", "IT,2024", 7.728_785_613_431);
}

#[test]
fn orders() {
    let results = run_example("orders");
    assert_figure(&results, "YEAR_TO_DATE", "2024-06", 9880.96);
    assert_figure(&results, "BY_CATEGORY", "tea,2024-03", 268.67);
    assert_figure(&results, "COUNTRY_SHARE", "2024-Q1,FR", 38.485_946_206_656);
}

fn run_atlas_example(name: &str, args: &[&str]) -> String {
    let sandbox = Sandbox::new(&[]);
    copy_folder(&Path::new(REPOSITORY).join("examples").join(name), sandbox.root());
    sandbox.succeeds(&["check", "--deny", "warnings"]);
    sandbox.succeeds(&["fmt", "--check"]);
    sandbox.succeeds(&[&["atlas"], args].concat()).stdout
}

#[test]
fn atlas_decision_tree() {
    let rules = "rule,label,cases
all / history = bad / housing = own / income = high,repaid,5
all / history = bad / housing = own / income = low,default,10
all / history = bad / housing = rent,default,23
all / history = good,repaid,82
";
    assert_eq!(run_atlas_example("decision-tree", &["tree.atlas"]), rules);
}

#[test]
fn atlas_sensors() {
    let alerts = "Tstamp,sensor,value,expected
2025-03-01T08:14:00,fish,12.4,1.16
2025-03-01T08:40:00,dairy,15.1,3.99

Tstamp,sensor,typical
2025-03-01T08:54:00,fruit,8.55
2025-03-01T08:56:00,fruit,9.25
2025-03-01T08:58:00,fruit,9.45
";
    assert_eq!(run_atlas_example("sensors", &["watch.atlas", "--source", "input=data/readings.csv"]), alerts);
}
