use exl_analysis::facts::{Facts, Request};
use exl_analysis::wrangle::{Context, Upstream, check};
use exl_compile::Target;
use exl_model::diagnostic::Edit;
use exl_model::wrangle::{Kind, Sample};
use exl_syntax::wrangle::parse;

use super::*;
use crate::types::LensKind;

fn sample() -> Sample {
    let text = |example: &str| Type { examples: [example.into()].into(), ..Kind::String.into() };
    let item = Type::record([("sku".into(), text("A`1")), ("v1.2".into(), Kind::Double.into())]);
    let buyer = Type::record([("id".into(), Kind::Int.into()), ("since".into(), text("31/01/2020"))]);
    let record =
        Type::record([("id".into(), Kind::Int.into()), ("buyer".into(), buyer), ("items".into(), Type::array(item))]);
    Sample { record, records: 1200, ..Sample::default() }
}

/// `|` marks the cursor. The text is checked against `sample`, even if it names no source.
fn at<T>(fixture: &str, ask: impl FnOnce(Document<'_>, usize) -> T) -> T {
    let (offset, text) = (fixture.find('|').unwrap_or(0), fixture.replace('|', ""));
    let (path, file) = (Path::new("orders.wrangle"), parse(&text));
    let upstream = |_: &str| Upstream::Missing { near: None };
    let checked = check(
        &file,
        &Context { name: "orders".into(), path, sample: Some(&sample()), upstream: &upstream, functions: vec![] },
    );
    let (mut analysis, main) = Analysis::from_fixture("//- other.wrangle\n//- orders.wrangle\nfrom \"f\"");
    let project = analysis.project(main);
    analysis.settle_project(project);
    let Some((chunk, Request::Sample(source))) = analysis.take_requests().pop() else { panic!("no request") };
    analysis.provide(chunk, Facts::Sample(source, sample()));
    ask(Document { analysis: &analysis, project, chunk, path, text: &text, file: &file, checked: &checked }, offset)
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let mut text = text.to_owned();
    edits.iter().rev().for_each(|edit| text.replace_range(edit.span.range(), &edit.text));
    text
}

#[test]
fn completes_from_the_data_in_unfinished_statements() {
    for (fixture, expected) in [
        (r#"let "n" << 1 "a" << t"|""#, "id buyer items n"),
        (r#""a" << t"buyer.s|i" + 1"#, "id since"),
        (r#""a" << t"items.|"#, "[0] [-1]"),
        ("\"a\" << t\"items\" iterate struct(\"s\" << if t\"|\n\"b\" << 1", "sku 'v1.2'"),
        (r#""a" << t"items" -> sortBy(t"$.buyer.|""#, "id since"),
        (r#""a" << replace(t"buyer.|"#, "id since"),
        (r#""a" << t"buyer.since" -> toDate("|"#, "dd/MM/yyyy"),
        (r#"where t"items.[0].sku" = "|""#, "A`1"),
        (r#""l" << t"items" "n" << 1 explode "|""#, "l"),
        ("from o|", "other"),
        (r#"from "f" |"#, r#"at t"items" at with"#),
        (r#"from "f" at t"|"#, r#"t"items""#),
        (r#"let "s" << t"buyer.since" where t"id" > 0 and t"s" = "|"#, "31/01/2020"),
        (r#""a" << if t"id" > 0 then 1 |"#, "else iterate filter and or"),
        (
            "from \"f\"\n\"id\" << t\"id\"\n\"b\" << t\"buyer.id\"\n\"|\"",
            r#""since" << t"buyer.since" -> toDate("dd/MM/yyyy") "items" << t"items""#,
        ),
        ("// t\"|", ""),
    ] {
        let items = at(fixture, |document, offset| document.completions(offset).unwrap_or_default().items);
        let inserted: Vec<String> = items.into_iter().map(|item| item.insert.unwrap_or(item.label)).collect();
        assert_eq!(inserted.join(" "), expected, "{fixture}");
    }
}

#[test]
fn functions_for_the_piped_type_come_first() {
    for (selector, expected) in [("items", "max"), ("id", "fromEpochSeconds"), ("buyer.since", "toDate")] {
        let fixture = format!("\"a\" << 1 + t\"{selector}\" -> |");
        let offered = at(&fixture, |document, offset| document.completions(offset));
        assert_eq!(offered.unwrap().items[0].label, expected);
    }
}

#[test]
fn hover_shows_types_values_and_sql_beside_a_broken_statement() {
    let hover = |fixture| at(fixture, |document, offset| document.hover(offset, Target::DuckDb).unwrap().markdown);
    assert_eq!(
        hover("\"x\" << (\n/// Codes.\n\"|s\" << t\"items\" iterate t\"sku\""),
        "```wrangle\n\"s\": array<string>\n```\n\nCodes.\n\nIn the data: `` \"A`1\" ``\n\n\
         ```sql\nlist_transform(record.items, lambda x1: x1.sku)\n```\n\n\
         Types come from a sample: the first 1,200 records of the source."
    );
    assert!(hover(r#""a" << t"buy|er.id""#).starts_with("```wrangle\nt\"buyer\": struct<id: int, since: string>"));
}

#[test]
fn renaming_keeps_the_meaning() {
    let rename = |fixture, name| {
        at(fixture, |document, offset| document.rename(offset, name).map(|edits| edited(document.text, &edits)))
    };
    let fixture = r#""items" << t"items" "b" << struct(t"it|ems") "c" << t"items" iterate t"$.items" where t"id" > 0 explode "items""#;
    let expected = r#""a.b" << t"items" "b" << struct("items" << t"'a.b'") "c" << t"'a.b'" iterate t"$.'a.b'" where t"id" > 0 explode "a.b""#;
    assert_eq!(rename(fixture, "a.b").unwrap(), expected);
    assert_eq!(rename(fixture, "b").unwrap_err(), "there is already an attribute `b`");
    assert!(rename(fixture, "id").unwrap_err().starts_with("it would hide"));
    assert_eq!(at(fixture, |document, offset| document.definition(offset)).unwrap().span, Span::new(1, 6));
}

#[test]
fn a_starter_program_has_no_mistake() {
    let starters = at("from \"in.json\"\n", |document, _| {
        document.actions().iter().map(|action| edited(document.text, &action.changes[0].edits)).collect::<Vec<_>>()
    });
    assert_eq!(
        starters,
        [
            "from \"in.json\"\n\n\"id\" << t\"id\"\n\"buyer_id\" << t\"buyer.id\"\n\
             \"since\" << t\"buyer.since\" -> toDate(\"dd/MM/yyyy\")\n\"items\" << t\"items\"\n",
            "from \"in.json\" at t\"items\"\n\n\"sku\" << t\"sku\"\n\"v1.2\" << t\"'v1.2'\"\n",
        ]
    );
    assert!(at(&starters[0], |document, _| document.checked.diagnostics.is_empty()));
}

#[test]
fn hints_give_types_and_signatures_count_the_piped_value() {
    let hints = at("from \"f\" \"a\" << t\"id\" / 2", |document, _| document.inlay_hints(Span::new(0, 99)));
    assert_eq!(
        hints.iter().map(|hint| hint.label.as_str()).collect::<Vec<_>>(),
        [" types from the first 1,200 records", ": double"]
    );
    let signature = at(r#""a" << "x" -> replace("a", (|"#, |document, offset| document.signature(offset)).unwrap();
    assert_eq!((signature.label.as_str(), signature.active), ("replace(text, old, new)", 2));
}

#[test]
fn every_feature_answers_at_every_point_of_typing() {
    let program = "from \"é.json\" at t\"x\" with (rows = 1..)\né << 1 let \"é\" << t\"items\" filter t\"'v1.2'\" > 0 /* é */\n\
                   \"\" << struct(\"k\" << t\"é.[0]\" -> toString) where t\"id\" = \"é\"; explode \"é\"";
    for (end, _) in program.char_indices() {
        for fixture in [format!("{}|", &program[..end]), format!("{}|{}", &program[..end], &program[end..])] {
            at(&fixture, |document, offset| {
                let completions = document.completions(offset).unwrap_or_default();
                assert!(completions.items.is_empty() || completions.span.touches(offset), "{fixture}");
                let hover = document.hover(offset, Target::Postgres).map(|hover| hover.span);
                let highlights =
                    document.highlights(Span::new(0, usize::MAX)).into_iter().map(|highlight| highlight.span);
                let renamed = document.rename(offset, "z").unwrap_or_default().into_iter().map(|edit| edit.span);
                assert!(
                    highlights.chain(hover).chain(renamed).all(|span| document.text.get(span.range()).is_some()),
                    "{fixture}"
                );
                let _ =
                    (document.signature(offset), document.definition(offset), document.symbols(), document.actions());
            });
        }
    }
}

#[test]
fn every_statement_has_a_lens_that_shows_sql() {
    let shown = at("from \"f\"\n\"l\" << t\"items\"\nwhere t\"id\" > 0\nexplode \"l\"", |document, _| {
        let lenses = document.lenses(Span::new(0, 99)).into_iter().filter(|lens| lens.kind == LensKind::ShowSql);
        let compiled = lenses.map(|lens| document.compiled_at(lens.span.start, Target::DuckDb).unwrap());
        compiled.map(|compiled| (compiled.name, compiled.code.is_ok())).collect::<Vec<_>>()
    });
    assert_eq!(shown, ["orders", "l", "where", "orders"].map(|name| (name.to_owned(), true)));
}
