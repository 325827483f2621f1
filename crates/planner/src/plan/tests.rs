use exl_model::step::Step;

use super::*;

const MACHINES: &str = "
[machines.embedded]
cores = 4
price = 3.6
[machines.spark]
cores = 100
price = 7.2
startup = 30
";

/// A statement on 1,000 rows whose function takes a second to start.
fn calling(name: &str, seconds: f64) -> Workload {
    let calls = vec![Calls { function: "f".into(), startup: 1.0, seconds, most_workers: 1000 }];
    Workload {
        name: name.into(),
        size: 1000.0,
        timed_share: 0.01,
        calls,
        engines: vec![Engine::Spark],
        ..Workload::default()
    }
}

fn planned(workloads: &[Workload], settings: &str, runs: &[Run], budget: Option<f64>) -> Plan {
    let limits = Limits { budget: budget.and_then(Amount::new), max_time: None };
    choose(workloads, &Settings::parse(settings).unwrap(), runs, 4, limits).unwrap()
}

fn choices(plan: &Plan) -> Vec<(&str, &str, u32)> {
    plan.stages.iter().map(|stage| (stage.name.as_str(), stage.chosen.engine.name(), stage.chosen.workers)).collect()
}

#[test]
fn workers_are_added_only_while_they_pay() {
    let plan = planned(&[calling("QUICK", 0.03), calling("SLOW", 40.0)], "", &[], None);
    assert_eq!(choices(&plan), [("QUICK", "embedded", 1), ("SLOW", "embedded", 4)]);
    assert_eq!(plan.totals.time.to_string(), "12.03");
}

#[test]
fn an_engine_is_started_once_if_its_steps_together_repay_that() {
    let [a, b] = ["A", "B"].map(|name| calling(name, 100.0));
    assert_eq!(choices(&planned(std::slice::from_ref(&a), MACHINES, &[], None)), [("A", "embedded", 4)]);
    let plan = planned(&[a, b], MACHINES, &[], None);
    assert_eq!(choices(&plan), [("spark", "spark", 100), ("A", "spark", 100), ("B", "spark", 100)]);
    let mut settings = Settings::default();
    plan.apply(&mut settings);
    assert_eq!(Vec::from_iter(settings.engines), [("A".into(), Engine::Spark), ("B".into(), Engine::Spark)]);
}

#[test]
fn a_budget_buys_fewer_workers() {
    // Each worker costs 0.001 a second, and 101 seconds of one become 51 of two.
    let plan = planned(&[calling("A", 100.0)], MACHINES, &[], Some(0.102));
    assert_eq!((choices(&plan), plan.totals.cost.to_string()), (vec![("A", "embedded", 2)], "0.102".to_owned()));
}

#[test]
fn a_pinned_cube_stays_on_its_engine() {
    let plan = planned(&[calling("A", 1.0)], "[engines]\nA = \"spark\"", &[], None);
    assert_eq!(choices(&plan), [("spark", "spark", 4), ("A", "spark", 4)]);
}

#[test]
fn earlier_runs_of_the_same_definition_correct_the_sample() {
    // The sample expects 11 seconds for a quarter of the rows on one worker.
    let run = |seconds: u64, fingerprint: u32| {
        let step = Step::new(Activity::Compute, "A", "embedded");
        let step = Step { rows_in: Some(250), workers: Some(1), micros: seconds * 1_000_000, fingerprint, ..step };
        Run { steps: vec![step], ..Run::default() }
    };
    let time = |runs: &[Run]| planned(&[calling("A", 40.0)], "", runs, None).totals.time.to_string();
    assert_eq!(time(&[run(22, 0), run(500, 0), run(22, 0)]), "22");
    assert_eq!(time(&[run(22, 7)]), "11");
}
