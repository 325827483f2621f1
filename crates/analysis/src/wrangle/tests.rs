use exl_model::wrangle::Kind;
use exl_syntax::wrangle::parse;

use super::*;

fn text(example: &str) -> Type {
    Type { examples: [example.into()].into(), ..Kind::String.into() }
}

fn checked(program: &str) -> Checked {
    let line = Type::record([("qty".into(), text("3")), ("price".into(), Type::from(Kind::Double).optional_if(true))]);
    let record = Type::record([
        ("id".into(), Kind::Int.into()),
        ("on".into(), text("31/01/2020")),
        ("code".into(), Type::from(Kind::Int).merge(&Kind::String.into())),
        ("lines".into(), Type::array(line)),
    ]);
    let upstream = |name: &str| match name {
        "ints" => Upstream::Found(Type::record([("n".into(), Kind::Int.into())])),
        "doubles" => Upstream::Found(Type::record([("n".into(), Kind::Double.into())])),
        "texts" => Upstream::Found(Type::record([("n".into(), Kind::String.into())])),
        _ => Upstream::Missing { near: None },
    };
    let sample = Sample { record, is_complete: true, ..Sample::default() };
    check(
        &parse(program),
        &Context {
            name: "t".into(),
            path: Path::new("t.wrangle"),
            sample: Some(&sample),
            upstream: &upstream,
            functions: vec![],
        },
    )
}

#[test]
fn types_flow_through_expressions() {
    for (expression, expected) in [
        (r#"t"id" * 2 % 7"#, "int"),
        (r#"t"id" / t"id""#, "double?"),
        (r#"t"lines" iterate t"price" ?? 0"#, "array<double>"),
        (
            r#"t"lines" -> groupBy(t"qty") iterate struct(t"key", "n" << t"items" -> count)"#,
            "array<struct<key: string, n: int>>",
        ),
        (r#"t"on" -> toDate("dd/MM/yyyy") > "2020-01-01""#, "boolean"),
        (r#"subtract(t"id" -> fromEpochSeconds, t"on" -> toDate("dd/MM/yyyy"))"#, "double"),
        (r#"t"lines.[0]" -> entries iterate t"value""#, "array<varies<string, double>?>?"),
    ] {
        let checked = checked(&format!("\"x\" << {expression}"));
        assert_eq!(checked.diagnostics, [], "{expression}");
        assert_eq!(checked.output.fields().unwrap().named[0].ty.to_string(), expected);
    }
}

#[test]
fn one_mistake_gives_one_diagnostic() {
    for (program, expected) in [
        ("\"a\" << t\"nope\" + 1\n\"b\" << t\"a.x\" -> upper", "unknown-field: there is no field `nope`"),
        ("\"a\" << (1 +\n\"b\" << t\"a\" -> count", "syntax: expected a value after `+`"),
        (r#""a" << t"code" + 1"#, r#"type-mismatch: `+` needs a number, and t"code" varies: it is an int or a string"#),
        (r#""a" << t"lines" -> srtBy(t"qty")"#, "unknown-name: there is no function `srtBy`; did you mean `sortBy`?"),
        (
            r#""a" << t"on" -> split"#,
            "bad-argument: `split(text, separator)` is given 1 argument, counting the value before `->`",
        ),
        (r#""a" << 1 "a" << 2"#, "duplicate-definition: `a` is defined twice"),
        (
            r#""qty" << 1 "l" << t"lines" explode "l""#,
            "duplicate-definition: the elements have a field `qty`, and so does the target",
        ),
        (r#""l" << t"lines" explode "l" where true"#, "syntax: `explode` must be the last statement"),
        (
            r#"from ints, doubles, texts "a" << t"n" + 1"#,
            r#"type-mismatch: `ints` and `texts` differ in schema: t"n" is an int in `ints` and a string in `texts`"#,
        ),
    ] {
        let found: Vec<String> = checked(program)
            .diagnostics
            .iter()
            .map(|error| format!("{}: {}", error.code.name(), error.message))
            .collect();
        assert_eq!(found, [expected]);
    }
}

#[test]
fn the_first_fix_mends_the_program() {
    for (broken, mended) in [
        (r#"t"lines" iterate t"prize""#, r#"t"lines" iterate t"price""#),
        (r#"t"lines" iterate t"id""#, r#"t"lines" iterate t"$.id""#),
        (r#"t"lines[0].qty""#, r#"t"lines.[0].qty""#),
        (r#"t"lines" iterate t"qty" * 2"#, r#"t"lines" iterate t"qty" -> toInt * 2"#),
        (r#"sum(t"lines" iterate t"qty")"#, r#"sum((t"lines" iterate t"qty" iterate t"." -> toInt))"#),
        (r#"t"on" -> toDate("dd/mm/yyyy")"#, r#"t"on" -> toDate("dd/MM/yyyy")"#),
        (r#"t"on" -> toDate"#, r#"t"on" -> toDate("dd/MM/yyyy")"#),
        (r#"t"id" ?? 0 + 1"#, r#"(t"id" ?? 0) + 1"#),
    ] {
        let mut program = format!("\"x\" << {broken}");
        for edit in checked(&program).diagnostics[0].fixes[0].edits.iter().rev() {
            program.replace_range(edit.span.range(), &edit.text);
        }
        assert_eq!(program, format!("\"x\" << {mended}"));
        assert_eq!(checked(&program).diagnostics, []);
    }
}

#[test]
fn values_cannot_grow_without_bound() {
    let doubling = (1..26).map(|n| format!("\"a{n}\" << struct(\"l\" << t\"a{0}\", \"r\" << t\"a{0}\")\n", n - 1));
    let program = format!("\"a0\" << 1\n{}", doubling.collect::<String>());
    assert_eq!(checked(&program).diagnostics.len(), 1);
}
