//! Every function and operator on three records: a full one, one of empty and blank values, and one of nulls.

pub const RECORDS: &str = r#"{"i": 7, "x": -2.5, "s": " Città b ", "b": true, "num": " 12.9 ", "day": "2/29/24", "at": "2024-02-29T23:30:05.25+01:00", "ns": [3, null, -1, 3], "xs": [1.5, 2, 0.25], "ss": ["b", null, "a", "B"], "nested": [[1], null, [], [2, 3]], "rows": [{"k": "b", "n": 1}, {"k": null, "n": 5}, {"k": "a", "n": null}, {"k": "b", "n": 1}], "map": {"z": 1, "a": 2}, "mixed": 5, "php": {"EUR": {"n": 1}}, "years": {"slug": "x", "2020": [1, 2]}, "o": {"it's": {"v1.2": 9007199254740993}}}
{"i": 0, "x": 4, "s": "", "b": false, "num": " ", "day": "", "at": "1969-12-31T00:00:00.0Z", "ns": [], "xs": [], "ss": [], "nested": [], "rows": [], "map": {}, "mixed": "-06", "php": [], "years": {"slug": "y"}, "o": {"it's": {"v1.2": null}}}
{"ns": null, "xs": [null], "rows": null}
"#;

/// Each expression, and its values in the three records.
#[rustfmt::skip]
pub const CASES: &[(&str, &str)] = &[
    (r#"t"o.'it''s'.'v1.2'" + 1"#, "[9007199254740994, null, null]"),
    (r#"t"ns.[-2]" * t"rows.[1].n""#, "[-5, null, null]"),
    (r#"t"ns.[9]" ?? t"x" ?? 1"#, "[-2.5, 4, 1]"),
    (r#"1 / t"i" - 1"#, "[-0.8571428571428572, null, null]"),
    (r#"-7 % t"i" + -t"i" % 4"#, "[-3, null, null]"),
    (r#"t"x" % 2"#, "[-0.5, 0, null]"),
    (r#"100000 * 100000 - -1"#, "[10000000001, 10000000001, 10000000001]"),
    (r#"t"b" and null"#, "[null, false, null]"),
    (r#"not t"b" or t"i" >= 7.0"#, "[true, true, null]"),
    (r#"t"s" < "a" and t"s" != """#, "[true, false, null]"),
    (r#"if t"b" then t"i" else 0.5"#, "[7, 0.5, null]"),
    (r#"defined(t"rows")"#, "[true, true, false]"),
    (r#""it's ""\n"" ${x}; {0}""#, r#"["it's \"\\n\" ${x}; {0}", "it's \"\\n\" ${x}; {0}", "it's \"\\n\" ${x}; {0}"]"#),
    (r#"struct("a b" << t"i", "c" << array(t"x", 1, null))"#, r#"[{"a b": 7, "c": [-2.5, 1, null]}, {"a b": 0, "c": [4, 1, null]}, {"a b": null, "c": [null, 1, null]}]"#),
    (r#"if t"b" then struct("n" << 1) else struct("n" << 0.5)"#, r#"[{"n": 1}, {"n": 0.5}, null]"#),
    (r#"t"ns" ?? array()"#, "[[3, null, -1, 3], [], []]"),
    (r#"t"rows" filter t"n" < 5 iterate t"n" + t"$.i""#, "[[8, 8], [], null]"),
    (r#"t"nested" iterate (t"." iterate t"." * 2)"#, "[[[2], null, [], [4, 6]], [], null]"),
    (r#"t"ns" -> max"#, "[3, null, null]"),
    (r#"t"ss" -> min"#, r#"["B", null, null]"#),
    (r#"max(t"i", t"x", null)"#, "[7, 4, null]"),
    (r#"t"xs" -> avg"#, "[1.25, null, null]"),
    (r#"avg(t"i", 1)"#, "[4, 0.5, 1]"),
    (r#"t"ns" -> sum"#, "[5, null, null]"),
    (r#"t"xs" -> sum"#, "[3.75, null, null]"),
    (r#"t"xs" -> subtract"#, "[-0.75, null, null]"),
    (r#"t"ns" -> subtract"#, "[null, null, null]"),
    (r#"substract(t"i", 1, 2)"#, "[4, -3, null]"),
    (r#"t"ns" -> count"#, "[3, 0, null]"),
    (r#"t"rows" -> first"#, r#"[{"k": "b", "n": 1}, null, null]"#),
    (r#"t"ss" -> last"#, r#"["B", null, null]"#),
    (r#"t"ns" -> get(t"i" - 9)"#, "[-1, null, null]"),
    (r#"t"xs" -> get(1)"#, "[2, null, null]"),
    (r#"t"nested" -> flatten"#, "[[1, 2, 3], [], null]"),
    (r#"t"ns" -> distinct"#, "[[3, null, -1], [], null]"),
    (r#"t"rows" -> distinct -> count"#, "[3, 0, null]"),
    (r#"t"ss" -> sort"#, r#"[["B", "a", "b", null], [], null]"#),
    (r#"t"rows" -> sortBy(t"k") iterate t"n""#, "[[null, 1, 1, 5], [], null]"),
    (r#"t"rows" -> groupBy(t"k") iterate struct(t"key", "n" << (t"items" iterate t"n") -> sum)"#, r#"[[{"key": "b", "n": 2}, {"key": null, "n": 5}, {"key": "a", "n": null}], [], null]"#),
    (r#"t"xs" -> cumsum"#, "[[1.5, 3.5, 3.75], [], [null]]"),
    (r#"t"ns" -> cumsum"#, "[[3, null, null, null], [], null]"),
    (r#"t"map" -> entries"#, r#"[[{"key": "z", "value": 1}, {"key": "a", "value": 2}], [], null]"#),
    (r#"t"php" -> entries iterate t"value.n" + t"$.php.EUR.n""#, "[[2], [], null]"),
    (r#"(t"years" -> entries filter t"key" != "slug" iterate t"value") -> flatten"#, "[[1, 2], [], null]"),
    (r#"t"years" -> entries filter t"key" != "slug" iterate t"value" -> sum"#, "[[3], [], null]"),
    (r#"t"map.a""#, "[2, null, null]"),
    (r#"t"mixed""#, r#"[5, "-06", null]"#),
    (r#"t"mixed" -> toLong"#, "[5, -6, null]"),
    (r#"t"mixed" -> toString"#, r#"["5", "-06", null]"#),
    (r#"t"num" -> toInt"#, "[12, null, null]"),
    (r#"t"x" -> toInt + t"b" -> toInt + "1e2" -> toInt"#, "[99, 104, null]"),
    (r#""9007199254740993.5" -> toInt"#, "[9007199254740993, 9007199254740993, 9007199254740993]"),
    (r#"t"num" -> toFloat + t"i" -> toDouble"#, "[19.9, null, null]"),
    (r#"array(t"x" -> toString, toString(t"i" / 1e7), t"b" -> toString, toString(t"i" * 1e7))"#, r#"[["-2.5", "0.0000007", "true", "70000000"], ["4", "0", "false", "0"], [null, null, null, null]]"#),
    (r#"t"ss" -> toString"#, r#"["[\"b\",null,\"a\",\"B\"]", "[]", null]"#),
    (r#"array(t"i" -> toBoolean, " No" -> toBoolean)"#, "[[true, false], [false, false], [null, false]]"),
    (r#"array(try(t"s" -> toInt), try("9223372036854775808" -> toInt), try(t"s" -> toDouble + 1) -> toInt)"#, "[[null, null, null], [null, null, null], [null, null, null]]"),
    (r#"try(t"ss" iterate t"." -> toInt)"#, "[null, [], null]"),
    (r#"try(t"s" -> toDouble ?? 1)"#, "[null, 1, 1]"),
    (r#"try(if not t"b" and t"s" -> toBoolean then 0 else t"num" -> toInt)"#, "[12, null, null]"),
    (r#"t"day" -> toDate("MM/dd/yy")"#, r#"["2024-02-29", null, null]"#),
    (r#"array("05SEP69" -> toDate("ddMMMyy"), "May 2001" -> toDate("MMMM yyyy"), 20200131 -> toDate("yyyyMMdd"), try("30.2.2020" -> toDate("d.M.yyyy"))) -> join(" ")"#, r#"["1969-09-05 2001-05-01 2020-01-31", "1969-09-05 2001-05-01 2020-01-31", "1969-09-05 2001-05-01 2020-01-31"]"#),
    (r#"t"at" -> toDate("yyyy-MM-dd'T'HH:mm:ss.SSSXXX") -> toString"#, r#"["2024-02-29T22:30:05.25", "1969-12-31T00:00:00", null]"#),
    (r#"t"day" -> toDate("M/d/yy") - "1.3.2024 12:00" -> toDate("d.M.yyyy HH:mm")"#, "[-129600, null, null]"),
    (r#"array(t"day", "2/28/24") iterate t"." -> toDate("M/d/yy")"#, r#"[["2024-02-29", "2024-02-28"], [null, "2024-02-28"], [null, "2024-02-28"]]"#),
    (r#"(array(t"day", "2/28/24") iterate t"." -> toDate("M/d/yy")) -> subtract"#, "[86400, null, null]"),
    (r#"t"day" -> toDate("M/d/yy") > "2024-02-28""#, "[true, null, null]"),
    (r#"t"x" -> fromEpochSeconds -> toString"#, r#"["1969-12-31T23:59:57.5", "1970-01-01T00:00:04", null]"#),
    (r#"(t"i" + 1700000000000) -> fromEpochMillis -> toString"#, r#"["2023-11-14T22:13:20.007", "2023-11-14T22:13:20", null]"#),
    (r#"concat(t"s" -> trim -> upper, "-", t"i", t"s" -> lower)"#, r#"["CITTÀ B-7 città b ", "-0", null]"#),
    (r#"t"s" -> length"#, "[9, 0, null]"),
    (r#"t"s" -> split(" ")"#, r#"[["", "Città", "b", ""], [""], null]"#),
    (r#"array("a.|b" -> split(".|"), "àb" -> split("")) -> flatten -> join("")"#, r#"["abàb", "abàb", "abàb"]"#),
    (r#"t"ss" -> join(", ")"#, r#"["b, a, B", "", null]"#),
    (r#"t"xs" -> join("+")"#, r#"["1.5+2+0.25", "", ""]"#),
    (r#"t"s" -> replace("t", "%") -> replace("", "x")"#, r#"[" Ci%%à b ", "", null]"#),
    (r#"t"s" -> contains("à")"#, "[true, false, null]"),
    (r#"t"ss" -> contains("z")"#, "[false, false, null]"),
    (r#"array(t"x" -> abs, t"x" -> floor, t"x" -> ceil, t"x" -> round, t"x" -> sqrt, t"i" -> floor)"#, "[[2.5, -3, -2, -3, null, 7], [4, 4, 4, 4, 2, 0], [null, null, null, null, null, null]]"),
    (r#"array(t"i" -> ln -> exp -> round(3), exp(t"i" * 1000), round(t"i" * 25, -1), round(0.125, t"i" - 5))"#, "[[7, null, 180, 0.13], [null, 1, 0, 0], [null, null, null, null]]"),
];

pub fn program() -> String {
    let attributes = CASES.iter().enumerate().map(|(index, (expression, _))| format!("\"c{index}\" << {expression}\n"));
    format!("from \"in.jsonl\"\n{}", attributes.collect::<String>())
}

/// Equality in which `2` is `2.0`, and fields keep their order.
pub fn same(found: &serde_json::Value, expected: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    match (found, expected) {
        (Number(found), Number(expected)) if found.is_f64() || expected.is_f64() => {
            let (found, expected) = (found.as_f64().unwrap(), expected.as_f64().unwrap());
            found.abs() < 1e15 && (found - expected).abs() <= 1e-12 * expected.abs()
        }
        (Array(found), Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| same(a, b))
        }
        (Object(found), Object(expected)) => {
            found.keys().eq(expected.keys()) && found.values().zip(expected.values()).all(|(a, b)| same(a, b))
        }
        _ => found == expected,
    }
}

pub fn records(lines: &str) -> Vec<serde_json::Value> {
    lines.lines().filter(|line| line.starts_with('{')).map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Checks the records that `program` gave.
#[track_caller]
pub fn assert_values(lines: &str) {
    let records = records(lines);
    let mut wrong = Vec::new();
    for (index, (expression, expected)) in CASES.iter().enumerate() {
        let found: serde_json::Value = records.iter().map(|record| record[format!("c{index}")].clone()).collect();
        if !same(&found, &serde_json::from_str(expected).unwrap()) {
            wrong.push(format!("{expression}\n  expected {expected}\n  found {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
