use exl_model::report::{AssertionReport, CubeReport, LastRun, Losses, Tally};
use exl_model::step::{Activity, Step};

use super::Fixture;
use crate::Target;

impl Fixture {
    fn hover(&self) -> String {
        crate::hover(&self.analysis, self.file, self.offset, Target::DuckDb).map(|it| it.markdown).unwrap_or_default()
    }

    /// The text with each hint in square brackets.
    fn hinted(&self) -> String {
        let mut text = self.text.clone();
        for hint in crate::inlay_hints(&self.analysis, self.file, self.whole()).iter().rev() {
            text.insert_str(hint.offset, &format!("[{}]", hint.label.trim()));
        }
        text
    }
}

#[test]
fn names_operators_and_keywords_are_explained() {
    let fixtures = [
        "M := avg(POP, group by quarter(d), region)\nBROKEN := (\n/// All <regions>.\nT|OTAL := sum(INCOME * M, group by quarter)",
        "SH|ARE := INCOME / sum(INCOME, group by quarter)",
        "X := PO|P +",
        "X := INCOME / su|m(INCOME, group by quarter)",
        "X := INCOME |* 2",
        "A := POP * 2\nX := sum(A, group by reg|ion)",
        "X := gro|wth(INCOME, 4)",
        "X := sum(POP, group by are|a(region))",
        "X := slice(INCOME, quarter = RE|F)",
        "X := sum(POP, group by comp|lete year(d))",
        "X := stl_T(INCOME, rob|ust = true)",
        "cube A(k: text = \"Macro |area\") -> amount from \"data.csv\"",
        "cube A(d: day) -> amount from \"da|ta.csv\"",
        "cube A(d: day) -> amount from \"data.csv\" with (deci|mal = \",\")",
    ];
    let shown = fixtures.map(|fixture| format!("{fixture}\n────\n{}\n", Fixture::new(fixture).hover()));
    insta::assert_snapshot!(shown.join("\n════\n"));
}

#[test]
fn a_cube_says_where_it_is_computed() {
    let users: String = (0..700).map(|number| format!("U{number} := A * {number}\n")).collect();
    let chain: String = (1..700).map(|number| format!("C{number} := C{} + 1\n", number - 1)).collect();
    for (fixture, expected) in [
        ("A| := POP * 2\nB := A + 1".into(), "Composed into `B`,"),
        ("A| := POP * 2\nB := cumsum(A + 1) * 2".into(), "Composed into `B`,"),
        ("A| := POP * 2\nB := A + 1\nC := A + 2".into(), "Materialized: it is used 2 times."),
        ("A| := POP * 2\noutput POP".into(), "Not a result, and no cube uses it."),
        ("A| := POP\nB := A + 1".into(), "The same as `POP`,"),
        ("A| := NOPE".into(), "Its dimensions are not known"),
        (format!("A| := POP * 2\n{users}"), "Materialized: 700 statements use it."),
        (format!("C0| := POP * 2\n{chain}"), "Composed into the statement that uses it,"),
    ] as [(String, &str); 8]
    {
        let hover = Fixture::new(&fixture).hover();
        assert!(hover.contains(expected), "{hover}");
    }
}

#[test]
fn hints_give_dimensions_and_materialization_points() {
    let text =
        "RATE := 1 / 4\nA := sum(POP, group by month(d) as m, region)\nB := A / sum(A, group by m) * RATE\nC := (";
    assert_eq!(
        Fixture::new(text).hinted(),
        "RATE[= 0.25] := 1 / 4\n\
         A[(m: month, region)] := sum(POP, group by month(d) as m, region)[stored: used 2 times]\n\
         B[(m: month, region)] := A / sum(A, group by m) * RATE[result]\
         [sum(…) stored: lacks region]\nC := ("
    );
}

#[test]
fn a_cube_whose_user_is_being_typed_has_no_placement_yet() {
    assert_eq!(Fixture::new("A := sum(POP)\nB := A +").hinted(), "A[()] := sum(POP)\nB := A +");
}

#[test]
fn the_last_run_stands_beside_its_statements() {
    let mut fixture = Fixture::new("|A := 1 / POP\nB := A + 1\nassert big: A > 1\noutput POP");
    let tally = Some(Tally { count: 2, first: "region = \"*IT*\"".into() });
    let losses = Losses { undefined: tally.clone(), ..Losses::default() };
    let mut last_run = LastRun::default();
    last_run.cubes.push(CubeReport { name: "A".into(), rows: 1200, losses });
    last_run.assertions.push(AssertionReport { name: "big".into(), passed: false, checked: 9, offenders: tally });
    let step = |name| Step { micros: 40_000, ..Step::new(Activity::Compute, name, "duckdb") };
    last_run.steps = vec![step("A"), Step { failure: Some("a gap".into()), ..step("B") }];
    fixture.analysis.set_last_run(fixture.analysis.project(fixture.file), last_run);
    assert_eq!(
        fixture.hinted(),
        "A[(d: day, region)] := 1 / POP[last run: 2 keys lost to an undefined result; 40.0 ms on duckdb]\n\
         B[(d: day, region)] := A + 1[last run: failed after 40.0 ms]\n\
         assert big: A > 1[last run: failed at 2 of 9 keys]\noutput POP"
    );
    assert!(
        fixture.hover().contains(r#"1,200 rows; 2 keys lost to an undefined result, first region = "\*IT\*"; 40.0"#)
    );
}

#[test]
fn every_target_has_code_or_a_reason_for_each_sound_cube() {
    let fixture = Fixture::new("A := POP * 2\nB := NOPE\ndef f(X) := X\nT| := stl_T(INCOME)\n");
    for target in Target::all() {
        let compiled = crate::compiled_in(&fixture.analysis, fixture.file, fixture.whole(), *target);
        assert_eq!(compiled.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["A", "T"]);
        assert!(compiled[0].code.as_ref().unwrap().contains("POP"), "{target:?}");
        assert_eq!(
            crate::compiled_at(&fixture.analysis, fixture.file, fixture.offset, *target).as_ref(),
            compiled.last()
        );
    }
}

#[test]
fn an_assertion_has_sql_of_its_own() {
    let at = Fixture::new("A := POP * 2\nassert |big: sum(A, group by area(region)) > 5");
    let code = crate::compiled_at(&at.analysis, at.file, at.offset, Target::DuckDb).unwrap().code.unwrap();
    assert!(["FROM A", "JOIN area", "> 5", "The assertion big"].iter().all(|part| code.contains(part)), "{code}");
    assert!(!code.contains("POP"), "{code}");
}

#[test]
fn a_very_long_statement_changes_no_neighbours_code_and_shows_none_itself() {
    let hover = |terms: usize, cube: &str| {
        let sum: String = (0..terms).map(|term| format!(" + A * {term}")).collect();
        let program = format!("A := POP * 2\nB := A + 1\nLONG := 1{sum}\nAFTER := LONG / 2");
        Fixture::new(&program.replace(&format!("{cube} :="), &format!("{cube}| :="))).hover()
    };
    assert_eq!(hover(2000, "B"), hover(2, "B"));
    for cube in ["LONG", "AFTER"] {
        assert!(hover(2000, cube).contains("too long for a hover") && hover(2, cube).contains("CREATE"));
    }
}

#[test]
fn a_parameter_may_be_a_number() {
    assert!(Fixture::new("param N: num|ber = 1").hover().ends_with("A number."));
}
