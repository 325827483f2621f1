use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn cents(count: i64) -> Amount {
    Amount::new(count as f64 / 100.0).unwrap()
}

fn brute_force(stages: &[Vec<Totals>], limits: Limits) -> Choice {
    let mut all = vec![Choice { variants: Vec::new(), totals: Totals::default() }];
    for variants in stages {
        let longer = |choice: Choice| {
            variants.iter().enumerate().map(move |(position, variant)| Choice {
                variants: [&choice.variants[..], &[position]].concat(),
                totals: choice.totals + *variant,
            })
        };
        all = all.into_iter().flat_map(longer).collect();
    }
    let nearest = |a: &Totals, b: &Totals| limits.excess(*a).total_cmp(&limits.excess(*b)).then(a.cost.cmp(&b.cost));
    let limits = limits.widened(all.iter().map(|choice| choice.totals).min_by(nearest).unwrap());
    all.retain(|choice| limits.admit(choice.totals));
    all.into_iter().min_by_key(|choice| (choice.totals.loss, choice.totals.cost)).unwrap()
}

/// A narrow range of figures makes many ties, and a wide one tries the rounding of the bound.
fn problems() -> impl Strategy<Value = (Vec<Vec<Totals>>, Limits)> {
    (prop::sample::select(vec![3i64, 12, 1000, 10_000_000_000]), any::<bool>()).prop_flat_map(|(most, maximizes)| {
        let variant = (-most..most, 0..most, 0..most).prop_map(move |(loss, cost, time)| Totals {
            loss: cents(if maximizes { loss } else { time }),
            cost: cents(cost),
            time: cents(time),
        });
        let limit = || prop::option::weighted(0.7, (0..most * 3).prop_map(cents));
        let limits = (limit(), limit()).prop_map(|(budget, max_time)| Limits { budget, max_time });
        (prop::collection::vec(prop::collection::vec(variant, 1..5), 0..7), limits)
    })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_solver_agrees_with_brute_force((stages, limits) in problems()) {
        prop_assert_eq!(solve(&stages, limits), Ok(brute_force(&stages, limits)));
    }
}

#[test]
fn variants_that_all_trade_time_for_money_at_one_rate_are_solved() {
    let variant = |cost: i64| Totals { loss: cents(9000 - 4 * cost), cost: cents(cost), time: cents(9000 - 4 * cost) };
    let table = |stages: i64, variants: i64| -> Vec<Vec<Totals>> {
        (0..stages)
            .map(|stage| (0..variants).map(|at| variant((stage * variants + at).pow(3) % 1999)).collect())
            .collect()
    };
    let within = |budget| Limits { budget: Some(cents(budget)), max_time: None };
    assert_eq!(solve(&table(50, 20), within(45_001)).unwrap().totals.cost, cents(45_001));
    for budget in (3000..5000).step_by(37) {
        assert_eq!(solve(&table(6, 4), within(budget)), Ok(brute_force(&table(6, 4), within(budget))));
    }
}

#[test]
fn a_large_budget_is_not_passed_by_a_cent() {
    let variant = |time, cost| Totals { loss: cents(time), time: cents(time), cost: cents(cost) };
    let stages = [vec![variant(1, 50_000_001), variant(9, 50_000_000)], vec![variant(1, 50_000_000), variant(99, 0)]];
    let choice = solve(&stages, Limits { budget: Some(cents(100_000_000)), max_time: None }).unwrap();
    assert_eq!((choice.variants, choice.totals.cost.to_string()), (vec![1, 0], "1000000".to_owned()));
}
