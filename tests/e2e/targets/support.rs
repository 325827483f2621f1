//! The manual's table of operators by target, made by asking each generator.

use std::collections::BTreeMap;
use std::fmt::Write;

use exl_compile::Target;
use exl_model::operator::{Builtin, OPERATORS, Operator, SeriesKind};

use crate::sandbox::Sandbox;

const SOURCES: &str = r#"
cube X(geo: text, d: day) -> v from values (("IT", "2020-01-01", 1))
cube Y(geo: text, d: day) -> v from values (("IT", "2020-01-01", 2))
cube G(geo: text) -> v from values (("IT", 1))
mapping zone(geo: text) -> text from values (("IT", "south"))
"#;

/// The forms that are not calls.
const FORMS: [(&str, &str); 6] = [
    ("`+ - * /`", "X + Y * (X - 1) / G"),
    ("`^`", "X ^ Y"),
    ("`if`", "if X > Y then X else Y"),
    ("`complete`", "sum(X, group by complete month(d))"),
    ("`within`", "cumsum(X, within year) + diff(X, within year)"),
    ("mappings", "sum(X, group by zone(geo))"),
];

fn example(operator: &Operator) -> String {
    let name = operator.name;
    let arguments = match &operator.builtin {
        Builtin::RollUp(_) | Builtin::PeriodNumber => return format!("sum(X, group by {name}(d))"),
        Builtin::Left => return "sum(X, group by left(geo, 1))".into(),
        Builtin::Length => return "sum(X, group by length(geo))".into(),
        Builtin::Defined => return "filter(X, defined(Y))".into(),
        Builtin::Strict => "X / Y",
        Builtin::Outer => "X - Y, 0",
        Builtin::Coalesce => "X, Y",
        Builtin::Filter => "X, X > 0 and geo = \"IT\"",
        Builtin::Slice => "X, geo = \"IT\"",
        Builtin::Extend => "X, item = \"a\"",
        Builtin::Rename => "X, geo as country",
        Builtin::Spread => "G, X",
        Builtin::Quantile => "X, 0.25, group by geo",
        Builtin::Aggregate(function) if function.is_paired() => "X, Y, group by geo",
        Builtin::Aggregate(_) | Builtin::Rank => "X, group by geo",
        Builtin::Series(SeriesKind::Rebase) => "X, \"2020\"",
        Builtin::Series(SeriesKind::MovingSum | SeriesKind::MovingAvg | SeriesKind::Densify) => "X, 2",
        Builtin::Binary(_) | Builtin::Shift => "X, 2",
        Builtin::Unary(_) | Builtin::Series(_) => "X",
    };
    format!("{name}({arguments})")
}

fn table() -> String {
    let forms = FORMS.iter().map(|(label, example)| (label.to_string(), example.to_string()));
    let calls = OPERATORS.iter().map(|operator| (format!("`{}`", operator.name), example(operator)));
    let rows: Vec<(String, String)> = forms.chain(calls).collect();
    // An operand of its own keeps each example's operators from being shared with another's.
    let statement = |(at, (_, example)): (usize, &(String, String))| {
        format!("X{at} := X + {at}\nE{at} := {}\n", example.replace('X', &format!("X{at}")))
    };
    let statements: String = rows.iter().enumerate().map(statement).collect();
    let sandbox = Sandbox::new(&[("main.exl", &format!("{SOURCES}{statements}"))]);
    sandbox.succeeds(&["explain"]);
    let refusals = |target: &Target| {
        String::from_utf8(sandbox.command(&["compile", "--target", target.name()]).output().unwrap().stderr).unwrap()
    };
    let refusals: Vec<String> = Target::all().iter().map(refusals).collect();

    let mut groups: BTreeMap<Vec<bool>, Vec<&str>> = BTreeMap::new();
    for (at, (label, _)) in rows.iter().enumerate() {
        let is_refused = refusals.iter().map(|said| said.contains(&format!("error: E{at} uses")));
        groups.entry(is_refused.collect()).or_default().push(label);
    }
    let names: Vec<&str> = Target::all().iter().map(|target| target.name()).collect();
    let mut table = format!("| Operators | {} |\n|---|{}\n", names.join(" | "), "---|".repeat(names.len()));
    for (is_refused, labels) in groups {
        let cells: Vec<&str> = is_refused.iter().map(|is_refused| if *is_refused { "no" } else { "yes" }).collect();
        writeln!(table, "| {} | {} |", labels.join(", "), cells.join(" | ")).unwrap();
    }
    table
}

#[test]
fn the_manual_has_the_current_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/targets.md");
    let page = std::fs::read_to_string(path).unwrap();
    let start = page.find("| Operators |").unwrap();
    let end = start + page[start..].find("\n\n").unwrap() + 1;
    let current = format!("{}{}{}", &page[..start], table(), &page[end..]);
    if std::env::var_os("EXL_UPDATE").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/targets.md is out of date: run this test with EXL_UPDATE=1");
}
