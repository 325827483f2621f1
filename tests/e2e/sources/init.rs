//! `exl init`.

use crate::sandbox::Sandbox;

#[test]
fn an_empty_folder_gets_a_project_that_runs() {
    let sandbox = Sandbox::new(&[]);
    sandbox.succeeds(&["init", "new"]);
    sandbox.succeeds(&["check", "new", "--deny", "warnings"]);
    sandbox.succeeds(&["fmt", "new", "--check"]);
    sandbox.succeeds(&["run", "new", "--out", "results"]);
    assert_eq!(sandbox.read("results/GROWTH.csv"), "quarter,value\n2024-Q2,12.5\n");
    assert!(sandbox.fails(&["init", "new"]).stderr.contains("already holds a project"));
}

#[test]
fn data_files_get_declarations() {
    let sandbox = Sandbox::new(&[
        ("People.csv", "Country Code,Year,Men,Women\nIT,2020,1.5,2\n"),
        ("sales/2020-01.csv", "day,amount\n2020-01-05,1\n"),
        ("sales/2020-02.csv", "day,amount\n2020-02-05,2\n"),
        ("vague.csv", "k;amount\na;1,234\n"),
    ]);
    assert!(sandbox.succeeds(&["init"]).stdout.contains("`VAGUE` needs a decision"));
    let program = sandbox.read("sources.exl");
    for line in [
        r#"cube PEOPLE_MEN(country_code: text, year: year) -> value = "Men" from "People.csv""#,
        r#"cube SALES(day: day) -> value = "amount" from "sales/*-*.csv""#,
        r#"// cube VAGUE(k: text) -> value = "amount" from "vague.csv""#,
    ] {
        assert!(program.lines().any(|found| found == line), "{program}");
    }
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/SALES.csv"), "day,value\n2020-01-05,1\n2020-02-05,2\n");
}

#[test]
fn a_project_gets_only_what_it_lacks() {
    let program = "cube B(k: text) -> v from \"a.csv\"\nC := B * 2\n";
    let sandbox = Sandbox::new(&[("sources.exl", program), ("a.csv", "k,v\na,1\n"), ("b.csv", "k,v\na,1\n")]);
    sandbox.succeeds(&["run"]);
    sandbox.succeeds(&["init"]);
    assert_eq!(sandbox.read("sources.exl"), program);
    assert_eq!(sandbox.read("sources_2.exl"), "cube B_2(k: text) -> value = \"v\" from \"b.csv\"\n");
}
