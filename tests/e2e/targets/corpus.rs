//! Programs with every operator, over cubes with holes, and with names that engines dislike.

use std::fmt::Write;

/// A `values` source with a row for most combinations of a name and a period.
fn series(declaration: &str, periods: &[String]) -> String {
    let mut rows = Vec::new();
    for (series, geo) in ["IT", "FR", "de"].iter().enumerate() {
        for (step, period) in periods.iter().enumerate() {
            let is_hole = series > 0 && (step < series || (step + series) % 11 == 0 || (series == 2 && step % 11 == 8));
            if !is_hole {
                rows.push(format!("(\"{geo}\", \"{period}\", {})", ((step * 7 + series * 5) % 13) as f64 / 4.0 - 0.75));
            }
        }
    }
    format!("cube {declaration} -> v from values ({})\n", rows.join(", "))
}

fn periods(first: &str, count: i64) -> Vec<String> {
    let first = exl_model::period::Period::parse(first).unwrap();
    (0..count).map(|steps| first.shifted(steps).unwrap().to_string()).collect()
}

const SOURCES: &str = r#"
cube A(geo: text, n: int) -> v from values (
    ("IT", 1, 2.5), ("IT", 2, -3), ("IT", 3, 0), ("IT", 5, 8), ("FR", 1, 0.125), ("FR", 2, 4), ("FR", 3, 4), ("de", 2, 1))
cube B(n: int, geo: text) -> v from values (
    (1, "IT", 0), (2, "IT", 2), (3, "IT", -1), (4, "IT", 7), (1, "FR", 3), (2, "FR", 0.5), (3, "FR", 1.5), (9, "ES", 6))
cube G(geo: text) -> v from values (("IT", 2), ("FR", 0), ("ES", -1))
cube FLAT(geo: text, n: int) -> v from values (("IT", 1, 0.1), ("IT", 2, 0.1), ("IT", 3, 0.1), ("FR", 1, 1), ("FR", 2, 2))
param SPRING: quarter = "2020-Q2"
cube Z(zone: text) -> v from values (("south", 10), ("north", 20))
mapping zone(geo: text) -> text from values (("IT", "south"), ("FR", "north"), ("de", "north"))
mapping rate(zone: text) -> int from values (("south", 1), ("north", 2))
mapping joined(geo: text, n: int) -> year from values (("IT", 1, 1957), ("FR", 2, 1958))
"#;

