//! Sources without a declared structure.

use super::{project, refuses};

#[track_caller]
fn infers(file: &str, result: &str) {
    let sandbox = project(r#"cube X from "x.csv""#, &[("x.csv", file)]);
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/X.csv"), result);
}

#[test]
fn the_measure_is_value_or_the_only_quantity() {
    infers("Age,Value\n10,1\n9,2\n", "age,value\n9,2\n10,1\n");
    infers(
        "Post Code;Year;refPeriod;Net sales\n00100;2020;2020Q1;1,5\n",
        "post_code,year,ref_period,value\n00100,2020,2020-Q1,1.5\n",
    );
    refuses(r#" from "x.csv""#, "geo,men,women\nIT,1,2\n", &["\"men\" and \"women\""]);
    refuses(r#" from "x.csv""#, "month,births\nid,00436\n2018-12,598\n2018-11,599\n", &[r#"Column 2 has "00436""#]);
}

#[test]
fn a_bad_cell_does_not_change_the_structure() {
    refuses(r#" from "x.csv""#, "geo,amount\nIT,1\nFR,2\nDE,about 3\n", &["line 4", "about 3"]);
    refuses(r#" from "x.csv""#, "age,amount\n1,1.5\n2,2.5\n3,about 3\n", &["\"age\" and \"amount\""]);
}

#[test]
fn a_word_among_periods_is_a_bad_cell() {
    for (first, second) in [("2024-01-31", "2024-02-01"), ("2023", "2024"), ("Jan 2024", "Feb 2024")] {
        let file = format!("when,amount\n{first},1.5\n{second},2.5\nTotal,4\n");
        refuses(r#" from "x.csv""#, &file, &[r#"line 4, column "when": "Total""#, "header = 1, rows = 2..3"]);
    }
    let file = "when,amount\n2024-01,1\n2024-02,2\nTotal,3\n";
    super::reads(r#" from "x.csv" where when <> "Total""#, file, "2024-01,1 2024-02,2");
    infers("model,value\n2008,1\nGolf,2\nPolo,3\n", "model,value\n2008,1\nGolf,2\nPolo,3\n");
}

#[test]
fn a_total_under_a_long_table_is_shown_with_its_remedy() {
    let rows: String = (0..20_000).map(|shop| format!("2024-01,s{shop},1\n")).collect();
    refuses(r#" from "x.csv""#, &format!("month,shop,value\n{rows}Total,,20000\n"), &["header = 1, rows = 2..20001"]);
}

#[test]
fn periods_as_headings_are_a_dimension() {
    infers("Source,Us,\n\nCountry,2020,2021,\nIT,1,2,\n", "country,year,value\nIT,2020,1\nIT,2021,2\n");
}

#[test]
fn sdmx_and_eurostat_give_their_own() {
    infers(
        "DATAFLOW,LAST UPDATE,REF_AREA,TIME_PERIOD,OBS_VALUE,OBS_FLAG\nA:B(1),x,1: One,2020-Q1,2,p\n",
        "ref_area,quarter,value\n1,2020-Q1,2\n",
    );
    let with_names = "STRUCTURE,STRUCTURE_ID,STRUCTURE_NAME,ACTION,MEASURE,Measure,TIME_PERIOD,Time period,OBS_VALUE,Observation value\n\
                      DATAFLOW,A:B(1),Jobs,I,EMP,Employed,2020,,2,\n";
    infers(with_names, "measure,year,value\nEMP,2020,2\n");
    infers("unit,geo\\time\t2020M01 \nNR,IT\t1 p\n", "unit,geo,month,value\nNR,IT,2020-01,1\n");
    infers("unit,time\\geo\tIT \nNR,2020\t1 p\n", "unit,year,geo,value\nNR,2020,IT,1\n");
}

#[test]
fn where_chooses_among_frequencies() {
    let file = "DATAFLOW,FREQ,TIME_PERIOD,OBS_VALUE\nA:B(1),A,2020,1\nA:B(1),M,2020-01,2\n";
    refuses(r#" from "x.csv""#, file, &["months and years"]);
    super::reads(r#" from "x.csv" where FREQ = "M""#, file, "M,2020-01,2");
}
