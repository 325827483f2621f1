//! What is particular to SDMX-CSV, Eurostat's TSV, JSON and encodings.

use std::path::Path;

use super::{fails_with, is_diagnosed, project, reads, refuses, rows_of};
use crate::sandbox::Sandbox;

const SDMX: &str = "DATAFLOW,GEO: Area,TIME_PERIOD: Time,OBS_VALUE,UNIT_MULT\n\
                    A:B(1.0),IT: Italy,2020: 2020,1.5,3: Thousands\nA:B(1.0),FR:France,2020,2,6\n";
const EUROSTAT: &str = "unit,geo\\TIME_PERIOD\t2020 \t2021 \nNR,IT\t1.250 bp\t: c\nNR,FR\t3 \t4 p\nPC,IT\t5 \t: \n";

#[test]
fn sdmx_gives_codes_and_defaults() {
    let declared = r#"(geo: text, t: year) -> v from "x.csv""#;
    reads(&format!(r#"{declared} where GEO = "IT""#), SDMX, "IT,2020,1.5");
    reads(&format!(r#"{declared} with (scale = "UNIT_MULT")"#), SDMX, "FR,2020,2000000 IT,2020,1500");
    refuses(declared, SDMX, &["line 3", "is 6, but it is 3 at line 2", "scale = \"UNIT_MULT\""]);
}

#[test]
fn sdmx_deletions_are_not_data() {
    let file = "STRUCTURE,STRUCTURE_ID,ACTION,GEO,TIME_PERIOD,OBS_VALUE\nd,x,I,IT,2020,1\nd,x,D,FR,2020,2\n";
    refuses(r#" from "x.csv""#, file, &["line 3", "deletes"]);
    reads(r#" from "x.csv" where ACTION <> "D""#, file, "IT,2020,1");
}

#[test]
fn eurostat_has_packed_keys_and_flags() {
    let declared = r#"(geo: text, year: year) -> v from "x.csv" where unit = "NR""#;
    reads(declared, EUROSTAT, "FR,2020,3 FR,2021,4 IT,2020,1.25");
    reads(&format!(r#"{declared} and flag = "p""#), EUROSTAT, "FR,2021,4 IT,2020,1.25");
    reads(&format!(r#"{declared} and flag <> "b" and TIME_PERIOD = 2020"#), EUROSTAT, "FR,2020,3");
    refuses(declared, &EUROSTAT.replace("NR,FR", "FR"), &["line 3", "its heading has 2"]);
}

#[test]
fn json_is_an_array_or_a_run_of_records() {
    let [first, second] = [r#"{"k": "\u00e9", "v": 1.5, "more": [1, {}]}"#, r#"{"v": "2", "k": 7}"#];
    for text in [format!("[{first},\n{second}, {{\"k\": \"z\", \"v\": null}}]"), format!("{first}\n\n{second}\n")] {
        for name in ["x.json", "x.jsonl"] {
            assert_eq!(
                rows_of(&project(&format!("cube X(k: text) -> v from \"{name}\""), &[(name, &text)])),
                "7,2 é,1.5"
            );
        }
    }
    let declared = r#"(k: text) -> v from "x.csv" with (format = "json")"#;
    refuses(declared, &format!("{first}\n{{\"k\": \"a\", \"v\": true}}"), &["line 2, column \"v\""]);
    refuses(declared, r#"{"k": "a", "v": 1, "v": 2}"#, &["twice"]);
}

#[test]
fn encodings_are_never_guessed() {
    let declared = r#"cube X(k: text) -> v from "x.csv""#;
    let [plain, latin1] =
        ["", r#" with (encoding = "latin1")"#].map(|options| project(&format!("{declared}{options}"), &[]));
    [&plain, &latin1].iter().for_each(|sandbox| sandbox.write("x.csv", b"k,v\nForl\xec,1\n"));
    fails_with(&plain, &["x.csv, line 2", "encoding = \"latin1\""]);
    assert_eq!(rows_of(&latin1), "Forlì,1");
    latin1.write("x.csv", "\u{feff}k,v\nForlì,1\n");
    assert_eq!(rows_of(&latin1), "Forlì,1");
}

#[test]
fn a_missing_file_suggests_a_near_one() {
    let sandbox = project(r#"cube X(k: text) -> v from "data/sale.csv""#, &[("data/sales.csv", "k,v\na,1\n")]);
    is_diagnosed(&sandbox, "missing-source", "did you mean \"data/sales.csv\"");
}

/// A project that reads one of the files in `files/`. Other programs wrote them, all from one table of three rows.
fn saved_by_another_program(name: &str) -> Sandbox {
    let sandbox = project(&format!("cube X(k: text, d: day) -> v from \"{name}\""), &[]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/e2e/sources/files");
    sandbox.write(name, std::fs::read(folder.join(name)).unwrap());
    sandbox
}

#[test]
fn parquet_files_and_workbooks_give_the_same_cube() {
    let parquet = ["decimals", "delta-encoded", "int96", "nanoseconds", "with-a-list", "zoned"];
    let workbooks = ["titled.xls", "plain.ods", "epoch-1904.xlsx"].map(String::from);
    for name in parquet.map(|stem| format!("{stem}.parquet")).into_iter().chain(workbooks) {
        assert_eq!(rows_of(&saved_by_another_program(&name)), "a,2020-01-31,1.5 é,1960-02-29,-0.25", "{name}");
    }
}

#[test]
fn a_formula_without_a_saved_value_is_not_a_missing_value() {
    fails_with(&saved_by_another_program("uncalculated.xlsx"), &["line 4, column \"v\"", "never calculated"]);
}
