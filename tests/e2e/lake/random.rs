//! On seeded random lakes, a solution's rows, its program's result and a plain computation from the records agree.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{SETTINGS, answer, lake};

const SEEDS: u64 = 8;
const QUERIES: usize = 6;

/// A spelling, its member, and that one's country. Those without a member are unmatched.
type Place = [&'static str; 3];

const CITIES: [Place; 8] = [
    ["Rome", "Rome", "IT"],
    ["ROMA", "Rome", "IT"],
    ["la spezia", "La_Spezia", "IT"],
    ["Paris", "Paris", "FR"],
    ["Lyon, \"old town\"", "Lyon", "FR"],
    ["Atlantis", "Atlantis", ""],
    ["Total", "", ""],
    ["", "", ""],
];
const COUNTRIES: [Place; 6] = [
    ["IT", "", "IT"],
    ["Italia", "", "IT"],
    ["france", "", "FR"],
    ["Côte d'Ivoire", "", "CI"],
    ["World", "", ""],
    ["", "", ""],
];
const INDICATORS: [&str; 9] = ["Births", "Deaths", "Growth", "Age", "Low", "Visits", "Price", "Cost", "Births"];

struct Record {
    place: Place,
    /// The year, month and day.
    date: [u32; 3],
    values: BTreeMap<&'static str, f64>,
}

fn records(random: &mut Rng, indicators: &[&'static str]) -> Vec<Record> {
    let places: &[Place] = if random.bool() { &CITIES } else { &COUNTRIES };
    let record = |place: Place, random: &mut Rng| {
        let values = indicators.iter().map(|&name| (name, f64::from(random.u8(1..100)) / 2.0));
        let values = values.filter(|(_, value)| *value < 40.0);
        Record { values: values.collect(), place, date: [random.u32(2020..2022), random.u32(3..6), random.u32(13..15)] }
    };
    let repeats = random.usize(1..5);
    places.iter().cycle().take(places.len() * repeats).map(|&place| record(place, random)).collect()
}

/// Gives the file's extension too.
fn text(random: &mut Rng, indicators: &[&str], records: &[Record]) -> (&'static str, String) {
    let (format, spelling) = (random.u8(..4), random.u8(..4));
    let date = |[year, month, day]: [u32; 3]| match spelling {
        0 => format!("{year}-{month:02}-{day}T08:30:00"),
        1 => format!("{day}/{month}/{year}"),
        2 => format!("{year}{month:02}{day}"),
        _ => format!("{year}M{month:02}"),
    };
    let line = |record: &Record| {
        let (place, date) = (record.place[0], date(record.date));
        let cells =
            Vec::from_iter(indicators.iter().map(|name| record.values.get(name).map_or("NA".into(), f64::to_string)));
        let mut flat = json!({"day": date, "where": place});
        record.values.iter().for_each(|(name, value)| flat[name] = json!(value));
        match format {
            0 => format!("\"{}\",{date},{}\n", place.replace('"', "\"\""), cells.join(",")),
            1 => format!("\"{}\";{date};{}\r\n", place.replace('"', "\"\""), cells.join(";").replace('.', ",")),
            2 => format!("{flat}\n"),
            _ => format!("{}\n", json!({"city": {"name": place}, "days": [{"on": date, "value": record.values}]})),
        }
    };
    let header = ["where", "day"]
        .iter()
        .chain(indicators)
        .copied()
        .collect::<Vec<_>>()
        .join([",", ";"][usize::from(format == 1)]);
    let lines = String::from_iter(records.iter().map(line));
    if format < 2 { ("csv", format!("{header}\n{lines}")) } else { ("jsonl", lines) }
}

fn aggregated(records: &[Record], indicator: &str, levels: &[&str]) -> BTreeMap<String, f64> {
    let mut groups: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for Record { place, date: [year, month, day], values } in records {
        let member = |level: &&str| match *level {
            "Geo.City" => place[1].to_owned(),
            "Geo.Country" => place[2].to_owned(),
            "Time.Day" => format!("{year}-{month:02}-{day}"),
            "Time.Quarter" => format!("{year}-Q{}", month.div_ceil(3)),
            _ => year.to_string(),
        };
        let key = Vec::from_iter(levels.iter().map(member));
        if let Some(&value) = values.get(indicator).filter(|_| !key.contains(&String::new())) {
            groups.entry(key.join(",")).or_default().push(value);
        }
    }
    let merge = |values: &[f64]| match (indicator, values) {
        ("Price" | "Cost", [only]) => *only,
        ("Price" | "Cost", _) => panic!("{indicator} cannot be merged"),
        ("Age", _) => values.iter().sum::<f64>() / values.len() as f64,
        ("Low", _) => values.iter().copied().fold(f64::INFINITY, f64::min),
        ("Visits", _) => values.len() as f64,
        _ => values.iter().sum(),
    };
    groups.into_iter().map(|(key, values)| (key, merge(&values))).collect()
}

fn expected(files: &BTreeMap<String, Vec<Record>>, solution: &Value, levels: &[&str]) -> BTreeMap<String, f64> {
    let part =
        |part: &Value| aggregated(&files[part["file"].as_str().unwrap()], part["indicator"].as_str().unwrap(), levels);
    let apply = |left: f64, right: f64| match solution["formula"].as_str().unwrap().split(' ').nth(1).unwrap() {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        _ => left / right,
    };
    let join = |left: BTreeMap<String, f64>, right: BTreeMap<String, f64>| {
        left.into_iter().filter_map(|(key, value)| Some((key.clone(), apply(value, *right.get(&key)?)))).collect()
    };
    solution["parts"].as_array().unwrap().iter().map(part).reduce(join).unwrap()
}

#[test]
fn rows_and_values_are_those_of_the_program() {
    let mut checked = 0;
    for seed in 0..SEEDS {
        let (project, random, mut files) = (lake(&[]), &mut Rng::with_seed(seed), BTreeMap::new());
        project.write("exl.toml", format!("{SETTINGS}threshold = 0.7\n"));
        for number in 0..5 {
            let indicators = random.choose_multiple(INDICATORS[..8].iter().copied(), 3);
            let records = records(random, &indicators);
            let (extension, text) = text(random, &indicators, &records);
            project.write(&format!("lake/f{number}.{extension}"), text);
            files.insert(format!("f{number}.{extension}"), records);
        }
        for _ in 0..QUERIES {
            let choices: [&[&str]; 2] = [&["Geo.City", "Geo.Country", ""], &["Time.Day", "Time.Quarter", "Time.Year"]];
            let levels = Vec::from_iter(
                choices.iter().map(|levels| *random.choice(*levels).unwrap()).filter(|level| !level.is_empty()),
            );
            let (indicator, by) = (random.choice(INDICATORS).unwrap(), levels.join(","));
            let solutions = answer(&project, &["query", indicator, "--by", &by])["solutions"].take();
            let Some(number) = random.choice(0..solutions.as_array().unwrap().len()) else { continue };
            project.succeeds(&[
                "lake",
                "query",
                indicator,
                "--by",
                &by,
                "--emit",
                "main.exl",
                "--solution",
                &(number + 1).to_string(),
            ]);
            project.succeeds(&["run"]);
            let result = project.read(&format!("out/{indicator}.csv"));
            let pairs = result.lines().skip(1).map(|line| line.rsplit_once(',').unwrap());
            let found = BTreeMap::from_iter(pairs.map(|(key, value)| (key.to_owned(), value.parse::<f64>().unwrap())));
            let context = format!("seed {seed}\n{}", project.read("main.exl"));
            assert_eq!(solutions[number]["rows"], found.len(), "{context}");
            assert_eq!(found, expected(&files, &solutions[number], &levels), "{context}");
            checked += 1;
        }
    }
    assert!(checked > SEEDS * 3, "only {checked} queries had a solution");
}
