//! Random queries on a source, which is taken by columns, and on a copy in memory, which is taken row by row.

use fastrand::Rng;

use super::tables;

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn number(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 1 } else { 6 }) {
        0 => pick(random, &["i", "i", "r", "t.k", "weight", "2", "0", "-1.5"]).into(),
        1 => format!("abs({})", number(random, depth - 1)),
        2 => format!("{}({}, {})", pick(random, &["power", "round"]), number(random, 0), pick(random, &["i", "1"])),
        3 => {
            let otherwise = pick(random, &["", "ELSE 0", "WHEN r > 0 THEN i ELSE r"]);
            format!("CASE WHEN i > {} THEN {} {otherwise} END", number(random, 0), number(random, depth - 1))
        }
        _ => format!(
            "({} {} {})",
            number(random, depth - 1),
            pick(random, &["+", "-", "*", "/", "%"]),
            number(random, 0)
        ),
    }
}

fn condition(random: &mut Rng, depth: u8) -> String {
    let comparison = pick(random, &["=", "<>", "<", "<=", ">", ">="]);
    match random.u8(..if depth == 0 { 4 } else { 7 }) {
        0 | 1 => format!("{} {comparison} {}", number(random, 1), number(random, 1)),
        2 => format!("t.code {comparison} {}", pick(random, &["'b'", "region"])),
        3 => format!("{} IS NULL", pick(random, &["i", "r", "t.code", "region"])),
        4 => format!("NOT ({})", condition(random, depth - 1)),
        _ => format!(
            "({} {} {})",
            condition(random, depth - 1),
            pick(random, &["AND", "OR"]),
            condition(random, depth - 1)
        ),
    }
}

fn query(random: &mut Rng) -> String {
    let key =
        pick(random, &["t.code = u.code", "u.k = t.k", "u.k = t.k + 1", "t.k = u.k AND t.code = u.code", "weight = i"]);
    let besides = if random.u8(..4) == 0 { format!("AND {}", condition(random, 0)) } else { String::new() };
    let rows = format!(
        "FROM ROWS t {} u ON {key} {besides} WHERE {}",
        pick(random, &["JOIN", "LEFT JOIN"]),
        condition(random, 2)
    );
    let value = number(random, 2);
    match pick(random, &["", "t.code", "region", "i % 3", "t.k, region"]) {
        "" => format!("SELECT t.code, region, {value} {rows};"),
        keys => format!("SELECT {keys}, count(*), sum({value}), min(region), max(r) {rows} GROUP BY {keys};"),
    }
}

fn agree(declarations: &str, queries: &[String], files: &[(&str, &str)]) {
    let both =
        queries.iter().map(|query| query.replace("FROM ROWS", "FROM file") + &query.replace("FROM ROWS", "FROM copy"));
    let program = format!("{declarations} INSERT INTO copy SELECT * FROM file; {}", String::from_iter(both));
    let found = tables(&program, files);
    assert_eq!(found.len(), 2 * queries.len());
    for (pair, query) in found.chunks(2).zip(queries) {
        assert_eq!(pair[0], pair[1], "{query}");
    }
}

#[test]
fn filters_joins_and_groups_by_columns_agree_with_the_general_evaluator() {
    let mut random = Rng::with_seed(11);
    let cells: [&[&str]; 4] = [
        &["1", "2", "3", "9", ""],
        &["a", "b", "c", "z", ""],
        &["0", "1", "4", "-6", "7", ""],
        &["0", "0.5", "-2", "7", ""],
    ];
    let lines = (0..200).map(|_| cells.map(|choices| pick(&mut random, choices)).join(",") + "\n");
    let data = format!("k,code,i,r\n{}", String::from_iter(lines));
    let codes = "k,code,region,weight\n1,a,north,4\n2,b,,0.5\n3,c,b,4\n,,south,\n";
    let declarations =
        "TABLE file(k Int, code Text, i Int, r Real) SOURCE 't.csv'; TABLE copy(k Int, code Text, i Int, r Real);
        TABLE u(k Int, code Text, region Text, weight Real) SOURCE 'u.csv';";
    let queries = Vec::from_iter((0..200).map(|_| query(&mut random)));
    agree(declarations, &queries, &[("t.csv", &data), ("u.csv", codes)]);
}

#[test]
fn windows_by_columns_agree_with_the_general_evaluator() {
    let mut random = Rng::with_seed(12);
    let cells: [&[&str]; 3] = [&["a", "b", "c", ""], &["0", "1", "4", "-6", ""], &["0.25", "-2", "7", ""]];
    let lines =
        (0..200).map(|row| format!("{},{}\n", row / 3, cells.map(|choices| pick(&mut random, choices)).join(",")));
    let data = format!("Tstamp,code,i,r\n{}", String::from_iter(lines));
    let columns = "(Tstamp Int, code Text, i Int, r Real)";
    let mut queries = vec![];
    for partition in ["", "PARTITION BY code", "PARTITION BY i, code"] {
        for reach in ["ROWS 4 PRECEDING", "RANGE 5 SECONDS PRECEDING"] {
            for items in
                ["code, sum(i), avg(i), count(r), sum(r) * 2", "max(code), median(r), count(DISTINCT i), count(*)"]
            {
                queries.push(format!("SELECT {items} FROM ROWS [{partition} {reach}];"));
            }
            queries
                .push(format!("SELECT upper(code), sum(i) FROM ROWS [{partition} {reach}] HAVING min(r) > 0 LIMIT 9;"));
        }
    }
    agree(&format!("TABLE file{columns} SOURCE 't.csv'; TABLE copy{columns};"), &queries, &[("t.csv", &data)]);
}

#[test]
fn the_least_int_is_no_null() {
    let declarations = "TABLE file(i Int) SOURCE 't.csv'; TABLE copy(i Int);";
    let queries = [
        "SELECT i, count(*), count(i) FROM ROWS GROUP BY i;",
        "SELECT i FROM ROWS WHERE i < 0;",
        "SELECT count(*) FROM ROWS WHERE i IS NULL;",
    ];
    let data = "i,j\n-9223372036854775808,1\n,1\n5,1\n,1\n-9223372036854775808,1\n";
    agree(declarations, &queries.map(String::from), &[("t.csv", data)]);
    let program = "TABLE t(i Int) SOURCE 't.csv'; SELECT count(i - 1) FROM t";
    assert_eq!(super::results(program, &[("t.csv", "i\n3\n-9223372036854775807\n")]), ["2"]);
}

#[test]
fn groups_stay_apart_once_a_column_has_too_many_texts_to_keep() {
    let data = String::from_iter((0..120_000).map(|row| format!("text number {}\n", row % 60_000)));
    let program = "TABLE t(code Text) SOURCE 't.csv';
        SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM t GROUP BY code)";
    assert_eq!(super::results(program, &[("t.csv", &format!("code\n{data}"))]), ["60000,2,2"]);
}
