//! What is particular to this SQL. The rest is compared with SQLite.

use super::{project, results};

#[test]
fn results_have_headers_and_an_empty_line_between_them() {
    let program =
        "select 1 + 1, 'a,b' AS \"x y\", NULL; SELECT NULL AS n /* alone */; SELECT 1 AS none WHERE 0 -- last";
    let output = project(program, &[]).succeeds(&["atlas", "main.atlas"]).stdout;
    assert_eq!(output, "1 + 1,x y,NULL\n2,\"a,b\",\n\nn\n\"\"\n\nnone\n");
}

#[test]
fn numbers() {
    let program =
        "SELECT 7 / 2, 7 % -2, 7.5 % 2, 1 / 0, 1 % 0, -2 ^ 2, 2 ^ -1, sqrt(-1), round(2.5), round(1.255, 1), log(2, 8);
        SELECT 9007199254740993 > 9007199254740992.0, -9223372036854775808 % -1, least(1, NULL), greatest(1, 2.5);
        SELECT '007' = 7, ' 1e1' > 9, '9007199254740993' = 9007199254740992, CAST('12' AS Int) + 1";
    assert_eq!(results(program, &[]), ["3.5,1,1.5,,,-4,0.5,,3,1.3,3", "1,0,,2.5", "1,1,0,13"]);
}

#[test]
fn any_arm_of_a_union_may_be_in_brackets() {
    let program = "TABLE t(a Int) AS (VALUES (3), (1)) UNION (VALUES (2));
        (SELECT a FROM t ORDER BY a LIMIT 1) UNION ALL (SELECT a FROM t ORDER BY a DESC LIMIT 1) ORDER BY 1 DESC;
        SELECT count(*) FROM ((SELECT a FROM t) EXCEPT SELECT 1) WHERE a IN ((SELECT 2) UNION (SELECT 5))";
    assert_eq!(results(program, &[]), ["3 1", "1"]);
}

#[test]
fn texts() {
    let program = r"SELECT 'it''s' || 1, 'a\n', upper('é'), length('né'), substr('naïve', 3, 2), substr('abc', 0, 2);
        SELECT 'Abc' LIKE 'a%', 'a\c' LIKE 'a\_', 'aaab' LIKE '%a%ab', 'né' LIKE '__', '=1+1'";
    assert_eq!(results(program, &[]), [r"it's1,a\n,É,2,ïv,a", "0,1,1,1,'=1+1"]);
}

#[test]
fn timestamps() {
    let program = "TABLE t(at Timestamp) AS VALUES ('2018-01-31 09:30:00');
        SELECT at, at + 90.5, at - TIMESTAMP '2018-01-31', at > '2018-01-31T09:00:00+01:00', max(at) FROM t GROUP BY at";
    assert_eq!(results(program, &[]), ["2018-01-31T09:30:00,2018-01-31T09:31:30.5,34200,1,2018-01-31T09:30:00"]);
}

#[test]
fn nulls_sort_last_and_joins_keep_the_left_order() {
    let program = "SELECT a FROM t ORDER BY a DESC;
        TABLE t(a Int) AS VALUES (2), (NULL), (1), (3);
        SELECT * FROM t, (VALUES (3), (2)) AS u(b) WHERE a >= b;
        SELECT * FROM t JOIN (SELECT a, a * 2 AS twice FROM t) u USING (a);
        SELECT sum(SELECT a FROM t WHERE a > 5), count(SELECT * FROM t), count(SELECT a FROM t), max(SELECT a FROM t)";
    assert_eq!(results(program, &[]), [r#"3 2 1 """#, "2,2 3,3 3,2", "2,4 1,2 3,6", "0,4,3,3"]);
}

#[test]
fn a_change_sees_the_table_as_it_was() {
    let program = "TABLE t(a Int, b Int) AS VALUES (1, 2), (3, 4);
        INSERT INTO t (b, a) SELECT a, b FROM t;
        UPDATE t SET a = b, b = a + (SELECT sum(u.a) FROM t u WHERE u.a <= t.a);
        SELECT * FROM t";
    assert_eq!(results(program, &[]), ["2,2 4,9 1,5 3,14"]);
}
