//! Aggregates and table functions.

use super::{AVERAGE, results};

const T: &str = "TABLE t(k Text, v Int) AS VALUES ('b', 4), ('a', 1), ('b', 2), ('a', 7), ('b', 9);";

const RUNNING: &str = "
AGGREGATE running(x Int): Int {
    TABLE s(total Int) AS VALUES (0);
    INITIALIZE: ITERATE: { UPDATE s SET total = total + x; INSERT INTO RETURN SELECT total FROM s; }
}";

#[test]
fn early_rows_come_in_source_order_and_groups_end_in_order_of_appearance() {
    let queries = "SELECT k, running(v) FROM t GROUP BY k; SELECT k, mean(v) FROM t GROUP BY k; SELECT v, running(v) FROM t LIMIT 2";
    assert_eq!(
        results(&format!("{T}{AVERAGE}{RUNNING}{queries}"), &[]),
        ["b,4 a,1 b,6 a,8 b,15", "b,5 a,4", "4,4 1,5"]
    );
}

#[test]
fn no_block_runs_over_no_tuples() {
    let queries = "SELECT mean(v) FROM t WHERE v > 99; SELECT count(*), mean(v) FROM t WHERE v > 99";
    assert_eq!(results(&format!("{T}{AVERAGE}{queries}"), &[]), ["", "0,"]);
}

#[test]
fn several_aggregates_share_a_row() {
    let top = "AGGREGATE top(x Int, n Int): Int {
        TABLE seen(x Int);
        INITIALIZE: ITERATE: { INSERT INTO seen VALUES (x); }
        TERMINATE: { INSERT INTO RETURN SELECT x FROM seen ORDER BY x DESC LIMIT n; }
    }";
    let queries = "SELECT k, top(v, 2), mean(v) + 1, count(*) FROM t GROUP BY k HAVING mean(v) > 4;
        SELECT running(v), max(v) FROM t; SELECT mean(DISTINCT v % 2) FROM t";
    let expected = ["b,9,6,3 b,4,6,3", "4,4 5,4 7,4 14,7 23,9", "0.5"];
    assert_eq!(results(&format!("{T}{AVERAGE}{RUNNING}{top}{queries}"), &[]), expected);
}

#[test]
fn each_invocation_has_its_own_sqlcode() {
    let program = "AGGREGATE first_sight(): Int {
        TABLE s(n Int);
        INITIALIZE: ITERATE: {
            UPDATE s SET n = n + 1;
            INSERT INTO s SELECT 1 WHERE SQLCODE = 1;
            INSERT INTO RETURN SELECT SQLCODE;
        }
    }
    SELECT k, first_sight() FROM t GROUP BY k;
    DELETE FROM t WHERE v > 99; SELECT SQLCODE; SELECT SQLCODE";
    assert_eq!(results(&format!("{T}{program}"), &[]), ["b,0 a,0 b,1 a,1 b,1", "1", "0"]);
}

#[test]
fn a_local_table_starts_from_the_first_tuple_and_its_columns_hide_parameters() {
    let program = "AGGREGATE gain(x Int, v Int): (start Int, gain Int) {
        TABLE s(v Int) AS SELECT x * 10;
        TERMINATE: { INSERT INTO RETURN SELECT v, x - v FROM s; }
    }
    SELECT k, gain(v, 0) FROM t GROUP BY k ORDER BY start";
    assert_eq!(results(&format!("{T}{program}"), &[]), ["a,10,-3 b,40,-31"]);
}

#[test]
fn functions_and_aggregates_recurse() {
    let program = "
    FUNCTION countdown(n Int): (i Int) {
        INSERT INTO RETURN SELECT n WHERE n > 0;
        INSERT INTO RETURN SELECT c.i FROM TABLE(countdown(n - 1)) AS c WHERE n > 0;
    }
    TABLE edge(a Int, b Int) BTREE(a) AS SELECT i - 1, i FROM TABLE(countdown(600)) c;
    TABLE reached(node Int);
    AGGREGATE visit(here Int): Int {
        INITIALIZE: ITERATE: {
            INSERT INTO reached VALUES (here);
            SELECT visit(b) FROM edge WHERE a = here AND b NOT IN (SELECT node FROM reached);
        }
    }
    INSERT INTO edge SELECT b, b + 1 FROM (SELECT i + 599 AS b FROM TABLE(countdown(8)) c);
    INSERT INTO edge VALUES (608, 0);
    SELECT visit(0);
    SELECT count(*), sum(node) FROM reached;
    SELECT v, i FROM t LEFT JOIN TABLE(countdown(v - 1)) AS c ON i < 3 WHERE v < 5";
    assert_eq!(results(&format!("{T}{program}"), &[]), ["", "609,185136", "4,2 4,1 1, 2,1"]);
}

#[test]
fn a_table_can_change_under_its_own_scan() {
    let program = "AGGREGATE eat(x Int): Int {
        INITIALIZE: ITERATE: { DELETE FROM t WHERE v <= x; INSERT INTO t VALUES ('new', 0); INSERT INTO RETURN VALUES (x); }
    }
    SELECT eat(v) FROM t; SELECT * FROM t";
    assert_eq!(results(&format!("{T}{program}"), &[]), ["4 7 9", "new,0"]);
}

#[test]
fn the_window_picks_the_version() {
    let program = "AGGREGATE mean(x Int): Real {
        REVISE: { INSERT INTO RETURN SELECT -sum(SELECT x FROM EXPIRED); }
    }
    SELECT mean(v) FROM t; SELECT mean(v) FROM t [ROWS 3 PRECEDING]";
    assert_eq!(results(&format!("{T}{AVERAGE}{program}"), &[]), ["4.6", "-4 -1"]);
}

#[test]
fn an_aggregate_may_take_a_built_in_name() {
    let program = format!("{T}{}SELECT median(v), median(SELECT v FROM t) FROM t", AVERAGE.replace("mean", "Median"));
    assert_eq!(results(&program, &[]), ["4.6,4.6"]);
}
