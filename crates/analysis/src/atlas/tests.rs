use std::path::Path;

use exl_model::atlas::{Action, Body, Lookup};
use exl_syntax::atlas::{format, parse, tokens};
use fastrand::Rng;

use super::Checked;

const TABLES: &str = "TABLE t(a Int, b Text) BTREE(a); TABLE u(a Int, at Timestamp); STREAM s(v Real) SOURCE input;
    FUNCTION pairs(n Int): (x Int, y Int) { INSERT INTO RETURN VALUES (n, n); }
    AGGREGATE ends(v Real): (low Real, high Real) { TERMINATE: { INSERT INTO RETURN VALUES (v, v); } }\n";

fn check(text: &str) -> Checked {
    super::check(&parse(text), text, Path::new("/main.atlas"))
}

#[test]
fn one_mistake_gives_one_diagnostic() {
    let mistakes = [
        "SELECT a, b, t.c FROM tt t WHERE a = 1 ORDER BY 3",
        "SELECT att FROM u",
        "SELECT a FROM t, u",
        "SELECT x.a FROM t",
        "SELECT t.at FROM t, u",
        "SELECT 1 FROM t WHERE b = \"x\"",
        "SELECT 1 FROM t, t",
        "SELECT b + 1 > 2 FROM t",
        "SELECT 1 FROM t WHERE b",
        "SELECT 1 FROM u WHERE at > 5",
        "SELECT 1 FROM t WHERE a = 'x'",
        "SELECT CASE WHEN a THEN a ELSE b END FROM t",
        "SELECT a FROM t UNION SELECT a, at FROM u",
        "SELECT b, sum(a) FROM t",
        "SELECT b, summ(a) FROM t GROUP BY b",
        "SELECT a FROM t WHERE max(a) > 1",
        "SELECT sum(max(a)) FROM t",
        "SELECT DISTINCT a FROM t ORDER BY b",
        "SELECT a FROM t ORDER BY 2",
        "SELECT (SELECT * FROM t)",
        "SELECT 1 FROM t WHERE (a, b) IN (SELECT a FROM u)",
        "SELECT substr(b) FROM t",
        "SELECT ends(a) + 1 FROM t",
        "SELECT ends(a, a) FROM t",
        "SELECT ends(b) FROM t",
        "SELECT pairs(1)",
        "SELECT x FROM pairs",
        "SELECT x FROM TABLE(ends(1)) r",
        "SELECT 1 FROM t, s [ROWS 2 PRECEDING]",
        "SELECT count(*) FROM t [RANGE 2 DAYS PRECEDING]",
        "SELECT avg(v) FROM (SELECT v FROM s)",
        "SELECT ends(v) FROM s",
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t VALUES ('x', 'y')",
        "INSERT INTO t (a, a) VALUES (1, 2)",
        "INSERT INTO t SELECT * FROM unknown",
        "INSERT INTO RETURN VALUES (1)",
        "UPDATE t SET c = 1",
        "DELETE FROM s",
        "TABLE T(a Int)",
        "TABLE w(a Int, A Int)",
        "TABLE w(a Int) BTREE(b)",
        "TABLE w(a Int) SOURCE 'w.csv' WITH (decimals = ',')",
        "TABLE w(a Intt); SELECT a FROM w",
        "AGGREGATE Ends(v Int): Int { }",
        "AGGREGATE f(v Int) Int { } SELECT f(a), b FROM t GROUP BY b",
        "AGGREGATE f(v Int): Int { SELECT 1; }",
        "AGGREGATE f(v Int): Int { ITERATE: { } ITERATE: { } }",
        "AGGREGATE f(v Int): Int { ITERATE: { SELECT v FROM EXPIRED; } REVISE: { } }",
        "AGGREGATE f(v Int): Int { ITERATE: { TABLE w(a Int); DELETE FROM w; } }",
        "AGGREGATE f(value Int): Int { ITERATE: { INSERT INTO RETURN VALUES (valeu); } }",
        "FUNCTION f(): Int { ITERATE: { } }",
    ];
    let explained = mistakes.map(|mistake| {
        let text = format!("{TABLES}{mistake}");
        let diagnostics = check(&text).diagnostics;
        let [found] = &diagnostics[..] else { panic!("{mistake} has not one diagnostic: {diagnostics:#?}") };
        format!("{mistake}\n    {} at `{}`: {}", found.code.name(), &text[found.span.range()], found.message)
    });
    insta::assert_snapshot!(explained.join("\n"));
}

