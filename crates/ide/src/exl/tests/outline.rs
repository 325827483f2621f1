use super::Fixture;

#[test]
fn symbols_and_lenses_include_broken_statements() {
    let at = Fixture::new("cube A(k: text) -> v from \"a\"\n/// B.\nB := (A\ndef f(X) := X\nwarn w: A > 0\noutput B");
    let symbols = crate::symbols(&at.analysis, at.file).into_iter();
    let symbols = symbols.map(|it| format!("{} {:?} {:?} {}", it.name, it.kind, it.detail, it.children.len()));
    assert_eq!(
        symbols.collect::<Vec<_>>(),
        ["A Cube Some(\"(k: text)\") 1", "B Cube None 0", "f Function Some(\"(X)\") 0", "w Check None 0"]
    );
    let lenses = crate::lenses(&at.analysis, at.file, at.whole()).into_iter();
    assert_eq!(
        lenses.map(|lens| format!("{} {:?}", &at.text[lens.span.range()], lens.kind)).collect::<Vec<_>>(),
        [
            "cube ShowSql",
            "cube Preview",
            "B ShowSql",
            "B Preview",
            "def ShowSql",
            "warn ShowSql",
            "warn RunCheck",
            "output ShowSql"
        ]
    );
}

#[test]
fn statements_brackets_and_comments_fold() {
    let at = Fixture::new("// a\n// b\nA := 1 // c\n/* d\n*/\nB := abs(\n  sum(POP,\n    group by d)\n)\n");
    let folds = crate::folds(&at.analysis, at.file).into_iter();
    assert_eq!(
        folds.map(|fold| (&at.text[fold.span.range()], fold.is_comment)).collect::<Vec<_>>(),
        [
            ("// a\n// b", true),
            ("/* d\n*/", true),
            ("B := abs(\n  sum(POP,\n    group by d)\n)", false),
            ("(POP,\n    group by d)", false)
        ]
    );
}

#[test]
fn selections_grow_along_the_tree() {
    let at = Fixture::new("A := 1\nX := 2 * sum(POP, group by year(|d) as y)\n");
    let selections = crate::selections(&at.analysis, at.file, at.offset).into_iter();
    let sum = "sum(POP, group by year(d) as y)";
    assert_eq!(
        selections.map(|span| &at.text[span.range()]).collect::<Vec<_>>(),
        ["d", "year(d)", "group by year(d) as y", sum, &format!("2 * {sum}"), &format!("X := 2 * {sum}")]
    );
}

#[test]
fn a_name_is_coloured_by_its_meaning() {
    let at = Fixture::new("def f(X) := X\nY := filter(INCOME, quarter = quarter(REF))\nZ := f(POP");
    let highlights = crate::highlights(&at.analysis, at.file, at.whole()).into_iter();
    let shown = highlights
        .map(|it| format!("{}:{:?}{}", &at.text[it.span.range()], it.kind, if it.is_definition { "!" } else { "" }));
    assert_eq!(
        shown.collect::<Vec<_>>().join(" "),
        "f:Function! X:Local! X:Local Y:Cube! filter:Function INCOME:Cube quarter:Dimension quarter:Function \
         REF:Parameter Z:Cube! f:Function POP:Cube"
    );
}

#[test]
fn every_kind_of_statement_has_sql() {
    let program = "A := twice(INCOME) + N\nB := A * 3\nmapping zone(code: text) -> text from values ((\"IT\", \"EU\"))\n\
                   param N: number = 77\ndef twice(X) := X * 22\ndef spare(X) := X\n\
                   test same: A = B\ntest near: A = B within 0.125\noutput A, B";
    let at = Fixture::new(program);
    let sql = |statement: &str| {
        crate::compiled_at(&at.analysis, at.file, program.find(statement).unwrap(), crate::Target::DuckDb).unwrap().code
    };
    for (statement, part) in [
        ("mapping", "('IT', 'EU')"),
        ("param", "+ 77"),
        ("def twice", "* 22"),
        ("test same", "same"),
        ("test near", "<= 0.125"),
        ("output", "* 22"),
        ("output", "* 3"),
    ] {
        let sql = sql(statement).unwrap();
        assert!(sql.contains(part), "{statement}: {sql}");
    }
    assert!(sql("def spare").unwrap_err().contains("no cube uses it"));
    let in_place = crate::compiled_in(&at.analysis, at.file, at.whole(), crate::Target::DuckDb);
    assert_eq!(Vec::from_iter(in_place.iter().map(|it| &it.name)), ["A", "B", "zone", "same", "near"]);
}
