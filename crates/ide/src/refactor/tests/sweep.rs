//! Tries everything at every place of one program. Whatever is not refused leaves its meaning as it was.

use exl_model::diagnostic::Span;
use exl_syntax::lexer::{self, Kind};

use super::Fixture;
use crate::types::ActionKind;

const PROGRAM: &str = r#"param LAST: month = "2024-06"
mapping zone(geo: text) -> text from "zones.csv"
mapping bloc(zone: text) -> text = 2 from "blocs.csv"
cube A(m: month, geo: text, n: int) -> v from "{LAST}.csv"
cube B(year: year, geo: text = 1) -> v from "b.csv" where geo <> "x"
def home(X) := slice(X, geo = "IT")
def total(X, k) := sum(X, group by k)
def large(X) := X > LIMIT and n < 5
LIMIT := 2 + 3; HALF := -1 / 2
C := sum(filter(A, large(A) and m <= LAST), group by year(m), geo) / B
D := sum(C - B, group by zone(geo)) ^ HALF
E := strict(C / spread(D, C) * 100) + spread(sum(D, group by bloc(zone)), C)
F := outer(E + abs(C * 2) - (B), 0) * home(shift(E, LIMIT))
G := if(F > B)then rename(total(F, geo), geo as geo) else coalesce(extend(1, geo = "FR"), last(F, group except year))
assert sane for C: defined(B) or not(C - 1 < HALF)
"#;

#[test]
fn every_renaming() {
    let fixture = Fixture::new(PROGRAM);
    let (mut seen, mut done) = (Vec::new(), 0);
    for name in lexer::tokens(PROGRAM).filter(|token| token.kind == Kind::Name) {
        for new in ["new one", "X", "n", "zone", "LIMIT"] {
            let renamed = crate::rename(&fixture.analysis, fixture.file, name.start, new);
            if let Some(changes) = renamed.ok().filter(|changes| !seen.contains(changes)) {
                fixture.refactored(&changes);
                seen.push(changes);
                done += 1;
            }
        }
    }
    assert!(done > 60, "{done}");
}

#[test]
fn every_extraction_and_inlining() {
    let fixture = Fixture::new(PROGRAM);
    assert_eq!(fixture.errors(), [""; 0]);
    let mut done = 0;
    for chunk in fixture.analysis.chunks(fixture.file) {
        let spans: Vec<Span> =
            fixture.analysis.statement(chunk.id).exprs.iter().map(|expr| expr.span.shifted(chunk.start)).collect();
        for action in spans.into_iter().flat_map(|span| crate::actions(&fixture.analysis, fixture.file, span)) {
            if matches!(action.kind, ActionKind::Extract | ActionKind::Inline) {
                fixture.refactored(&action.changes);
                done += 1;
            }
        }
    }
    assert!(done > 30, "{done}");
}