const EXPRESSIONS: &str = r#"
A + B
B - A * 2
G * A / B
1 / (1 / B)
(A / B) ^ 0
A ^ B
A ^ 2 + 2 ^ A
B ^ -1
A ^ 0.5
-A - -B
abs(A) + floor(A / 3) * ceil(B / 4)
ln(A) + sqrt(B)
exp(A * 400)
1 / exp(A * 400)
exp(A * 200) * exp(B * 200)
A * 1e308 * 0
A / 1e-308
floor(A * 1e30)
sin(A) + cos(B) * tan(A / B)
log(2, A) + log(B, 8)
least(A, B) + greatest(A, 1)
least(A, 1 / B) - greatest(A / B, 0)
round(A, 0) + round(B / 4, 2) + round(A * 10, -1)
7 / 2
1 / 0
A
strict(A * 2)
strict(G + 1) * A
strict(filter(G, geo = "IT") * A)
outer(A + B, 0)
outer(A / B - G2, 1)
outer(-A * (B / A) + sum(G), 0)
A * outer(A - shift(A, 1, n), 0)
outer(sum(filter(G, G > 100)) - sum(filter(A, A > 100)), 1)
outer(sum(filter(G, G > 100)) + 2, 1)
coalesce(A / B, A)
outer(A / B / G2, 2)
least(A, 1) / greatest(B, 4)
(if A > 1 then A else 1) / (if B > 9 then B else 2)
if n > 1 then filter(A, A > 0) * 2 else A
coalesce(A, B)
coalesce(A / B, B * 2, shift(A, 1, n))
B + coalesce(filter(A, A > 1), B)
coalesce(sum(filter(G, G > 100)), 5)
coalesce(extend(A, item = "a"), extend(B, item = "b"))
extend(A, item = "a") * coalesce(extend(B, item = "a"), extend(A, item = "b"))
if A > B then A else B
if A > 0 then 1 else 0
if B = 0 then 0 else A / B
if geo = "IT" then A * 2 else B
if G > 0 or n = 2 then A else B
if defined(A) then 1 else 2
if defined(B) and not A < 0 then A else G
B * (if A > 0 or geo = "IT" then 1 else 2)
if sum(G) > 0 then 1 else 2
filter(A, A > 0 and geo in ("IT", "de"))
filter(A, not defined(B) or A > B)
filter(A, not A / B > 1)
filter(A, geo > "FR" and geo < "Z" or n in (2, 3) and length(geo) = 2)
filter(A, A in (4, 8) or left(geo, 1) = "d")
filter(B, defined(zone(geo)))
filter(A, defined(joined(geo, n)))
filter(B, not defined(rate(zone(geo))))
if not (A <> B or geo <> "IT") then A else 0.1
filter(A, rate(zone(geo)) = n)
filter(A, A > 100)
slice(A, geo = "IT")
slice(A, geo = "IT", n = 2) * B
B / slice(A, n = 2)
rename(A, geo as n2, n as geo)
rename(slice(A, n = 1), geo as country) + rename(G, geo as country)
spread(G, A)
spread(Z, A) * A
spread(3, A / B)
coalesce(spread(G, B), A)
shift(A, -2, n) + B
sum(A)
sum(filter(A, A > 100))
count(filter(A, A > 100))
count(A / B, group by geo)
sum(A * B, group by geo) / G
avg(A / B, group by n)
min(A, group by geo) + max(B, group except n)
max(avg(A, group by geo))
median(A, group by geo)
quantile(A, 0.3, group by geo)
quantile(B, 1)
stddev(A, group by geo)
variance(B, group by n)
wavg(A, B, group by n)
wavg(G, A, group by geo)
slope(A, B, group by geo)
slope(A, FLAT, group by geo)
intercept(A, B, group by geo)
intercept(B, G, group by n)
corr(A, B, group by geo)
corr(FLAT, A, group by geo)
sum(A, group by zone(geo))
sum(A, group by rate(zone(geo)), left(geo, 1), length(geo))
sum(extend(A, k = 7), group by k)
rank(A, group by geo)
rank(A / B)
rank(A, group by zone(geo))
sum(DAYS, group by week(t))
sum(DAYS, group by complete week(t), geo)
sum(DAYS, group by complete month(t), geo)
sum(DAYS, group by complete(20) month(t))
sum(WEEKS, group by complete month(t), geo)
sum(WEEKS, group by complete year(t), geo)
sum(MONTHS, group by complete quarter(t), geo)
wavg(MONTHS, G, group by complete quarter(t), zone(geo))
median(QUARTERS, group by complete year(t))
MONTHS / spread(sum(MONTHS, group by geo, year(t)), MONTHS)
filter(MONTHS, t >= "2020-03" and quarter(t) <> "2020-Q3" and year(t) < 2021)
slice(WEEKS, t = "2020-W53")
extend(G, t = SPRING) + QUARTERS
cumsum(DAYS, within week)
cumsum(WEEKS, within month)
diff(DAYS, within month)
cumprod(MONTHS, within quarter)
diff(QUARTERS, within semester)
cumsum(slice(MONTHS, geo = "FR"))
densify(filter(MONTHS, MONTHS > 100), 0)
rebase(MONTHS, "2020-Q1")
trend(filter(MONTHS, geo = "IT" or t = "2020-05"))
moving_avg(MONTHS, 1) + moving_sum(MONTHS, 12)
moving_sum(QUARTERS, 2000000000)
"#;

/// Applied to a cube of each frequency, which stands for `X`.
const OF_SERIES: &str = r#"
X - shift(X, 1)
shift(X, -14)
first(X, group by geo) + last(X, group by geo) * 100
cumsum(X)
cumprod(X + 1)
diff(X)
moving_sum(X, 3) + moving_avg(X, 2)
fill(X)
interpolate(X) + fill(X, max_gap = 1)
densify(X, -1)
latest_run(X)
rebase(X, "2020")
trend(X)
"#;

/// Applied to the cubes of the frequencies within a year.
const WITHIN_A_YEAR: &str = r#"
sum(X, group by year(t), period_number(t))
cumsum(X, within year)
diff(X, within year)
"#;

pub fn operators() -> String {
    let mut program = format!("{SOURCES}G2 := spread(G, A)\n");
    let mut expressions: Vec<String> = EXPRESSIONS.lines().map(str::to_owned).collect();
    let cubes = [
        ("DAYS", "day", periods("2019-12-25", 70)),
        ("WEEKS", "week", periods("2019-W50", 60)),
        ("MONTHS", "month", periods("2019-11", 16)),
        ("QUARTERS", "quarter", periods("2018-Q4", 14)),
        ("SEMESTERS", "semester", periods("2016-S2", 13)),
        ("YEARS", "year", periods("2010", 13)),
    ];
    for (position, (name, frequency, periods)) in cubes.iter().enumerate() {
        program += &series(&format!("{name}(geo: text, t: {frequency})"), periods);
        let templates = OF_SERIES.lines().chain(WITHIN_A_YEAR.lines().filter(|_| *frequency != "year"));
        expressions.extend(templates.map(|template| template.replace('X', name)));
        let coarser = cubes.iter().skip(position + 1).map(|(_, coarse, _)| format!("{coarse}(t)"));
        let groups = coarser.collect::<Vec<_>>().join(", ");
        expressions.extend((!groups.is_empty()).then(|| format!("avg({name}, group by {groups})")));
    }
    for (number, expression) in expressions.iter().filter(|expression| !expression.is_empty()).enumerate() {
        writeln!(program, "R{number} := {expression}").unwrap();
    }
    program + "assert holds: A * 0 = 0 and rate(zone(geo)) > 0\nassert known for filter(B, n = 2): defined(A)\n"
}

