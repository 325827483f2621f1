use std::io::Write;
use std::process::Stdio;

use super::{Data, says};

const BOOKS: Data = Data {
    declarations: r#"
        cube IN(k: text) -> v from values (("cash", 5), ("debt", 7), ("tax", 1))
        cube OUT(k: text) -> v from values (("cash", 5), ("debt", 8))
        R := IN * 2
    "#,
    files: &[],
};

#[test]
fn a_failed_assertion_lists_its_offenders_and_publishes_nothing() {
    let project = BOOKS.project("assert balanced: IN = OUT\nassert small: R < 11");
    let messages = project.fails(&["run"]).stderr;
    says(&messages, "assert balanced (main.exl:1) fails at 2 of 3 keys");
    says(&messages, "  tax    1  absent\n");
    assert_eq!(project.read("out/checks/balanced.csv"), "k,IN,OUT\ndebt,7,8\ntax,1,\n");
    assert_eq!(project.read("out/checks/small.csv"), "k,R\ndebt,14\n");
    assert!(!project.path("out/R.csv").exists() && !project.path("out/run.json").exists());
}

#[test]
fn an_assertion_without_keys_fails() {
    says(&BOOKS.project("assert some: filter(IN, IN > 9) > 0").fails(&["run"]).stderr, "no key to check");
}

#[test]
fn for_chooses_the_keys() {
    says(&BOOKS.project("assert covered for OUT: IN <= OUT").succeeds(&["run"]).stdout, "1 check passed");
}

#[test]
fn a_warning_publishes_and_its_file_goes_once_it_holds() {
    let project = BOOKS.project("param MOST: number = 10\nwarn small: R <= MOST");
    says(&project.succeeds(&["run"]).stderr, "warning: warn small (main.exl:2) fails at 1 of 3 keys");
    assert!(project.path("out/R.csv").exists() && project.path("out/checks/small.csv").exists());
    project.succeeds(&["run", "--set", "MOST=14"]);
    assert!(!project.path("out/checks/small.csv").exists());
}

#[test]
fn tests_are_all_listed_even_after_a_fault() {
    let project = BOOKS.project(
        "test near: R = IN * 2.001 within 0.01\ntest broken: strict(IN / OUT) = IN\n\
         test exact: R = IN * 2.001\ntest keys: OUT * 0 = IN * 0\ntest last: R / 2 = IN",
    );
    let listed = project.fails(&["test"]).stdout;
    says(&listed, "ok      near\n");
    says(&listed, "`strict` lost the key k = \"tax\"");
    says(&listed, "FAILED  exact (main.exl:3) fails at 3 of 3 keys");
    says(&listed, "at k = \"tax\": OUT * 0 is absent, and IN * 0 is 0");
    says(&listed, "ok      last\n2 passed, 3 failed\n");
    assert!(!project.path("out").exists());
}

#[test]
fn the_editor_gets_the_counts_of_every_statement_that_has_run() {
    let project = BOOKS.project("GAP := IN - OUT");
    project.succeeds(&["run", "--cube", "GAP"]);
    project.succeeds(&["run", "--cube", "R"]);
    let counts = exl_planner::history::last_run(project.root());
    assert_eq!(counts.step("GAP").unwrap().rows_out, Some(2));
    let cube = |name: &str| counts.cubes.iter().find(|cube| cube.name == name).unwrap();
    assert_eq!((cube("R").rows, cube("GAP").rows), (3, 2));
    assert_eq!(cube("GAP").losses.no_partner.as_ref().unwrap().first, "k = \"tax\"");
}

#[test]
fn a_preview_gives_the_first_rows_and_writes_nothing() {
    use exl_model::expr::{Expr, Node, Op};
    use exl_model::program::{Cube, Definition, Program};

    let project = BOOKS.project("");
    let nodes = vec![Node { op: Op::Number(2.5.into()), operands: vec![], dims: Default::default() }];
    let definition = Definition::Derived(Expr { nodes }.into());
    let cube = Cube {
        name: "C".into(),
        documentation: None,
        origin: Default::default(),
        dims: Default::default(),
        definition,
    };
    let program =
        Program { root: project.root().into(), cubes: vec![cube], results: vec!["C".into()], ..Default::default() };
    let preview = |input: &str| {
        let mut child = project.command(&["preview"]);
        let mut child = child.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    };
    assert_eq!(
        String::from_utf8(preview(&serde_json::to_string(&program).unwrap()).stdout).unwrap().trim(),
        r#"{"name":"C","columns":[{"name":"value","type":"number"}],"rows":[[2.5]],"total":1,"notes":[]}"#
    );
    assert!(!project.path("out").exists() && !project.path(".exl").exists());
    assert_eq!(preview("{").status.code(), Some(1));
}
