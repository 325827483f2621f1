use super::ast::ItemKind;
use super::{format, parse};

#[test]
fn slips_are_explained() {
    let slips = [
        "SELECT a, FROM t",
        "SELECT a FORM t",
        "SELCT a FROM t",
        "SELECT a FROM t WHERE",
        "SELECT a FROM t WHERE a == 1",
        "SELECT a FROM t GROUP a",
        "SELECT (a + 1 FROM t",
        "SELECT a b c FROM t",
        "SELECT 'open",
        "SELECT 1\nSELECT 2",
        "SELECT a FROM t RIGHT JOIN u ON a = b",
        "SELECT a FROM t [ROWS 0 PRECEDING]",
        "SELECT a FROM t [RANGE 5 MONTHS PRECEDING]",
        "SELECT a FROM t [ROWS 5]",
        "SELECT TIMESTAMP '2021-02-29'",
        "SELECT 9223372036854775808",
        "SELECT CASE WHEN a THEN b",
        "// note",
        "CREATE TABLE t(a Int)",
        "TABLE t(a)",
        "TABLE t(a Intt)",
        "TABLE t(order Int)",
        "INSERT t VALUES (1)",
        "UPDATE t a = 1",
        "AGGREGATE f(x Int) { ITERATE: { } }",
        "AGGREGATE f(x Int): Int { TABLE s(a Int) ITERATE: { } }",
        "AGGREGATE f(x Int): Int { INITIALISE: { } }",
        "AGGREGATE f(x Int): Int { ITERATE { } }",
        "AGGREGATE f(x Int): Int { INITIALIZE: { SELECT 1; ITERATE: { } }",
        "AGGREGATE f(x Int): Int { ITERATE: { } SELECT 1;",
    ];
    let explained = slips.map(|text| {
        let [error] = &parse(text).errors[..] else { panic!("{text} has not one error: {:?}", parse(text).errors) };
        format!("{text:?}\n    at `{}`: {}", &text[error.span.range()], error.message)
    });
    insta::assert_snapshot!(explained.join("\n"));
}

#[test]
fn a_broken_statement_spoils_no_other() {
    let file = parse("AGGREGATE f(x Int): Int { ITERATE: { UPDATE s SET a = (; DELETE FROM s; } }\nSELECT 1");
    let ItemKind::Routine(routine) = &file.items[0].kind else { panic!("{file:?}") };
    let ItemKind::Block(block) = &routine.items[0].kind else { panic!("{file:?}") };
    assert!(matches!(block.items[1].kind, ItemKind::Change { .. }));
    assert!(matches!(file.items[1].kind, ItemKind::Select(_)));
    assert_eq!(file.errors.len(), 1);
}

#[test]
fn most_keywords_are_names_too() {
    let text = "TABLE stream(type Int, source Text, end Timestamp, timestamp Int, left Int, rows Int, function Int);
        SELECT CASE WHEN left THEN end END, timestamp, source.type, rows, function FROM stream source";
    assert_eq!(parse(text).errors, []);
}

#[test]
fn the_formatter_settles_spaces_and_indentation() {
    let text = "aggregate f ( x Int ) : Real\n{\nTABLE s(a Int,b Char( 6 )) ;\n  ITERATE : {  -- each\nUPDATE s\nSET a=a- -x ;\n\n\n\
                INSERT INTO RETURN(f) SELECT count( * ),s . a FROM s [ ROWS 2 PRECEDING ] WHERE a IN(1,-2)\n}\n}\nSELECT  1 +;";
    let expected = "aggregate f(x Int): Real
{
    TABLE s(a Int, b Char(6));
    ITERATE: { -- each
        UPDATE s
            SET a = a - -x;

        INSERT INTO RETURN (f) SELECT count(*), s.a FROM s [ROWS 2 PRECEDING] WHERE a IN (1, -2)
    }
}
SELECT  1 +;
";
    assert_eq!(format(text), expected);
    assert_eq!(format(expected), expected);
}
