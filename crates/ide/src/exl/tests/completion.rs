use super::Fixture;
use crate::types::Completions;

impl Fixture {
    fn completions(&self) -> Completions {
        crate::completions(&self.analysis, self.file, self.offset)
    }

    fn labels(&self) -> String {
        self.completions().items.iter().map(|item| item.label.as_str()).collect::<Vec<_>>().join(" · ")
    }

    /// The text after taking an item, with its snippet as it is sent.
    fn taking(&self, label: &str) -> String {
        let Completions { span, items, .. } = self.completions();
        let item = items.into_iter().find(|item| item.label == label).unwrap();
        let mut text = self.text.clone();
        text.replace_range(span.range(), &item.snippet.or(item.insert).unwrap_or(item.label));
        text
    }
}

/// A list that ends with `…` may go on.
#[track_caller]
fn check(cases: &[(&str, &str)], fixture: impl Fn(&str) -> Fixture) {
    let wrong = |(text, expected): &(&str, &str)| {
        let labels = fixture(text).labels();
        let fits = expected.strip_suffix('…').map_or(labels == *expected, |start| labels.starts_with(start));
        (!fits).then(|| format!("{text}\n  offers {labels}\n  wanted {expected}\n"))
    };
    let wrong: String = cases.iter().filter_map(wrong).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn groups_are_the_operands_own_dimensions() {
    let cases = [
        ("X := sum(INCOME, |", "group by · group except · group by quarter · group by region"),
        ("X := sum(INCOME, group |", "by · except"),
        (
            "X := sum(INCOME, group by |\nY := POP * 2\n",
            "quarter · region · semester(quarter) · year(quarter) · area(region) · period_number · left · length · complete",
        ),
        ("X := sum(INCOME,\n  group by quarter,\n  r|\nY := 2", "region · semester(quarter) …"),
        ("X := sum(INCOME,\n  group by quarter,\n  |\nY := 2", "region · semester(quarter) …"),
        ("X := 2 * (1 + sum(POP, group except |", "d · region"),
        ("X := sum(INCOME, group by complete |)", "semester(quarter) · year(quarter)"),
        ("X := sum(INCOME, group by complete(3) |", "semester(quarter) · year(quarter)"),
        ("X := sum(POP, group by year(|", "d"),
        ("X := sum(POP, group by area(|))", "region"),
        ("X := sum(POP, group by region |", "as"),
        ("X := sum(POP, group by region as |", ""),
        ("X := avg(sum(POP, group by month(d) as m), group by |", "m · quarter(m) …"),
        ("X := wavg(INCOME, |", "INCOME · POP …"),
        ("def f(X, k) := sum(X, group by |", "X · k · area · week …"),
    ];
    check(&cases, Fixture::new);
}

#[test]
fn arguments_get_what_their_operator_takes() {
    let cases = [
        ("X := |", "INCOME · POP · REF · growth · abs …"),
        ("def f(A, `b c`) := 2 * |", "A · b c · INCOME …"),
        ("Z := POP\nA := sum(POP)\nX := |\nB := 1", "A · Z · B · INCOME …"),
        ("X := 1 + POP * |", "POP · REF · INCOME …"),
        ("A := sum(POP)\nX := cumsum(|", "INCOME · POP · A …"),
        ("X := slice(POP, |", "d · region"),
        ("X := slice(POP, region = \"IT\", |", "d"),
        ("X := rename(POP, d |", "as"),
        ("X := shift(POP, 1, |", "d · region"),
        ("N := 4\nX := shift(POP, |", "N"),
        ("X := cumsum(INCOME, |", "within"),
        ("X := cumsum(INCOME, within |", "year · semester · quarter · month · week"),
        ("X := stl_T(INCOME, window = 7, |", "period · robust · log"),
        ("X := stl_T(INCOME, robust = |", "true · false"),
        ("X := rebase(INCOME, \"|\")", "2015 · 2015-Q1 · 2015-Q2"),
        ("X := 1|", ""),
        ("X := POP |", ""),
        ("X := POP // |", ""),
    ];
    check(&cases, Fixture::new);
}

#[test]
fn conditions_get_dimensions_and_their_members() {
    let cases = [
        ("X := filter(INCOME, |", "quarter · region · semester(quarter) …"),
        ("X := if | then INCOME else 0", "quarter · region …"),
        ("X := filter(INCOME, region = \"I|", "IT · a\"b"),
        ("X := filter(INCOME, region not in (\"IT\", |", "\"IT\" · \"a\"\"b\""),
        ("X := filter(INCOME, quarter >= |", "\"2015-Q2\" · \"2015-Q1\" · REF"),
        ("X := filter(POP, year(d) > |)", "2016 · 2015"),
        ("X := filter(POP, area(region) = \"|\")", "North · South"),
        ("A := rename(POP * 2, region as geo)\nX := slice(A, geo = \"|\")", "IT · a\"b"),
        ("A := sum(POP, group by quarter(d), area(region))\nassert a: A > 0 or area = \"|", "North · South"),
        ("A := coalesce(extend(POP, k = \"p\"), extend(POP, k = \"q\"))\nX := slice(A, k = \"|", "p · q"),
        ("X := filter(POP, region = \"IT\" |", "and · or · in · not in"),
        ("X := if POP > 1 then 2 |", "else"),
        ("X := filter(POP, region not |", "in"),
    ];
    check(&cases, Fixture::new);
}

#[test]
fn statements_get_their_keywords() {
    let cases = [
        ("|", "cube …"),
        ("output POP\n\n|", "cube …"),
        ("X := POP\nas|", "cube · mapping · param · def · output · assert · warn · test"),
        ("cube A from \"a.csv\" where x = 1\n  |\nB := 1", "combine · with · cube …"),
        ("X| := POP", ""),
        ("X := POP\noutput POP, |", "INCOME · X"),
        ("param P: |", "number · text · int …"),
        ("assert positive |", "for"),
        ("test same: POP = POP |", "within"),
        ("// exl: allow(un|", "not-composable · unused …"),
    ];
    check(&cases, Fixture::new);
}

#[test]
fn declarations_get_the_columns_and_cells_of_their_data() {
    let structures = [
        ("(d: day, ", "quarter: quarter · region: text · macro_area: text"),
        ("(d: ", "text · int · day …"),
        ("(k: text = \"", "d · quarter · region · Macro area · amount"),
        ("(d: day) ", "->"),
        ("(d: day) -> ", "amount"),
    ];
    check(&structures, |typed| Fixture::new("cube A| from \"data.csv\"").typing(typed));
    let clauses = [
        ("", "where · combine · with"),
        ("where ", "d · quarter · region · Macro area · amount · not"),
        ("where macro_area = \"", "North · South"),
        ("where \"Macro area\" not in (\"North\", ", "\"North\" · \"South\" · REF"),
        ("combine ", "sum · avg · median …"),
        ("with (format = \"csv\", ", "delimiter · decimal …"),
        ("with (decimal = ", "\",\" · \".\""),
    ];
    check(&clauses, |typed| Fixture::new("cube A from \"data.csv\" |").typing(typed));
    let sources =
        [("cube A from |//- feed.wrangle\n", "\"…\" · feed · values · table"), ("cube A from \"in/{|", "REF")];
    check(&sources, Fixture::new);
}

#[test]
fn a_path_asks_for_its_folder() {
    let fixture = Fixture::new("cube A from \"a.csv\", \"data/20|15.csv\"");
    let completions = fixture.completions();
    assert_eq!((completions.folder.as_deref(), &fixture.text[completions.span.range()]), (Some("data/"), "2015.csv"));
}

#[test]
fn items_replace_the_word_and_leave_valid_text() {
    for (fixture, label, expected) in [
        ("X := su|m2 + 1", "sum", "X := sum(${1:X}${2:, group by $3}) + 1"),
        ("X := su|(POP)", "sum", "X := sum(POP)"),
        ("X := gr|", "growth", "X := growth(${1:X}, ${2:n})"),
        ("`a b` := 1\nX := `a|", "a b", "`a b` := 1\nX := `a b`"),
        ("X := slice(POP, region = \"a|", "a\"b", "X := slice(POP, region = \"a\"\"b\""),
        ("X := slice(POP, region = \"|x\")", "IT", "X := slice(POP, region = \"IT\")"),
    ] {
        assert_eq!(Fixture::new(fixture).taking(label), expected);
    }
}

#[test]
fn a_long_list_is_cut_down_to_what_is_typed() {
    let many: String = (0..300).map(|number| format!("C{number} := 1\n")).collect();
    let fixture = Fixture::new(&format!("{many}X := c29|"));
    assert!(fixture.completions().is_incomplete);
    let labels = fixture.labels();
    assert!(labels.starts_with("C299 · C298 ·") && labels.contains("C129 ·") && !labels.contains("C30"), "{labels}");
}

#[test]
fn signatures_follow_the_argument() {
    for (fixture, expected) in [
        ("X := moving_avg(abs(POP), (1 + |", Some("n")),
        ("X := sum(POP, group by d,\n  |\nY := 1", Some("[group by …]")),
        ("X := stl_T(POP, robust = |)", Some("[robust = true]")),
        ("X := coalesce(POP, POP, POP, |", Some("B")),
        ("X := growth(POP, |", Some("n")),
        ("X := sum(POP, group by area(|", Some("region: text")),
        ("X := abs(POP) + |", None),
        ("def growth(|", None),
    ] {
        let Fixture { analysis, file, offset, .. } = Fixture::new(fixture);
        let signature = crate::signature(&analysis, file, offset);
        assert_eq!(signature.as_ref().map(|it| it.parameters[it.active].as_str()), expected, "{fixture}");
    }
}
