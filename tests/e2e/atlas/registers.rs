//! Random aggregates over a one-row table. Each is run as written, which makes register code of it, and with one more
//! parameter, a text, which keeps it in the general evaluator.

use fastrand::Rng;

use super::tables;

fn whole(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 1 } else { 6 }) {
        0 | 1 => random.choice(["i", "a", "b", "2", "-3", "SQLCODE"]).unwrap().into(),
        2 => format!(
            "({} {} {}) % 101",
            whole(random, depth - 1),
            random.choice(["+", "-", "*"]).unwrap(),
            whole(random, depth - 1)
        ),
        3 => format!(
            "{}({}, {})",
            random.choice(["least", "greatest"]).unwrap(),
            whole(random, 0),
            whole(random, depth - 1)
        ),
        4 => format!(
            "CASE WHEN {} THEN {} ELSE {} END",
            condition(random, depth - 1),
            whole(random, 0),
            whole(random, depth - 1)
        ),
        _ => format!("({} % {})", whole(random, depth - 1), random.choice(["7", "7", "b"]).unwrap()),
    }
}

fn real(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 1 } else { 6 }) {
        0 | 1 => random.choice(["r", "x", "y", "0.5", "a"]).unwrap().into(),
        2 | 3 => format!(
            "sin({} {} {})",
            real(random, depth - 1),
            random.choice(["+", "-", "*", "/"]).unwrap(),
            real(random, 0)
        ),
        4 => format!("greatest({}, {})", real(random, depth - 1), real(random, 0)),
        _ => format!("CASE WHEN {} THEN {} END", condition(random, depth - 1), real(random, depth - 1)),
    }
}

fn condition(random: &mut Rng, depth: u8) -> String {
    let comparison = random.choice(["=", "<>", "<", "<=", ">", ">="]).unwrap();
    match random.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => format!("{} {comparison} {}", whole(random, depth), whole(random, 0)),
        1 => format!("{} {comparison} {}", real(random, depth), real(random, 0)),
        2 => format!("{} IS NOT NULL", real(random, 0)),
        3 => format!("NOT ({})", condition(random, depth - 1)),
        _ => format!(
            "({} {} {})",
            condition(random, depth - 1),
            random.choice(["AND", "OR"]).unwrap(),
            condition(random, depth - 1)
        ),
    }
}

fn statement(random: &mut Rng) -> String {
    let filter = condition(random, 2);
    match random.u8(..6) {
        0 => format!("INSERT INTO RETURN SELECT a, b, x, y FROM s WHERE {filter};"),
        1 => format!("UPDATE s SET a = {}, x = {}, b = {};", whole(random, 2), real(random, 2), whole(random, 1)),
        2 => "UPDATE s SET a = coalesce(a, 1), b = coalesce(b, 2), x = coalesce(x, 3) WHERE i = 1;".into(),
        _ => format!(
            "UPDATE s SET y = {}, b = {}, x = {} WHERE {filter};",
            real(random, 2),
            whole(random, 2),
            real(random, 1)
        ),
    }
}

