use serde_json::json;

use super::json;
use crate::sandbox::Sandbox;

const TABLE: &str = "stage,variant,time,cost,score
load,slow,10,0.1,1
fit,rough,5,0.2,60
load,quick,4,0.7,1
fit,fine,9,0.2,90
load,twin,4,0.7,1
";

/// The variants, the time and the cost.
#[track_caller]
fn chosen(table: &str, status: i32, options: &[&str]) -> String {
    let plan = json(&Sandbox::new(&[("v.csv", table)]), status, &[&["plan", "--variants", "v.csv"], options].concat());
    let variants: Vec<_> =
        plan["choices"].as_array().unwrap().iter().map(|it| it["variant"].as_str().unwrap()).collect();
    assert_eq!(plan["feasible"], json!(status == 0));
    format!("{} {} {}", variants.join(" "), plan["time"], plan["cost"])
}

#[test]
fn money_adds_up_exactly_and_ties_go_to_the_earlier_row() {
    assert_eq!(chosen(TABLE, 0, &["--budget", "0.3"]), "slow rough 15.0 0.3");
    assert_eq!(chosen(TABLE, 0, &[]), "quick rough 9.0 0.9");
    assert_eq!(chosen(TABLE, 0, &["--maximize", "score"]), "slow fine 19.0 0.3");
    assert_eq!(chosen(TABLE, 0, &["--maximize", "score", "--max-time", "13"]), "quick fine 13.0 0.9");
}

#[test]
fn with_no_choice_inside_the_limits_the_nearest_is_given() {
    assert_eq!(chosen(TABLE, 1, &["--budget", "0.29"]), "slow rough 15.0 0.3");
    assert_eq!(chosen(TABLE, 1, &["--budget", "0.8", "--max-time", "10"]), "quick rough 9.0 0.9");
}

#[test]
fn a_table_is_read_as_a_spreadsheet_saves_it() {
    let table = "\u{feff}Offers;;;\r\n\r\nStage;Variant;Time;Cost\r\n01;a;1,5;1.000,25\r\n1;b;2;0,5\r\n";
    assert_eq!(chosen(table, 0, &[]), "a b 3.5 1000.75");
}

#[test]
fn a_fault_in_the_table_is_named_with_its_place() {
    let faults = [
        ("stage,variant,time\n1,a,1\n", "v.csv: there is no column \"cost\""),
        ("stage,variant,time,cost\n1,a,1,1\n1,b,NA,\n", "line 3, column \"time\": a number is needed"),
        ("stage,variant,time,cost\n1,a,1,5 euro\n", "line 2, column \"cost\""),
        ("stage,variant,time,cost\n1,a,-1,1\n", "line 2, column \"time\": the time -1 is negative"),
        ("stage,variant,time,cost\n1,a,1,1e300\n", "beyond the largest figure"),
        ("stage,variant,time,cost\n", "no rows"),
    ];
    for (table, message) in faults {
        let said = Sandbox::new(&[("v.csv", table)]).fails(&["plan", "--variants", "v.csv"]).stderr;
        assert!(said.contains(message), "{said}");
    }
}
