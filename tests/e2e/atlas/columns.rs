//! Random queries on a source, which is taken by columns, and on a small copy in memory, which is taken row by row.

use fastrand::Rng;

use super::tables;

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

const SCALAR_SUBQUERIES: [&str; 3] = [
    "(SELECT avg(weight) FROM u)",
    "(SELECT max(v.k) FROM u v WHERE v.k < t.k)",
    "(SELECT sum(v.weight) FROM repeating v WHERE v.k = i)",
];

fn number(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 1 } else { 9 }) {
        0 => pick(random, &["i", "i", "r", "t.k", "weight", "2", "0", "-1.5"]).into(),
        1 => format!("abs({})", number(random, depth - 1)),
        2 => format!("{}({}, {})", pick(random, &["power", "round"]), number(random, 0), pick(random, &["i", "1"])),
        3 => {
            let otherwise = pick(random, &["", "ELSE 0", "WHEN r > 0 THEN i ELSE r"]);
            format!("CASE WHEN i > {} THEN {} {otherwise} END", number(random, 0), number(random, depth - 1))
        }
        4 => format!("{}({}, {})", pick(random, &["coalesce", "least"]), number(random, 0), number(random, depth - 1)),
        5 => format!("length({})", text(random, depth - 1)),
        6 => pick(random, &SCALAR_SUBQUERIES).into(),
        _ => format!(
            "({} {} {})",
            number(random, depth - 1),
            pick(random, &["+", "-", "*", "/", "%"]),
            number(random, 0)
        ),
    }
}

fn text(random: &mut Rng, depth: u8) -> String {
    match random.u8(..if depth == 0 { 1 } else { 6 }) {
        0 => pick(random, &["t.code", "t.code", "region", "'b'"]).into(),
        1 => format!("upper({})", text(random, depth - 1)),
        2 => format!("({} || {})", text(random, depth - 1), text(random, 0)),
        3 => format!("substr({}, {})", text(random, depth - 1), pick(random, &["2", "t.k"])),
        4 => format!("coalesce({}, {})", text(random, 0), text(random, 0)),
        _ => format!(
            "CASE WHEN {} THEN 'yes' {} END",
            condition(random, 0),
            pick(random, &["", "ELSE 'no'", "ELSE region"])
        ),
    }
}

