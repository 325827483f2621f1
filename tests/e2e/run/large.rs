//! Cubes that span many blocks, with keys of every width, against plain maps.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::says;
use crate::sandbox::Sandbox;

/// The members of the other dimensions, and a year.
type Key = (Vec<u64>, u64);
type Cube = BTreeMap<Key, f64>;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % bound
    }
}

fn csv<'a>(headings: &str, rows: impl IntoIterator<Item = (&'a Key, &'a f64)>) -> String {
    let mut text = format!("{headings},y,value\n");
    for ((members, year), value) in rows {
        members.iter().for_each(|member| write!(text, "{member},").unwrap());
        writeln!(text, "{year},{value}").unwrap();
    }
    text
}

fn agrees_with_maps(dimensions: usize, series: usize, years: u64, members: u64) {
    let mut random = Random(dimensions as u64);
    let series: Vec<Vec<u64>> = (0..series).map(|_| (0..dimensions).map(|_| random.below(members)).collect()).collect();
    let [x, y] = [300, 7].map(|one_hole_in| {
        let keys = series.iter().flat_map(|members| (2000..2000 + years).map(move |year| (members.clone(), year)));
        keys.filter_map(|key| (random.below(one_hole_in) > 0).then(|| (key, random.below(50) as f64))).collect::<Cube>()
    });
    let mut shuffled: Vec<_> = y.iter().collect();
    shuffled.sort_by_cached_key(|_| random.below(1 << 30));

    let names: Vec<String> = (0..dimensions).map(|index| format!("k{index}")).collect();
    let typed: Vec<String> = names.iter().map(|name| format!("{name}: int")).collect();
    let reversed: Vec<String> = typed.iter().rev().cloned().collect();
    let (headings, typed, reversed) = (names.join(","), typed.join(", "), reversed.join(", "));
    let program = format!(
        "cube X({typed}, y: year) -> value from \"x.csv\"
         cube Y(y: year, {reversed}) -> value from \"y.csv\"
         PRODUCT := X * Y - shift(X, 1)
         UNION := outer(X - Y, 0)
         SHARE := X / sum(Y, group by y)
         PEAK := filter(X, X = max(X, group except y))"
    );
    let project =
        Sandbox::new(&[("main.exl", &program), ("x.csv", &csv(&headings, &x)), ("y.csv", &csv(&headings, shuffled))]);
    let notes = project.succeeds(&["run"]).stderr;

    let expect = |name: &str, keys: &mut dyn Iterator<Item = &Key>, value: &dyn Fn(&Key) -> Option<f64>| {
        let cube: Cube = keys.filter_map(|key| Some((key.clone(), value(key)?))).collect();
        assert!(project.read(&format!("out/{name}.csv")) == csv(&headings, &cube), "{name} differs");
        cube
    };
    let (mut totals, mut peaks) = (BTreeMap::new(), BTreeMap::new());
    y.iter().for_each(|(key, value)| *totals.entry(key.1).or_insert(0.0) += value);
    x.iter()
        .for_each(|(key, &value)| _ = peaks.entry(&key.0).and_modify(|peak| *peak = value.max(*peak)).or_insert(value));
    let shifted: Cube = x.iter().map(|((members, year), &value)| ((members.clone(), year + 1), value)).collect();
    let product = expect("PRODUCT", &mut x.keys(), &|key| Some(x[key] * y.get(key)? - shifted.get(key)?));
    expect("UNION", &mut x.keys().chain(y.keys()), &|key| {
        Some(x.get(key).unwrap_or(&0.0) - y.get(key).unwrap_or(&0.0))
    });
    expect("SHARE", &mut x.keys(), &|key| Some(x[key] / totals[&key.1]));
    expect("PEAK", &mut x.keys(), &|key| Some(x[key]).filter(|value| *value == peaks[&key.0]));

    let all: std::collections::BTreeSet<&Key> = x.keys().chain(y.keys()).chain(shifted.keys()).collect();
    let lost = exl_model::report::counted((all.len() - product.len()) as u64, "key");
    says(&notes, &format!("PRODUCT (main.exl:3): {lost} lost for want of a partner"));
}

#[test]
fn dense_keys_of_32_bits() {
    agrees_with_maps(2, 900, 60, 32);
}

#[test]
fn sparse_keys_of_64_bits() {
    agrees_with_maps(4, 500, 40, 1 << 30);
}

#[test]
fn keys_of_128_bits() {
    agrees_with_maps(11, 200, 10, 1000);
}

#[test]
fn keys_of_more_than_128_bits() {
    agrees_with_maps(30, 100, 10, 1000);
}

#[test]
fn a_source_gives_the_same_aggregates_folded_as_loaded() {
    use exl_model::period::{Frequency, Period};
    let mut random = Random(2);
    // The days run backwards across 1970, and shops come and go, so the grids grow on every side.
    let mut rows = String::from("d,shop,till,v\n");
    for day in (-400..400).rev() {
        for (shop, till) in
            (0..40).filter(|shop| (day + shop * 17i64).abs() < 300).flat_map(|shop| [(shop, -1), (shop, 2)])
        {
            writeln!(rows, "{},s{shop},{till},{}", Period::new(Frequency::Day, day), random.below(1000)).unwrap();
        }
    }
    let aggregates =
        ["avg(X, group by quarter(d), shop)", "min(X, group by year(week(d)), till, month(d))", "count(X)"];
    let outputs = |operand: &str, rows: &str| {
        let statement = |(index, aggregate): (usize, &&str)| {
            let aggregate = aggregate.replace('X', &operand.replace('X', &format!("X{index}")));
            format!("cube X{index}(d: day, shop: text, till: int) -> v from \"x.csv\"\nR{index} := {aggregate}\n")
        };
        let program: String = aggregates.iter().enumerate().map(statement).collect();
        let project = Sandbox::new(&[("main.exl", &program), ("x.csv", rows)]);
        let output = project.command(&["run"]).output().unwrap();
        let results = [0, 1, 2].map(|index| std::fs::read_to_string(project.path(&format!("out/R{index}.csv"))).ok());
        (String::from_utf8(output.stderr).unwrap(), results)
    };
    let folded = outputs("X", &rows);
    says(&folded.0, "cut short");
    assert_eq!(folded, outputs("X * 1", &rows));
    says(&outputs("X", &(rows + "1970-01-01,s3,2,5\n")).0, "combine");
}

#[test]
fn the_number_of_threads_changes_no_digit() {
    let mut random = Random(1);
    let mut rows = String::from("k,n,v\n");
    for row in 0..150_000 {
        writeln!(rows, "g{},{row},{}e{}", random.below(3), random.below(1 << 30) as i64 - (1 << 29), random.below(40))
            .unwrap();
    }
    let program = "cube X(k: text, n: int) -> v from \"x.csv\"\nA := sum(X, group by k)\nB := stddev(X)\noutput A, B";
    let project = Sandbox::new(&[("main.exl", program), ("x.csv", &rows)]);
    let [one, many] = ["1", "5"].map(|threads| {
        assert!(project.command(&["run"]).env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        ["out/A.csv", "out/B.csv"].map(|file| project.read(file))
    });
    assert_eq!(one, many);
}
