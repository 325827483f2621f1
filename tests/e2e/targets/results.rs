//! Results as tables of text and numbers, to be compared between engines.

use std::collections::BTreeMap;

use crate::sandbox::Sandbox;

/// Each key, with its members separated by commas, and its value.
pub type Cube = BTreeMap<String, f64>;

/// The results in a folder, by the names of their files.
pub fn read(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Cube> {
    let names = std::fs::read_dir(sandbox.path(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.filter_map(|name| Some(name.to_str()?.strip_suffix(".csv")?.to_owned()));
    let row = |line: &str| {
        let (key, value) = line.rsplit_once(',').unwrap_or(("", line));
        (key.to_owned(), value.parse().unwrap())
    };
    let cube = |name: &str| sandbox.read(&format!("{folder}/{name}.csv")).lines().skip(1).map(row).collect();
    names.map(|name| (name.clone(), cube(&name))).collect()
}

/// Fails with every statement of the program whose results differ.
#[track_caller]
pub fn assert_same(program: &str, expected: &BTreeMap<String, Cube>, found: &BTreeMap<String, Cube>) {
    assert!(!expected.is_empty());
    assert!(expected.keys().eq(found.keys()), "expected the results {:?}, found {:?}", expected.keys(), found.keys());
    let mut faults = Vec::new();
    for (name, cube) in expected {
        let other = &found[name];
        let differs = |key: &&String| match (cube.get(*key), other.get(*key)) {
            (Some(left), Some(right)) => (left - right).abs() > 1e-9 * left.abs().max(1.0),
            _ => true,
        };
        if let Some(key) = cube.keys().chain(other.keys()).find(differs) {
            let statement = program.lines().find(|line| line.starts_with(&format!("{name} :="))).unwrap_or(name);
            faults.push(format!(
                "{statement}\n    at ({key}): expected {:?}, found {:?}",
                cube.get(key),
                other.get(key)
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