fn condition(random: &mut Rng, depth: u8) -> String {
    let comparison = pick(random, &["=", "<>", "<", "<=", ">", ">="]);
    let among = pick(random, &["IN", "NOT IN"]);
    let rows = pick(random, &["", "", "WHERE v.k > 1", "WHERE v.k > 100"]);
    match random.u8(..if depth == 0 { 7 } else { 12 }) {
        0 | 1 => format!("{} {comparison} {}", number(random, 1), number(random, 1)),
        2 => format!("{} {comparison} {}", text(random, depth), text(random, 0)),
        3 => format!("{} IS NULL", pick(random, &["i", "r", "t.code", "region"])),
        4 => format!("{} LIKE {}", text(random, depth), pick(random, &["'%o%'", "'_'", "region"])),
        5 => format!("{} {among} (SELECT {} FROM u v {rows})", number(random, 0), pick(random, &["v.k", "v.weight"])),
        6 => format!("{} {among} (SELECT v.code FROM u v {rows})", text(random, depth)),
        8 => format!(
            "EXISTS (SELECT * FROM u v {} v.k = i)",
            if rows.is_empty() { "WHERE".into() } else { format!("{rows} AND") }
        ),
        7 => format!("NOT ({})", condition(random, depth - 1)),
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
    let nested = "(SELECT k, code, i + 0 AS i, r FROM ROWS WHERE n > 9)";
    let union = "(SELECT k, code, i, r FROM ROWS UNION ALL SELECT k, region, 1, weight FROM repeating)";
    let table = pick(random, &["ROWS", "ROWS", nested, union]);
    let rows = format!(
        "FROM {table} t {} {} u ON {key} {besides} WHERE {}",
        pick(random, &["JOIN", "LEFT JOIN"]),
        pick(random, &["u", "repeating", "listed", "(SELECT * FROM repeating WHERE weight > 0)"]),
        condition(random, 2)
    );
    let (value, label) = (number(random, 2), text(random, 2));
    let order = pick(random, &["", "", "ORDER BY 1", "ORDER BY 3 DESC, 2", "ORDER BY 2 NULLS FIRST, 1 DESC"]);
    let end = format!("{order} {};", pick(random, &["", "", "LIMIT 7", "LIMIT 50 OFFSET 20"]));
    match pick(random, &["", "DISTINCT", "t.code", "region", "i % 3", "t.k, region", "label"]) {
        distinct @ ("" | "DISTINCT") => format!("SELECT {distinct} {label}, region, {value} {rows} {end}"),
        "label" => format!("SELECT {label} AS label, count(DISTINCT i), avg({value}) {rows} GROUP BY label {end}"),
        keys => format!("SELECT {keys}, count(*), sum({value}), min(region), max(r) {rows} GROUP BY {keys} {end}"),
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
    let lines = (0..400).map(|n| format!("{n},{}\n", cells.map(|choices| pick(&mut random, choices)).join(",")));
    let data = format!("n,k,code,i,r\n{}", String::from_iter(lines));
    let codes = "k,code,region,weight\n1,a,north,4\n2,b,,0.5\n3,c,b,4\n,,south,\n";
    let repeating = format!("{codes}2,a,west,1\n1,a,east,7\n");
    let (own, others) = ("(n Int, k Int, code Text, i Int, r Real)", "(k Int, code Text, region Text, weight Real)");
    let declarations = format!(
        "TABLE file{own} SOURCE 't.csv'; TABLE copy{own};
        TABLE u{others} SOURCE 'u.csv'; TABLE repeating{others} SOURCE 'v.csv';
        TABLE listed{others} AS SELECT * FROM repeating; DELETE FROM listed WHERE region = 'west';"
    );
    let mut queries = Vec::from_iter((0..400).map(|_| query(&mut random)));
    queries.extend(MANY_GROUPS.map(String::from));
    agree(&declarations, &queries, &[("t.csv", &data), ("u.csv", codes), ("v.csv", &repeating)]);
}

const MANY_GROUPS: [&str; 2] = [
    "SELECT n % 150 AS g, code, sum(i), avg(r), min(code), count(*) FROM ROWS GROUP BY g, code HAVING count(r) > 0;",
    "SELECT m, count(*) FROM (SELECT n % 90 AS g, max(i) AS m FROM ROWS GROUP BY g ORDER BY m, g LIMIT 70) GROUP BY m;",
];

#[test]
fn subqueries_on_a_source_agree_with_those_on_a_copy() {
    let declarations = "TABLE file(k Int, v Int) SOURCE 't.csv'; TABLE copy(k Int, v Int);
        TABLE wanted(n Real) AS VALUES (1), (NULL), (2), (2.5), (3), (1);";
    let queries = [
        "SELECT n, EXISTS (SELECT * FROM ROWS WHERE k = n) FROM wanted;",
        "SELECT n FROM wanted WHERE NOT EXISTS (SELECT v FROM ROWS WHERE n = k AND v > 5);",
        "SELECT n FROM wanted WHERE EXISTS (SELECT v FROM ROWS WHERE k = n AND v > 4 * n);",
        "SELECT n, (SELECT count(*) FROM ROWS WHERE k = n), (SELECT n * avg(v) FROM ROWS WHERE k = n AND v > 2) FROM wanted;",
        "SELECT n, (SELECT sum(v * n) FROM ROWS WHERE k = n), (SELECT max(v) FROM ROWS WHERE v = 7 AND k = n) FROM wanted;",
        "SELECT n, (SELECT count(v) FROM ROWS WHERE k = n AND v = n + 4), sum(SELECT v FROM ROWS WHERE k = n) FROM wanted;",
        "SELECT n, n IN (SELECT k FROM ROWS), n NOT IN (SELECT v FROM ROWS) FROM wanted;",
    ];
    let files = [("t.csv", "k,v\n1,5\n2,7\n,9\n1,2\n")];
    agree(declarations, &queries.map(String::from), &files);
    let sums = format!("{declarations} SELECT (SELECT sum(v) FROM file WHERE k = n) FROM wanted");
    assert_eq!(super::results(&sums, &files), [r#"7 "" 7 "" "" 7"#]);
}

#[test]
fn a_large_stored_table_gives_what_its_source_gives() {
    let data = String::from_iter((0..20_000).map(|n| format!("{n},c{}\n", n % 70)));
    let declarations = "TABLE file(n Int, code Text) SOURCE 't.csv'; TABLE copy(n Int, code Text);
        TABLE names(code Text, name Text) AS VALUES ('c1', 'one'), ('c2', 'two');";
    let queries = [
        "SELECT name, sum(n), count(*) FROM ROWS t LEFT JOIN names ON t.code = names.code WHERE n > 5 GROUP BY name;",
        "SELECT upper(code), n FROM ROWS LIMIT 3 OFFSET 17000;",
    ];
    agree(declarations, &queries.map(String::from), &[("t.csv", &format!("n,code\n{data}"))]);
}

#[test]
fn sorting_takes_keys_too_wide_for_one_number() {
    let data = "a,b,c\n9223372036854775807,1e300,x\n-9223372036854775808,0,y\n,-1e300,\n9223372036854775807,-0.0,z\n\
        9223372036854775807,0,a\n9223372036854775807,,b\n";
    let sorted = |order: &str| {
        let program =
            format!("TABLE t(a Int, b Real, c Text) SOURCE 't.csv'; SELECT coalesce(c, '-') FROM t ORDER BY {order}");
        super::results(&program, &[("t.csv", data)])[0].replace([' ', '\''], "")
    };
    assert_eq!(sorted("a, b, c"), "yazxb-");
    assert_eq!(sorted("a DESC NULLS FIRST, b DESC"), "-xzaby");
}

#[test]
fn a_limit_keeps_the_first_of_equal_rows_in_a_long_source() {
    let rows = (0..60_000).map(|n| if n % 7 == 0 { format!("{n},\n") } else { format!("{n},{}\n", n * 31 % 1000) });
    let data = format!("n,i\n{}", String::from_iter(rows));
    for order in ["i", "i DESC", "i NULLS FIRST", "i DESC, n DESC"] {
        let query = format!("SELECT n, i FROM t ORDER BY {order}");
        let program = format!("TABLE t(n Int, i Int) SOURCE 't.csv'; {query}; {query} LIMIT 200 OFFSET 3");
        let found = tables(&program, &[("t.csv", &data)]);
        assert_eq!(found[0][3..203], found[1][..], "{order}");
    }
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
    let files = [("t.csv", &*format!("code\n{data}"))];
    assert_eq!(super::results(program, &files), ["60000,2,2"]);
    let program = "TABLE t(code Text) SOURCE 't.csv';
        SELECT CASE WHEN code LIKE '%0' THEN 'round' ELSE 'other' END AS kind, count(*) FROM t GROUP BY kind";
    assert_eq!(super::tables(program, &files), [["round,12000", "other,108000"]]);
}
