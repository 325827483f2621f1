use super::{references, refuses, renames};

#[test]
fn it_follows_derived_and_joined_cubes_and_keeps_its_columns() {
    renames(
        "area",
        r#"cube POP(d: day, [region→area]: text[→ = "region"]) -> n from "pop.csv" where region <> "X"
cube INCOME(quarter: quarter, [region→area]: text = "Code") -> n from "income.csv" where [region→area] <> "X"
cube APART(region: text) -> n from "apart.csv"
cube WEIGHT([region→area]: text) -> w from values (("A", 1))
//- derived.exl
MEAN := avg(POP, group by quarter(d), [|region→area])
ALL := slice(INCOME * MEAN * WEIGHT, [region→area] = "A") / sum(APART, group except region)
assert north for MEAN: [region→area] <> "N"
"#,
    );
}

#[test]
fn a_dimension_that_is_made_anew_is_another_one() {
    let source = "cube A([from_→origin]: text[→ = \"from_\"], to: text) -> v from \"a.csv\"\n";
    renames("origin", &format!("{source}B := sum(rename(A, [|from_→origin] as to, to as from_), group by from_)"));
    renames(
        "g",
        "cube A(geo: text) -> v from \"a.csv\"\nB := sum(A, group by left(geo, 2) as [geo→g])\nC := rank(B, group by [|geo→g])",
    );
    renames("kind", "A := coalesce(extend(1, [|item→kind] = \"a\"), extend(2, [item→kind] = \"b\"))");
}

#[test]
fn an_implied_name_gets_as() {
    renames(
        "q",
        r#"cube A(d: day) -> v from "a.csv"
cube B([|quarter→q]: quarter[→ = "quarter"]) -> v from "b.csv"
C := sum(A, group by complete quarter(d)[→ as q]) * B
D := cumsum(sum(C, group by year([quarter→q]))) * sum(A, group by year(quarter(d)))
"#,
    );
}

#[test]
fn an_inferred_structure_is_written_out() {
    renames(
        "country",
        "cube A[→(country: text = \"geo\", item: text) -> value = \"eur\"] from \"a.csv\"\n\
         B := sum(A, group by [|geo→country])\n//- a.csv\ngeo,item,eur\n",
    );
    refuses("k", "cube A from \"a.csv\"\nB := sum(A, group by |geo)", "has not been read");
}

#[test]
fn a_time_dimension_that_the_format_finds_gets_no_column() {
    let data = "B := A\n//- a.csv\ngeo,TIME_PERIOD,OBS_VALUE\n";
    renames("m", &format!("cube A(geo: text, [|month→m]: month) -> v from \"a.csv\"\n{data}"));
    refuses("obs_value", &format!("cube A(|month: month) -> v from \"a.csv\"\n{data}"), "another column");
}

#[test]
fn a_def_joins_its_callers_only_if_it_names_the_dimension() {
    renames(
        "c",
        r#"cube A([|geo→c]: text = 1) -> v from "a.csv"
cube B([geo→c]: text = 1) -> v from "b.csv"
cube C(geo: text = 1) -> v from "c.csv"
def home(X) := slice(X, [geo→c] = "IT")
def twice(X) := 2 * X
def abroad(X) := sum(X) - home(X)
def total(X, k) := sum(X, group by k)
D := home(total(twice(A), [geo→c]))
E := abroad(B) * twice(C)
"#,
    );
}

#[test]
fn spread_still_finds_its_mappings() {
    let mapping = "mapping area([geo→c]: text = 1) -> text from \"m.csv\"\n";
    let cubes = "cube A([geo→c]: text = 1, item: text) -> v from \"a.csv\"\nT := sum(A, group by area([|geo→c]))\n";
    renames("c", &format!("{mapping}{cubes}S := spread(T, A)"));
    renames(
        "zone",
        r#"mapping area(geo: text) -> text from "m.csv"
cube A(geo: text) -> v from "a.csv"
cube T([|area→zone]: text = 1) -> v from "t.csv"
S := spread([→rename(]T[→, zone as area)], A)
"#,
    );
}

#[test]
fn clashes_are_refused() {
    let source = "cube A(|k: int, j: text) -> v from \"a.csv\"\n";
    refuses("j", source, "two dimensions");
    refuses("Value", source, "column of the measure");
    refuses("i", &format!("{source}B := extend(A, i = 1)"), "it would break `B`");
    refuses("N", &format!("{source}N := 2\nB := filter(A, N > 1)"), "figures would change");
    refuses("i", &format!("{source}B := sum(A, group by k"), "`B` has a syntax error");
}

#[test]
fn references_of_a_dimension() {
    assert_eq!(
        references(
            "cube A(k: text) -> v from \"a\"\ncube B(k: text) -> v from \"b\"\nC := rank(A, group by |k)",
            false
        ),
        "cube A(‹‹k››: text) -> v from \"a\"\ncube B(k: text) -> v from \"b\"\nC := rank(A, group by ‹k›)"
    );
}

#[test]
fn a_long_chain_is_followed() {
    let chain: String = (1..2000).map(|step| format!("S{step} := S{} + 1\n", step - 1)).collect();
    let fixture =
        super::Fixture::new(&format!("cube S0(|k: text) -> v from \"a\"\n{chain}Z := sum(S1999, group by k)"));
    let changes = crate::rename(&fixture.analysis, fixture.file, fixture.span.start, "j").unwrap();
    assert!(fixture.edited(&changes).ends_with("group by j)"));
}
