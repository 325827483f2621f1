//! Long programs are ordinary, and what lies past a limit is refused without being built.

use exl_model::diagnostic::{Code, Namespace};

use super::{all_diagnostics, with_sources};
use crate::Selection;
use crate::meaning::Meaning;

#[track_caller]
fn codes(program: &str) -> Vec<Code> {
    let (analysis, main) = with_sources(program);
    let codes: Vec<Code> = all_diagnostics(&analysis, main).iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(analysis.program(analysis.project(main), &Selection::Results).is_ok(), codes.is_empty());
    codes
}

fn numbered(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|number| line(number, number - 1)).collect()
}

#[test]
fn long_expressions_of_every_shape() {
    for (opening, link, end) in [
        ("", "SALES + ", "1"),
        ("", "SALES ^ ", "1"),
        ("", "- ", "SALES"),
        ("", "if SALES > 1 then 1 else ", "0"),
        ("outer(", "SALES - ", "1, 0)"),
        ("filter(SALES, ", "geo = \"a\" or ", "SALES > 1)"),
        ("filter(SALES, ", "not ", "SALES > 1)"),
    ] {
        assert_eq!(codes(&format!("X := {opening}{}{end}", link.repeat(5_000))), [], "{link}");
    }
}

#[test]
fn long_chains_in_either_order() {
    let chain = numbered(10_000, |own, earlier| format!("S{earlier} := S{own} + 1\n"));
    assert_eq!(codes(&format!("{chain}S10000 := SALES")), []);
    assert_eq!(codes(&format!("{chain}S10000 := S0\noutput S0")), [Code::Cycle]);
    let defs = numbered(3_000, |own, earlier| format!("def f{own}(X) := f{earlier}(X) + 1\n"));
    assert_eq!(codes(&format!("def f0(X) := X\n{defs}X := f3000(SALES)")), []);
}

#[test]
fn a_long_chain_through_a_cube_that_is_named_like_a_dimension() {
    let chain = numbered(2_000, |own, earlier| format!("S{own} := filter(S{earlier}, geo <> \"{own}\")\n"));
    assert_eq!(codes(&format!("S0 := SALES\n{chain}geo := S2000")), []);
}

#[test]
fn defs_that_double_are_refused_quickly() {
    let doubling = numbered(200, |own, earlier| format!("def f{own}(X) := f{earlier}(f{earlier}(X))\n"));
    assert_eq!(codes(&format!("def f0(X) := X + 1\n{doubling}X := f200(SALES)")), [Code::Limit]);
    assert_eq!(codes(&format!("def f0(X) := X\n{doubling}X := f200(SALES)")), [Code::Limit]);
}

#[test]
fn an_argument_that_is_used_twice_is_checked_once() {
    let nested = |inner: &str| format!("{}{inner}{}", "f(".repeat(60), ")".repeat(60));
    assert_eq!(codes(&format!("def f(X) := X * X\nX := {}", nested("SALES"))), []);
    assert_eq!(codes(&format!("def f(X) := if X > 0 then X else 1\nX := {}", nested("SALES"))), []);
}

#[test]
fn defs_that_double_expand_in_full_below_the_limit() {
    let doubling = numbered(12, |own, earlier| format!("def f{own}(X) := f{earlier}(f{earlier}(X) * 1)\n"));
    let (analysis, main) = with_sources(&format!("X := f12(0)\ndef f0(X) := 1 + X\n{doubling}"));
    let meaning = analysis.meaning(analysis.project(main), Namespace::Cube, "X");
    assert_eq!(meaning, Meaning::Constant(4096.0.into()));
}
