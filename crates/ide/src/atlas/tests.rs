use exl_analysis::{Analysis, FileId};
use exl_compile::Target;
use exl_model::diagnostic::Span;

use crate::types::LensKind::{Preview, ShowSql};

const LIBRARY: &str = "
-- The sum so far.
AGGREGATE running(x Int): Int {
    TABLE s(total Int) AS VALUES (0);
    INITIALIZE: ITERATE: { UPDATE s SET total = total + x; INSERT INTO RETURN SELECT total FROM s; }
}
AGGREGATE Final(x Real): Real { TERMINATE: { INSERT INTO RETURN VALUES (x); } }
FUNCTION twice(n Int): (double Int) { INSERT INTO RETURN VALUES (2 * n); }
STREAM calls(customer Int, minutes Int) SOURCE input;
TABLE people(id Int, name Text);
";

const CUBES: &str = "cube X(k: text) -> v from values ((\"a\", 1))\nY := final(X)\n";

/// The text follows the library, and `$` marks the cursor.
fn open(text: &str) -> (Analysis, FileId, usize, String) {
    let text = format!("{LIBRARY}{text}");
    let (offset, text) = (text.find('$').unwrap(), text.replace('$', ""));
    let (analysis, _) = Analysis::from_fixture(&format!("{CUBES}//- a.atlas\n{text}"));
    let file = analysis.file("/project/a.atlas".as_ref()).unwrap();
    (analysis, file, offset, text)
}

fn hover(text: &str) -> String {
    let (analysis, file, offset, _) = open(text);
    crate::hover(&analysis, file, offset, Target::Postgres).unwrap().markdown
}

fn completions(text: &str, count: usize) -> String {
    let (analysis, file, offset, _) = open(text);
    let items = crate::completions(&analysis, file, offset).items;
    items.into_iter().take(count).map(|item| item.label).collect::<Vec<_>>().join(" ")
}

/// The number of edits in each file.
fn renamed(text: &str, new: &str) -> Result<Vec<usize>, String> {
    let (analysis, file, offset, _) = open(text);
    crate::rename(&analysis, file, offset, new).map(|files| files.iter().map(|file| file.edits.len()).collect())
}

#[test]
fn hover_says_when_an_aggregate_answers_and_what_a_window_costs() {
    let online = hover("SELECT runn$ing(minutes) FROM calls");
    assert!(online.contains("The sum so far.") && online.contains("**online**"), "{online}");
    assert!(hover("SELECT fin$al(id) FROM people").contains("**blocking**"));
    let window = hover("SELECT final(minutes), avg(minutes) FROM calls [PARTITION BY customer RO$WS 9 PRECEDING]");
    for part in
        ["the last 9 tuples of each partition", "`final` has no `REVISE`, so it is recomputed", "`avg` takes constant"]
    {
        assert!(window.contains(part), "{window}");
    }
    assert!(hover("SELECT name FROM calls, peo$ple WHERE id = customer").contains("through an index, by `id`"));
}

#[test]
fn completion_follows_the_place_in_an_unfinished_statement() {
    assert!(completions("SELECT id, $", 6).contains("customer minutes"));
    assert_eq!(completions("SELECT $ FROM people", 3), "id name running");
    assert_eq!(completions("SELECT c.$ FROM people, calls AS c WHERE", 9), "customer minutes Tstamp");
    assert_eq!(completions("SELECT 1 FROM people, TABLE(twice(abs(id))) t WHERE (t.d$", 9), "double");
    assert_eq!(completions("SELECT 1 FROM people, $", 2), "calls people");
    assert_eq!(completions("SELECT 1 FROM TABLE($", 9), "twice");
    assert_eq!(completions("SELECT 1 FROM calls [$", 2), "PARTITION BY ROWS");
    assert_eq!(completions("TABLE t(a $", 2), "Int Real");
    assert_eq!(completions("-- SELECT $", 9), "");
    let start = "AGGREGATE f(y Int): Int { TABLE own(z Int);";
    assert_eq!(completions(&format!("{start} $"), 2), "INITIALIZE ITERATE");
    assert_eq!(completions(&format!("{start} ITERATE: {{ UPDATE own SET z = $"), 2), "z y");
    assert_eq!(completions(&format!("{start} REVISE: {{ SELECT * FROM $ }} }}"), 4), "own calls people EXPIRED");
}