/// Every form of `stl_*`, on series of odd and even lengths.
pub fn decompositions() -> String {
    let mut rows = Vec::new();
    for (geo, length) in [("IT", 37), ("FR", 60), ("de", 26)] {
        for (step, period) in periods("2015-03", length).iter().enumerate() {
            let value = 50 + step + (step % 12).pow(2) / 5 + step * step * 31 % 17 + if step == 20 { 90 } else { 0 };
            rows.push(format!("(\"{geo}\", \"{period}\", {value})"));
        }
    }
    let mut program = format!("cube SEASONAL(geo: text, t: month) -> v from values ({})\n", rows.join(", "));
    let calls = [
        "stl_T(SEASONAL)",
        "stl_S(SEASONAL, window = 7)",
        "stl_R(SEASONAL, period = 5, window = 20)",
        "stl_SA(SEASONAL, log = true)",
        "stl_T(SEASONAL, period = 4, robust = true)",
        "stl_S(SEASONAL, period = 3, window = 12, robust = true, log = true)",
        "stl_T(filter(SEASONAL, SEASONAL < 0))",
    ];
    for (number, call) in calls.iter().enumerate() {
        writeln!(program, "STL{number} := {call}").unwrap();
    }
    program
}

/// Quotes, backslashes, reserved words, case, and names longer than any engine takes.
pub fn awkward_names() -> String {
    let long = "é".repeat(90);
    format!(
        r#"
/// It's documented -- with */ and ${{a}}; and a last \
cube `select`(`order`: text, Group: int, `a"b'c\ ${{x}};`: text, xmin: int, step: int) -> v from values (
    ("it's", 1, "a\b", 1, 1, 1), ("q""q", 2, "${{env:HOME}}", 1, 1, 2), ("'; DROP TABLE x; --", 3, "é 😀", 2, 1, 3))
cube `{long}1`(`{long}a`: int, `{long}b`: int) -> v from values ((1, 2, 3), (2, 2, 4))
cube sqlite_master(step: text, span: year) -> v from values (("a", 2000, 1), ("a", 2003, 4))
mapping pg_class(`order`: text) -> text from values (("it's", "\"), ("q""q", "%s"), ("'; DROP TABLE x; --", "%s"))
`two words.and a dot` := filter(`select`, `order` <> "it's" and `a"b'c\ ${{x}};` in ("a\b", "${{env:HOME}}", "é 😀")) * 2
pg_class := sum(`select`, group by pg_class(`order`) as `table`, xmin)
`{long}2` := `{long}1` - shift(`{long}1`, 1, `{long}a`)
`{long}3` := `{long}1` / sum(`{long}1`, group by `{long}b`)
cube end(function: text, `.N`: int, value2: int, exl_k: int) -> v from values (("=1+1", 1, 1, 1, 2), ("-x", 1, 2, 1, 3))
at := wavg(end, end * 0.1, group by function, value2, `.N`)
`TRUE` := filter(at, function > "-y") + sum(at)
exl_serve := sum(`TRUE`, group by left(function, 1) as list)
gaps := interpolate(sqlite_master)
`user` := extend(rank(gaps), `null` = "\n")
"#
    )
}

/// Statements that no engine takes whole.
pub fn long_statements(terms: usize) -> String {
    let mut program = "cube L0(k: int) -> v from values ((1, 1), (2, 2), (3, 0))\n".to_owned();
    let shifted: Vec<String> = (0..terms).map(|steps| format!("shift(L0, {steps}, k)")).collect();
    let scaled: Vec<String> = (0..terms).map(|factor| format!("L0 * {factor}")).collect();
    writeln!(program, "LONG_SUM := {}", scaled.join(" + ")).unwrap();
    writeln!(program, "LONG_OUTER := outer({}, 1)", shifted.join(" - ")).unwrap();
    writeln!(program, "LONG_COALESCE := coalesce({})", shifted.join(", ")).unwrap();
    writeln!(program, "assert long: coalesce({}) >= 0", shifted.join(", ")).unwrap();
    writeln!(program, "DEEP := {}L0{}", "1 / (1 + sqrt(".repeat(20), "))".repeat(20)).unwrap();
    program
}
