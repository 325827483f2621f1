//! ATLaS aggregates created in PostgreSQL, against the embedded evaluator.

use super::server::{Server, output_of};
use crate::sandbox::Sandbox;

const AGGREGATES: &str = r#"
AGGREGATE drawdown(x Real): Real {
    TABLE s(peak Real, worst Real);
    INITIALIZE: { INSERT INTO s VALUES (x, 0); }
    ITERATE: {
        UPDATE s SET peak = x WHERE x > peak;
        UPDATE s SET worst = peak - x WHERE SQLCODE = 1 AND peak - x > worst;
    }
    TERMINATE: { INSERT INTO RETURN SELECT worst FROM s; }
}
AGGREGATE mode(x Int): Int {
    TABLE counts(value Int, n Int);
    INITIALIZE: ITERATE: {
        UPDATE counts SET n = n + 1 WHERE value = x;
        INSERT INTO counts SELECT x, 1 WHERE SQLCODE = 1 AND x IS NOT NULL;
    }
    TERMINATE: { INSERT INTO RETURN SELECT value FROM counts ORDER BY n DESC LIMIT 1; }
}
AGGREGATE trimmed(x Real, cut Int): Real {
    TABLE seen(x Real, "order" Int);
    INITIALIZE: ITERATE: { INSERT INTO seen VALUES (x, count(SELECT * FROM seen)); }
    TERMINATE: {
        DELETE FROM seen WHERE "order" IN (SELECT "order" FROM seen ORDER BY x DESC LIMIT cut);
        UPDATE seen SET x = x - (SELECT min(x) FROM seen) WHERE "order" % 2 = 0;
        INSERT INTO RETURN SELECT round(avg(x) + coalesce(ln(min(x)), median(x) % 4) + least(2, max(x) ^ 0.5), 6) FROM seen;
    }
}
AGGREGATE story(word Text, at Timestamp): Text {
    TABLE s(told Text, since Timestamp) AS VALUES ('$$ it''s \', at);
    TABLE words(word Text);
    INITIALIZE: ITERATE: {
        INSERT INTO words VALUES (word);
        UPDATE s SET told = told || CASE WHEN word LIKE '%b' THEN upper(word) ELSE substr(word, 1, 1) END || (at - since)
            WHERE word > 'B';
    }
    TERMINATE: {
        INSERT INTO RETURN SELECT told || w.word || n || (since + 1.5) FROM s
            LEFT JOIN (SELECT word, count(*) AS n FROM words GROUP BY word UNION SELECT DISTINCT 'z', 0 FROM words) w ON n > 0
            LIMIT 1 OFFSET 1;
    }
}
AGGREGATE tally(): Int {
    TABLE s(n Int) AS VALUES (1);
    ITERATE: { UPDATE s SET n = n + 1; }
    TERMINATE: { INSERT INTO RETURN SELECT n FROM s; }
}
AGGREGATE ends(x Int): (low Int, high Int) {
    TABLE seen(x Int);
    INITIALIZE: ITERATE: { INSERT INTO seen VALUES (x); }
    TERMINATE: { INSERT INTO RETURN SELECT min(x), max(x) FROM seen; }
}
AGGREGATE echo(x Int): Int { INITIALIZE: ITERATE: { INSERT INTO RETURN VALUES (x); } }
"#;

const ROWS: &str = "(1, 1, 9, 'ab'), (2, 1, 7, 'A'), (3, 2, 5, 'cb'), (4, 1, NULL, 'ca'), (5, 1, 7, 'ab'), (6, 2, 1, 'b'), \
                    (7, 1, 12, NULL), (8, 2, 5, 'cb'), (9, 1, 2, 'b'), (10, 2, 8, 'B')";

fn run_compiled(server: &Server, sandbox: &Sandbox) -> String {
    let script = sandbox.succeeds(&["compile", "--target", "postgres"]).stdout;
    sandbox.write("script.sql", &script);
    output_of(server.psql().arg("-f").arg(sandbox.path("script.sql")));
    script
}

#[test]
fn created_aggregates_agree_with_the_embedded_ones() {
    let server = Server::start();
    let program = format!(
        "{AGGREGATES} TABLE t(i Int, k Int, v Int, w Text) AS VALUES {ROWS};
        SELECT k, drawdown(v), mode(v), trimmed(v, 1), story(w, TIMESTAMP '2020-01-01' + i), tally(), ends(v) FROM t GROUP BY k"
    );
    let sandbox = Sandbox::new(&[("main.atlas", &program)]);
    run_compiled(&server, &sandbox);
    assert!(run_compiled(&server, &sandbox).contains("echo is left out: it returns rows early"));
    let theirs = server.query(&format!(
        "SELECT concat_ws(',', k, drawdown(v ORDER BY i), mode_atlas(v ORDER BY i), trimmed(v, 1 ORDER BY i),
            story(w, timestamp '2020-01-01' + i * interval '1 second' ORDER BY i), tally(*), (ends(v)).low, (ends(v)).high)
        FROM (VALUES {ROWS}) AS t(i, k, v, w) GROUP BY k ORDER BY k"
    ));
    let ours = sandbox.succeeds(&["atlas", "main.atlas"]).stdout;
    assert_eq!(theirs.lines().collect::<Vec<_>>(), ours.lines().skip(1).collect::<Vec<_>>());
    assert_eq!(server.query("SELECT drawdown(1) IS NULL WHERE false"), "t");
}

#[test]
fn a_cube_calls_a_created_aggregate_in_key_order() {
    let server = Server::start();
    let cubes = r#"cube X(k: text, y: year) -> v from values (("a", 2003, 4), ("a", 2001, 9), ("a", 2002, 12), ("b", 2001, 1))
        WORST := drawdown(X, group by k) + mode(X, group by k)"#;
    run_compiled(&server, &Sandbox::new(&[("lib.atlas", AGGREGATES), ("main.exl", cubes)]));
    assert_eq!(server.query(r#"SELECT string_agg(k || '=' || value, ' ' ORDER BY k) FROM "WORST""#), "a=17 b=1");
}