#[test]
fn a_window_a_limit_or_a_comment_answers_the_blocking_warning() {
    let text = "SELECT avg(v), ends(v) FROM s [ROWS 9 PRECEDING]; SELECT avg(v) FROM (SELECT v FROM s LIMIT 9);
        -- exl: allow(blocking-aggregate)
        SELECT avg(v) FROM s";
    assert_eq!(check(&format!("{TABLES}{text}")).diagnostics, []);
}

#[test]
fn conditions_go_to_the_first_loop_that_can_test_them() {
    let checked =
        check(&format!("{TABLES}SELECT 1 FROM t, u WHERE u.a = t.a + 1 AND t.a BETWEEN 1 AND 5 AND SQLCODE = 0"));
    let Action::Select(query) = &checked.program.main[0].action else { panic!() };
    let Body::Select(select) = &query.body else { panic!() };
    assert_eq!(select.guard.len(), 1);
    assert!(matches!(select.from[0].scan.lookup, Some(Lookup::Range { column: 0, low: Some(_), high: Some(_) })));
    assert!(matches!(&select.from[1].scan.lookup, Some(Lookup::Equal { columns, .. }) if columns == &[0]));
}

const SAMPLE: &str = "
AGGREGATE mean(x Int): Real { -- a comment
    TABLE m(total Int, n Int) AS VALUES (0, 0);
    INITIALIZE: ITERATE: { UPDATE m SET total = total + x, n = n - -1 WHERE x IS NOT NULL; }
    REVISE: { DELETE FROM m WHERE (total, n) IN (SELECT x, 1 FROM EXPIRED); INSERT INTO RETURN SELECT sum(SELECT * FROM EXPIRED); }
}
TABLE w(a Char(3)) SOURCE 'é.csv' WITH (rows = 2.., missing = ('-', \"x\"));
SELECT DISTINCT t.*, CASE a WHEN 1 THEN 'x' ELSE b END AS c /* b */ FROM t LEFT JOIN u USING (a), TABLE(pairs(a)) AS p
    WHERE NOT EXISTS (SELECT * FROM w) AND x BETWEEN .5 AND 2e1 ORDER BY 1 DESC LIMIT 2;
SELECT mean(v), count(*) FROM s [PARTITION BY v RANGE 1 HOUR PRECEDING WHERE v > 0] GROUP BY v % 2 HAVING max(v) > 1;
INSERT INTO u (at) SELECT TIMESTAMP '2020-01-01' UNION VALUES (CAST('2020' || '-01-01' AS Timestamp));
";

#[test]
fn no_damage_upsets_the_parser_the_checker_or_the_formatter() {
    let whole = format!("{TABLES}{SAMPLE}");
    assert_eq!(check(&whole).diagnostics, []);
    let texts =
        |text: &str| tokens::tokens(text).iter().map(|token| token.text.trim_end().to_owned()).collect::<Vec<_>>();
    let spans: Vec<_> = tokens::tokens(&whole).iter().map(|token| token.span()).collect();
    let mut random = Rng::with_seed(11);
    for _ in 0..300 {
        let mut damaged: Vec<_> = (0..random.usize(1..4)).map(|_| spans[random.usize(..spans.len())]).collect();
        damaged.sort();
        damaged.dedup();
        let mut text = whole.clone();
        for span in damaged.into_iter().rev() {
            let other = &whole[spans[random.usize(..spans.len())].range()];
            text.replace_range(
                span.range(),
                random.choice(["", "", other, other, other, "\n", "'", "é", "\r"]).unwrap(),
            );
        }
        let checked = check(&text);
        assert!(checked.diagnostics.iter().all(|found| text.get(found.span.range()).is_some()), "{text}");
        let formatted = format(&text);
        assert_eq!(texts(&formatted), texts(&text), "{text}");
        assert_eq!(format(&formatted), formatted, "{text}");
    }
}
