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
}

#[test]
fn a_bad_cell_does_not_change_the_structure() {
    refuses(r#" from "x.csv""#, "geo,amount\nIT,1\nFR,2\nDE,about 3\n", &["line 4", "about 3"]);
    refuses(r#" from "x.csv""#, "age,amount\n1,1.5\n2,2.5\n3,about 3\n", &["\"age\" and \"amount\""]);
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
