//! ATLaS aggregates in EXL and wrangle files.

use crate::sandbox::Sandbox;

const DIGITS: &str = "
TABLE base(b Int) AS VALUES (10);
TABLE calls(n Int) AS VALUES (0);
AGGREGATE Digits(d Int): Int {
    TABLE s(n Int) AS VALUES (0);
    INITIALIZE: ITERATE: { UPDATE s SET n = n * (SELECT b FROM base) + d; }
    TERMINATE: {
        UPDATE calls SET n = n + 1;
        INSERT INTO RETURN SELECT s.n * calls.n FROM s, calls WHERE s.n > 0;
    }
}
AGGREGATE echo(x Real): Real { INITIALIZE: ITERATE: { INSERT INTO RETURN VALUES (x); } }
";

fn project(rows: &str, statement: &str) -> Sandbox {
    let program = format!("cube X(k: text, y: year) -> v from values ({rows})\nY := {statement}\n");
    Sandbox::new(&[("exl.toml", ""), ("lib/a.atlas", DIGITS), ("main.exl", &program)])
}

#[test]
fn tuples_arrive_in_key_order_and_groups_do_not_see_each_other() {
    let rows = r#"("a", 2002, 2), ("b", 2001, 7), ("a", 2001, 1), ("c", 2001, 0), ("a", 2003, 3)"#;
    let sandbox = project(rows, "digits(X, group by k)");
    sandbox.succeeds(&["run"]);
    assert_eq!(sandbox.read("out/Y.csv"), "k,value\na,123\nb,7\n");
}

#[test]
fn a_fault_names_the_group_and_the_statement() {
    let message =
        project(r#"("a", 2001, 1), ("a", 2002, 9e18), ("a", 2003, 1)"#, "Digits(X, group by k)").fails(&["run"]).stderr;
    assert!(message.contains("a.atlas, line 6: overflow") && message.contains("\"a\""), "{message}");
    let message = project(r#"("a", 2001, 1), ("a", 2002, 2)"#, "echo(X)").fails(&["run"]).stderr;
    assert!(message.contains("more than one row"), "{message}");
}

#[test]
fn a_wrangle_file_passes_an_array() {
    let sandbox = Sandbox::new(&[
        ("a.atlas", DIGITS),
        ("w.wrangle", "from \"in.jsonl\"\n\"n\" << t\"xs\" -> digits\n"),
        ("in.jsonl", "{\"xs\":[4,null,2]}\n{\"xs\":[]}\n"),
    ]);
    assert_eq!(sandbox.succeeds(&["wrangle", "w.wrangle"]).stdout, "{\"n\":42}\n{\"n\":null}\n");
}

#[test]
fn two_files_may_use_one_name_until_it_is_called() {
    let sandbox = project(r#"("a", 2001, 1)"#, "sum(X)");
    sandbox.write("other.atlas", DIGITS);
    sandbox.succeeds(&["check"]);
    sandbox.write("more.exl", "Z := echo(X)");
    assert!(sandbox.fails(&["check"]).stdout.contains("`echo` is already defined"));
}

#[test]
fn a_routine_of_another_shape_says_why_it_cannot_be_called() {
    for (routine, cause) in [
        ("AGGREGATE Odd(x Real, w Real): Real { }", "takes 2 arguments"),
        ("AGGREGATE Odd(x Text): Real { }", "takes a Text"),
        ("AGGREGATE Odd(x Real): (low Real, high Real) { }", "returns 2 columns"),
        ("FUNCTION Odd(x Real): Real { }", "is a table function"),
    ] {
        let sandbox = project(r#"("a", 2001, 1)"#, "odd(X)");
        sandbox.write("odd.atlas", routine);
        sandbox.write("w.wrangle", "\"n\" << array(1, 2) -> odd\n");
        let expected = format!("`odd` in odd.atlas {cause}, and only an aggregate from one number");
        assert_eq!(sandbox.fails(&["check"]).stdout.matches(&expected).count(), 2, "{routine}");
        assert!(sandbox.fails(&["wrangle", "w.wrangle", "-"]).stderr.contains(&expected), "{routine}");
    }
}

#[test]
fn postgres_gets_the_aggregates_beside_the_wrangle_files_of_a_project_without_cubes() {
    let sandbox = Sandbox::new(&[
        ("exl.toml", ""),
        (
            "a.atlas",
            "AGGREGATE one(x Real): Real { INITIALIZE: ITERATE: {} TERMINATE: { INSERT INTO RETURN VALUES (1); } }",
        ),
        ("t.wrangle", "from \"in.jsonl\""),
        ("in.jsonl", "{\"a\": 1}"),
    ]);
    let script = sandbox.succeeds(&["compile", "--target", "postgres"]).stdout;
    assert!(script.contains("AGGREGATE") && script.contains("VIEW"), "{script}");
}
