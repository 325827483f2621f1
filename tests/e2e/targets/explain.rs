//! Composition, and how tgds are printed.

use crate::sandbox::Sandbox;

const SOURCES: &str = r#"
cube S(x: int, y: int) -> v from values ((1, 1, 1))
cube R(x: int) -> v from values ((1, 1))
cube T(x: int) -> v from values ((1, 1))
cube D(d: day, geo: text) -> v from values (("2020-01-01", "IT", 1))
cube Q(quarter: quarter, geo: text) -> v from values (("2020-Q1", "IT", 1))
"#;

fn explain(statements: &str, options: &[&str]) -> String {
    let sandbox = Sandbox::new(&[("main.exl", &format!("{SOURCES}{statements}"))]);
    sandbox.succeeds(&[&["explain"], options].concat()).stdout
}

/// One field of each tgd.
fn field(statements: &str, name: &str) -> Vec<String> {
    let json: serde_json::Value = serde_json::from_str(&explain(statements, &["--format", "json"])).unwrap();
    json["tgds"].as_array().unwrap().iter().map(|tgd| tgd[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn operators_print_as_tgds() {
    for (expression, text) in [
        ("R * sum(S, group by x)", "R(x, r) ∧ S(x, y, s) → Z(x, sum(r * s))"),
        ("(R - shift(R, 1, x)) / R", "R(x, r) ∧ R(x - 1, r_1) → Z(x, (r - r_1) / r)"),
        ("R - (T - 1) ^ -2", "R(x, r) ∧ T(x, t) → Z(x, r - (t - 1) ^ -2)"),
        (
            "sum(Q * avg(D, group by quarter(d), geo), group by quarter)",
            "Q(quarter(d), geo, q) ∧ D(d, geo, d_1) → Z(quarter(d), sum(avg(q * d_1, group by quarter(d), geo)))",
        ),
        ("filter(slice(S, y = 2), x > 1 or R > 0)", "S(x, 2, s) ∧ R(x, r)? ∧ (x > 1 ∨ r > 0) → Z(x, s)"),
        ("extend(rename(R, x as k), item = \"a\")", "R(k, r) → Z(k, \"a\", r)"),
        ("outer(R - T, 0)", "R(x, r)? ∧ T(x, t)? → Z(x, outer(r - t, 0))"),
        ("coalesce(filter(R, x = 1), T)", "R(x, r)? ∧ T(x, t)? → Z(x, coalesce(filter(r, x = 1), t))"),
        ("if R > 0 then T else 0", "T(x, t)? ∧ R(x, r)? → Z(x, if r > 0 then t else 0)"),
        ("spread(Q, D)", "Q(quarter(d), geo, q) ∧ D(d, geo, d_1) → Z(d, geo, q)"),
        ("cumsum(Q, within year)", "Q(quarter, geo, q) → Z(quarter, geo, cumsum(q, within year))"),
        ("rank(S, group by y)", "S(x, y, s) → Z(x, y, rank(s, group by y))"),
        ("R", "R(x, r) → Z(x, r)"),
        ("0.2", "→ Z(0.2)"),
    ] {
        assert_eq!(field(&format!("Z := {expression}"), "text"), [text]);
    }
}

#[test]
fn each_materialization_has_its_reason() {
    for (statements, reason) in [
        ("V := sum(S, group by x) Z := R + V", "+ does not distribute over sum"),
        ("V := sum(S, group by x) Z := R / V", "/ does not distribute over sum as a divisor"),
        ("V := max(S, group by x) Z := V * -2", "* does not distribute over max unless by a positive constant"),
        ("V := sum(S, group by x) * 2 Z := ln(V)", "ln does not distribute over sum"),
        ("Z := S / sum(S, group by x)", "the sum lacks the other operand's dimension y"),
        ("Z := sum(S, group by x) * avg(S, group by x)", "the other operand already holds an aggregate"),
        ("Z := (R + T) * (R + T)", "it is used 2 times"),
        ("Z := diff(Q * 2)", "diff needs it as a whole"),
        ("Z := diff(Q) * 2", "diff works on its operand as a whole"),
    ] {
        assert_eq!(field(statements, "reason"), [reason, "it is a result"]);
    }
}

#[test]
fn assertions_are_not_uses() {
    assert_eq!(field("V := R * 2 Z := V + T assert positive: V > 0", "target"), ["Z"]);
}

#[test]
fn equal_results_are_computed_once() {
    assert_eq!(field("Y := R * 2 Z := R * 2", "text"), ["R(x, r) → Y(x, r * 2)", "Y(x, y) → Z(x, y)"]);
}

#[test]
fn elementary_tgds_have_one_operator_each() {
    assert_eq!(
        explain("Z := R * 2 + T", &["--elementary"]),
        "R(x, r) → Z_1(x, r * 2)\nZ_1(x, z_1) ∧ T(x, t) → Z(x, z_1 + t)\n"
    );
}

#[test]
fn the_graph_has_an_edge_for_each_source() {
    let dot = explain("`a\"b` := R + T", &["--format", "dot"]);
    assert!(dot.contains("\"R\" -> \"a\\\"b\";\n  \"T\" -> \"a\\\"b\";"), "{dot}");
}
