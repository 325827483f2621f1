use super::{Fixture, side};

const SOURCES: &str = "//- sources.exl
cube A(m: month, geo: text) -> v from \"a.csv\"
cube B(m: month, geo: text) -> v from \"b.csv\"
cube Y(year: year, geo: text) -> v from \"y.csv\"
";

#[track_caller]
fn offers(title: &str, marked: &str) {
    let fixture = Fixture::new(&format!("{}{SOURCES}", side(marked, 0)));
    let actions = crate::actions(&fixture.analysis, fixture.file, fixture.span);
    let action = actions.iter().find(|action| action.title == title).unwrap_or_else(|| panic!("{actions:#?}"));
    let edited = fixture.refactored(&action.changes);
    assert_eq!(edited.strip_suffix(SOURCES).unwrap(), side(marked, 1).replace('|', ""));
    assert_eq!(Fixture::new(&edited).errors(), Vec::<String>::new());
}

#[track_caller]
fn lacks(title: &str, marked: &str) {
    let fixture = Fixture::new(&format!("{marked}\n{SOURCES}"));
    assert_eq!(fixture.errors(), Vec::<String>::new());
    let actions = crate::actions(&fixture.analysis, fixture.file, fixture.span);
    assert!(actions.iter().all(|action| !action.title.starts_with(title)), "{actions:#?}");
}

#[test]
fn fixes_of_diagnostics() {
    offers("Change to `TOTAL`", "TOTAL := 1\nX := [TO|TLA→TOTAL] + 1\n");
    offers("Sum `A` by year(m), geo", "X := |Y + [→sum(]A[→, group by year(m), geo)]\n");
    offers("Change to `:=`", "X [|=→:=] 1\n");
}

#[test]
fn a_warning_is_silenced_or_its_cause_removed() {
    let allow = "Allow `unused` for this statement";
    offers(allow, "X := 1\r\n  /// Doc\r\n  [→// exl: allow(unused)\r\n  ]def |f(X) := X\r\n");
    offers(allow, "X := 1; [→\n// exl: allow(unused)\n]def |f(X) := X\n");
    offers("Remove `f`", "X := 1\n// Kept\n[/// Doc\ndef |f(X) := X // gone\n→]Z := 2\n");
    offers("Remove `f`", "X := 1;[ def |f(X) := X→]\nZ := 2\n");
    lacks("Allow", "X := 1; \n// exl: allow(unused)\ndef |f(X) := X");
}

#[test]
fn declarations_are_written() {
    offers(
        "Write out the inferred structure of `C`",
        "cube C[→(k: text) -> value = \"n\"] fr|om \"c.csv\"\n//- c.csv\nk,n\n",
    );
    offers("Declare the cube `SALES_2024`", "X := 1\n[→cube SALES_2024 from ]\"data/|sales 2024.csv.gz\"\n");
}

#[test]
fn an_unknown_cube_is_declared_from_a_file_of_its_name() {
    let fixture = Fixture::new("/// Doc\nX := |SALES * 2\n");
    let files = || ["costs.csv", "old/net-sales.xlsx", "data/Sales.csv"].map(str::to_owned).into();
    let actions = crate::declarations(&fixture.analysis, fixture.file, fixture.span, files);
    assert_eq!(actions.len(), 2);
    assert_eq!(fixture.edited(&actions[0].changes), "cube SALES from \"data/Sales.csv\"\n/// Doc\nX := SALES * 2\n");
}

#[test]
fn extracts() {
    offers("Extract the cube `X_PART`", "Z := 1\n\n[→X_PART := A + B\n]/// Doc\nX := 2 * [|(A + B)|→X_PART]\n");
    offers("Extract the cube `X_SUM_2`", "X_sum := 1\n[→X_SUM_2 := sum(A)\n]X := A / [su|m(A)→X_SUM_2]\n");
    offers("Extract the cube `X_PART`", "[→X_PART := B * 2\n]X := filter(A,[| B * 2 |→ X_PART ]> 1)\n");
    for whole_or_no_cube in ["X := |A + B|", "X := |A| + B", "X := A |+ B|", "X := filter(A, |year(m)| = 2020)"] {
        lacks("Extract", whole_or_no_cube);
    }
    lacks("Extract", "X := outer(|A + B| - A, 0)");
    lacks("Extract", "X := strict(|A / B| * 100)");
    lacks("Extract", "def percent(X) := strict(X * 100)\nX := percent(|A / B|)");
}

#[test]
fn inlines_with_the_brackets_that_are_needed() {
    offers(
        "Inline `S` and remove it",
        "[/// Doc\n|S := A - B\n→]X := [S→A - B] - [S→(A - B)] * abs([S→A - B])\nassert ok: [S→A - B] > -[S→(A - B)]\n",
    );
    offers("Inline `P` and remove it", "[P := A ^ 2\n→]X := [|P→(A ^ 2)] ^ [P→A ^ 2]\n");
    offers("Inline `N` and remove it", "[N := -2\n→]X := shift(A, [|N→-2]) * [N→(-2)] ^ 2\n");
    offers("Inline `S` here", "S := A - B\nX := [|S→A - B] + 1\nZ := S\n");
}

#[test]
fn inlining_never_changes_a_figure_or_a_result() {
    lacks("Inline", "S := A - B\nX := outer(|S + A, 0)");
    lacks("Inline", "S := A / B\nX := strict(|S * 2)");
    lacks("Inline", "S := A - B\nX := |S\noutput S, X");
    lacks("Inline", "S := A - B\nassert ok: |S > 0");
    lacks("Inline", "cube C(n: int) -> v from \"c\"\nn := 2\nS := n\nX := filter(C, |S > 1)");
}
