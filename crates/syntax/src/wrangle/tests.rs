use exl_model::wrangle::{Step, selector};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ast::{ExprKind, StatementKind};
use super::*;

fn errors(text: &str) -> Vec<String> {
    let file = parse(text);
    let errors = file.statements.iter().filter_map(|statement| statement.error());
    errors.map(|error| format!("{}: {}", &text[error.span.range()], error.message)).collect()
}

#[test]
fn slips_are_explained() {
    for (text, expected) in [
        (r#""a" = 1"#, "=: an attribute is defined with `<<`"),
        (r#"a << 1"#, "a: `<<` needs a name in double quotes before it"),
        (r#""a" << price * 2"#, r#"price: a field is selected as in `t"price"`"#),
        (r#""a" << t"x" itrate 1"#, "itrate: expected an operator before `itrate`; did you mean `iterate`?"),
        (r#""a" << t"x" ?? 0 + 1"#, r#"t"x" ?? 0 + 1: `??` and `+` need parentheses to say which comes first"#),
        (r#""a" << (1))"#, "): this `)` closes nothing"),
        (r#""a" << t"x.""#, r#"t"x.": this path lacks a field's name"#),
        (r#""a" << if true then 1"#, "then: a choice is written as `if … then … else …`"),
        (r#""a" << 9223372036854775808"#, "9223372036854775808: this number does not fit in 64 bits"),
        (r#"where 1 < 2 < 3"#, "1 < 2 < 3: comparisons do not chain"),
        (r#"where t"x" == 1"#, "==: equality is written `=`"),
        (r#"explode t"x""#, r#"t"x": `explode` takes the name of an attribute"#),
        ("\"a\" << struct(\n\"p\" << 1\n\"q\" << 2)", r#""q": a `,` or an operator is missing before this"#),
    ] {
        assert_eq!(errors(text), [expected]);
    }
}

#[test]
fn a_missing_bracket_spoils_one_statement() {
    let text = "\"a\" << struct(\n  \"p\" << abs(1),\n  \"q\" << 2,\n\"b\" << abs(-9223372036854775808)\nwhere true";
    assert_eq!(errors(text), [",: a `)` is missing"]);
    let file = parse(text);
    assert_eq!(file.statements.len(), 3);
    assert!(matches!(&file.statements[0].kind, StatementKind::Attribute { name, .. } if name.text == "a"));
}

#[test]
fn long_chains_parse_and_endless_ones_are_refused() {
    assert!(errors(&format!("\"a\" << 1{}", " + 1".repeat(5_000))).is_empty());
    assert_eq!(errors(&format!("\"a\" << {}1", "-".repeat(20_000))), ["-: a statement has at most 10000 operators"]);
    assert_eq!(errors(&format!("\"a\" << {}", "(".repeat(300))), ["(: brackets are nested more than 256 levels deep"]);
}

#[test]
fn formats_spaces_and_indentation() {
    let text = "from  \"a.csv\"with(rows=2 .. 4)\n\n\n\n/// Doc \nlet\"a\"<<t\"x\"\niterate struct (\n\"n\"<<- t\".\"%2,   // why\n  )\n\
                \"b\" <<( 1+\nwhere(t\"a\"->count??0)>1 ;";
    let expected = "from \"a.csv\" with (rows = 2..4)\n\n/// Doc\nlet \"a\" << t\"x\"\n    iterate struct(\n        \
                    \"n\" << -t\".\" % 2, // why\n    )\n\"b\" <<( 1+\nwhere (t\"a\" -> count ?? 0) > 1;\n";
    assert_eq!(format(text), expected);
}

fn programs() -> impl Strategy<Value = String> {
    let pieces = "\n\"a\"<<|\"b\" <<|\r\n|\n| |t\"x.[0]\"|1|-|+ 2|->f|(|)|,|;|// c |/* c\n */|\nwhere |let| iterate |??|\"|\
                  \nfrom \"p\"|struct(\"k\"<<1)|é|t|<| if true then 1 else ";
    let pieces: Vec<&str> = pieces.split('|').collect();
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn formatting_is_idempotent_and_keeps_every_token(text in programs()) {
        let words = |text| tokens::tokens(text).iter().map(|token| token.text.trim_end().to_owned()).collect::<Vec<_>>();
        let formatted = format(&text);
        prop_assert_eq!(words(&formatted), words(&text));
        prop_assert_eq!(&format(&formatted), &formatted);
    }

    #[test]
    fn any_key_can_be_selected(keys in prop::collection::vec("[a.'\"$\\[\\] é]{0,3}", 1..4)) {
        let steps: Vec<Step> = keys.iter().map(|key| Step::Key(key.into())).collect();
        let file = parse(&format!("where {}", selector(&steps)));
        prop_assert!(matches!(&file.exprs[0].kind, ExprKind::Select(found) if found.path() == steps));
    }
}