#[test]
fn a_column_leads_to_its_declaration_through_subqueries() {
    let (analysis, file, offset, text) = open("SELECT p.na$me FROM (SELECT * FROM people) p");
    assert_eq!(crate::definition(&analysis, file, offset)[0].span.start, text.find("name Text").unwrap());
}

#[test]
fn renaming_reaches_other_languages_and_refuses_to_change_a_meaning() {
    assert_eq!(renamed("SELECT FIN$AL(id) FROM people", "latest"), Ok(vec![2, 1]));
    assert_eq!(renamed("SELECT i$d AS n FROM people GROUP BY id ORDER BY n", "order"), Ok(vec![3]));
    assert!(renamed("SELECT FIN$AL(id) FROM people", "shift").is_err());
    assert!(renamed("SELECT min$utes FROM calls", "length").unwrap_err().contains("source"));
    assert!(renamed("SELECT i$d FROM people; SELECT id, FROM people", "key").unwrap_err().contains("syntax"));
    assert!(renamed("FUNCTION f(k$ Int): Int { INSERT INTO RETURN SELECT k FROM people; }", "id").is_err());
}

#[test]
fn a_query_runs_after_only_the_statements_that_it_needs() {
    let text = "TABLE other(a Int) AS VALUES (1); INSERT INTO people VALUES (1, 'a'); SELECT 1; SELECT$ id FROM people; DELETE FROM people";
    let (analysis, file, offset, text) = open(text);
    let lenses = crate::lenses(&analysis, file, Span::new(0, text.len())).into_iter().map(|lens| lens.kind);
    assert_eq!(lenses.collect::<Vec<_>>(), [ShowSql, ShowSql, Preview, Preview]);
    let program = super::query_at(&analysis, file, offset).unwrap().0.unwrap();
    let statements: Vec<&str> = program.main.iter().map(|statement| &text[statement.span.range()]).collect();
    assert_eq!(statements, ["INSERT INTO people VALUES (1, 'a')", "SELECT id FROM people"]);
}

#[test]
fn other_languages_lead_to_the_aggregate() {
    let (analysis, _, _, text) = open("$");
    let (main, call) = (analysis.file("/project/main.exl".as_ref()).unwrap(), CUBES.find("final").unwrap() + 2);
    assert!(
        crate::hover(&analysis, main, call, Target::Postgres)
            .unwrap()
            .markdown
            .contains("AGGREGATE Final(x Real): Real")
    );
    assert_eq!(crate::definition(&analysis, main, call)[0].span.start, text.find("Final").unwrap());
    assert!(crate::completions(&analysis, main, call).items.iter().any(|item| item.label == "final"));
}

#[test]
fn a_search_finds_aggregates() {
    let (analysis, ..) = open("$");
    let [(location, symbol)] = &crate::search(&analysis, "runn")[..] else { panic!("not one symbol") };
    assert!(symbol.name == "running" && location.file.ends_with("a.atlas"));
}

#[test]
fn a_fix_silences_a_warning() {
    let (mut analysis, file, offset, _) = open("SELECT 1;\n  SELECT a$vg(minutes) FROM calls");
    let [action] = &crate::actions(&analysis, file, Span::empty(offset))[..] else { panic!("not one action") };
    let edit = &action.changes[0].edits[0];
    assert_eq!(edit.text, "-- exl: allow(blocking-aggregate)\n  ");
    analysis.edit(file, edit.span, &edit.text);
    assert_eq!(analysis.diagnostics(file, usize::MAX), []);
}

#[test]
fn a_call_in_a_wrangle_file_has_its_references() {
    let wrangle = "\"n\" << array(1) -> running";
    let (analysis, _) = Analysis::from_fixture(&format!("//- a.atlas\n{LIBRARY}//- w.wrangle\n{wrangle}"));
    let file = analysis.file("/project/w.wrangle".as_ref()).unwrap();
    let found = crate::references(&analysis, file, wrangle.len(), false);
    assert_eq!(found.iter().map(|reference| reference.is_definition).collect::<Vec<_>>(), [true, false]);
}
