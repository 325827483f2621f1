//! Holds the crates to the table in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::manual::REPOSITORY;

struct Layer {
    is_pure: bool,
    may_use: Vec<String>,
}

fn documented() -> BTreeMap<String, Layer> {
    let page = fs::read_to_string(Path::new(REPOSITORY).join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Crate |")).skip(2);
    let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
    let layer = |row: &str| {
        let cells: Vec<&str> = row.split('|').collect();
        (names(cells[1]).remove(0), Layer { is_pure: cells[3].contains("I/O"), may_use: names(cells[4]) })
    };
    rows.take_while(|row| row.starts_with('|')).map(layer).collect()
}

fn allowed(layers: &BTreeMap<String, Layer>, name: &str) -> BTreeSet<String> {
    layers[name].may_use.iter().flat_map(|used| allowed(layers, used).into_iter().chain([used.clone()])).collect()
}

fn folder(name: &str) -> PathBuf {
    Path::new(REPOSITORY).join("crates").join(name)
}

#[test]
fn crates_use_only_what_they_may() {
    let layers = documented();
    for entry in fs::read_dir(folder("")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(layers.contains_key(&name), "{name} is not in the table");
        let manifest: toml::Table = fs::read_to_string(folder(&name).join("Cargo.toml")).unwrap().parse().unwrap();
        for dependency in manifest["dependencies"].as_table().unwrap().keys() {
            let is_allowed = match dependency.strip_prefix("exl-") {
                Some(used) => allowed(&layers, &name).contains(used),
                None => name == "lsp" || !dependency.contains("lsp"),
            };
            assert!(is_allowed, "{name} uses {dependency}");
        }
    }
}

#[test]
fn pure_crates_do_no_io() {
    const SIGNS: [&str; 7] = ["fs::", "File::open", "std::process", "std::net", "std::env", ".exists()", ".is_dir()"];
    let mut read = 0;
    for (name, _) in documented().iter().filter(|(_, layer)| layer.is_pure) {
        let pattern = format!("{}/src/**/*.rs", glob::Pattern::escape(folder(name).to_str().unwrap()));
        for path in glob::glob(&pattern).unwrap().map(Result::unwrap).filter(|path| !path.ends_with("tests.rs")) {
            let text = fs::read_to_string(&path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            assert_eq!(SIGNS.iter().find(|sign| product.contains(*sign)), None, "{}", path.display());
            read += 1;
        }
    }
    assert!(read > 0);
}