#[test]
fn register_code_agrees_with_the_general_evaluator() {
    let mut random = Rng::with_seed(3);
    let mut cell = |choices: &[&'static str]| *random.choice(choices).unwrap();
    let line = |_| {
        format!(
            "{},{},{}\n",
            cell(&["1", "2", "3"]),
            cell(&["0", "1", "1", "4", "-6", "9", "5", ""]),
            cell(&["0", "0.5", "-2.25", "7", ""])
        )
    };
    let data = format!("k,i,r\n{}", (0..60).map(line).collect::<String>());
    let mut program = "TABLE t(k Int, i Int, r Real) SOURCE 't.csv';".to_owned();
    let mut bodies = vec![];
    for case in 0..150 {
        let body = format!(
            "(a Int, b Int, x Real, y Real) {{
                TABLE s(a Int, b Int, x Real, y Real) AS VALUES (1, 2, 3, 4);
                ITERATE: {{ {} }}
                TERMINATE: {{ INSERT INTO RETURN SELECT a + SQLCODE, b + i, x, y + r FROM s; }}
            }}",
            (0..random.u8(1..4)).map(|_| statement(&mut random)).collect::<String>()
        );
        let clauses = random.choice(["GROUP BY k", "WHERE k > 0 GROUP BY k", "GROUP BY k, i", ""]).unwrap();
        let other = random.choice(["", "sum(i),"]).unwrap();
        program += &format!(
            "AGGREGATE quick{case}(i Int, r Real): {body} SELECT {other} quick{case}(i, r), count(*) FROM t {clauses};
             AGGREGATE slow{case}(i Int, r Real, z Text): {body} SELECT {other} slow{case}(i, r, ''), count(*) FROM t {clauses};"
        );
        bodies.push(body);
    }
    let found = tables(&program, &[("t.csv", &data)]);
    assert_eq!(found.len(), 2 * bodies.len());
    for (pair, body) in found.chunks(2).zip(bodies) {
        assert_eq!(pair[0], pair[1], "{body}");
    }
}

#[test]
fn a_lone_aggregate_leaves_the_registers_for_a_null_and_an_early_row() {
    let program = "AGGREGATE sums(x Int): Int {
        TABLE s(total Int) AS VALUES (x);
        ITERATE: {
            UPDATE s SET total = total + x WHERE x IS NOT NULL;
            INSERT INTO RETURN SELECT total FROM s WHERE total % 10 = 0;
        }
        TERMINATE: { INSERT INTO RETURN SELECT total FROM s; }
    }
    TABLE t(k Int, v Int) SOURCE 't.csv';
    SELECT k, sums(v) FROM t GROUP BY k";
    let data = "k,v\n1,1\n2,5\n1,2\n1,\n2,5\n1,4\n2,1\n";
    assert_eq!(super::results(program, &[("t.csv", data)]), ["2,10 1,7 2,11"]);
}

#[test]
fn accumulators_without_conditions_agree_with_the_general_evaluator() {
    let mut random = Rng::with_seed(5);
    let line = |_| {
        let is_null = random.u8(..200) == 0;
        format!(
            "{},{},{}\n",
            random.u8(..5),
            if is_null { String::new() } else { random.i32(-9..99).to_string() },
            random.f64()
        )
    };
    let data = format!("k,i,r\n{}", (0..2000).map(line).collect::<String>());
    let mut program = "TABLE t(k Int, i Int, r Real) SOURCE 't.csv';".to_owned();
    let updates = [
        "a = a + i, x = x + r * r",
        "a = greatest(a, i), x = least(r, x)",
        "a = i - a, x = r - x",
        "a = i * 2, x = x * (r + 0.5)",
        "a = a + 1, x = x + a",
    ];
    for (case, update) in updates.iter().enumerate() {
        let body = format!(
            "(a Int, x Real) {{
                TABLE s(a Int, x Real) AS VALUES (1, 2);
                ITERATE: {{ UPDATE s SET {update}; }}
                TERMINATE: {{ INSERT INTO RETURN SELECT a + i, x + r FROM s; }}
            }}"
        );
        program += &format!(
            "AGGREGATE quick{case}(i Int, r Real): {body} AGGREGATE slow{case}(i Int, r Real, z Text): {body}"
        );
        for rows in ["", "WHERE i IS NOT NULL"] {
            program += &format!(
                "SELECT k, quick{case}(i, r), sum(i) FROM t {rows} GROUP BY k;
                 SELECT k, slow{case}(i, r, ''), sum(i) FROM t {rows} GROUP BY k;"
            );
        }
    }
    let found = tables(&program, &[("t.csv", &data)]);
    assert_eq!(found.len(), 4 * updates.len());
    found.chunks(2).for_each(|pair| assert_eq!(pair[0], pair[1]));
}
