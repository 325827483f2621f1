//! The formatter of EXL files.

use super::ast::StatementKind;
use crate::layout::{Statement, lay_out};
use crate::lexer::{self, Kind, Token};
use crate::scan;

pub fn format(text: &str) -> String {
    let mut start = 0;
    let statements = scan::split(text).into_iter().map(|chunk| {
        let statement = super::parse(chunk);
        let span = statement.span.shifted(start);
        start += chunk.len();
        Statement { span, is_broken: matches!(statement.kind, StatementKind::Broken(_)) }
    });
    lay_out(text, lexer::tokens(text), statements, is_spaced)
}

fn is_spaced(earlier: &[Token], previous: &Token, token: &Token) -> bool {
    let is_sign = matches!(previous.text, "-" | "+") && !earlier.last().is_some_and(Token::ends_operand);
    match (previous.text, token.text) {
        (_, "," | ")" | ";" | ":" | "..") | ("(" | "..", _) | ("complete", "(") => false,
        (word, "(") if previous.kind == Kind::Name => {
            let is_declaration = matches!(earlier, [Token { text: "cube" | "mapping", .. }, _, ..]);
            word.eq_ignore_ascii_case("values") && is_declaration
        }
        _ => !is_sign,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn spaces_and_indents() {
        let text = "\n\n/// Doc  \ncube  A ( k:text=\"K\" )->v from values((\"a\",-1))\nwith(rows=4 .. 9)\n\n\n\n\
                    X:=sum( A,\n  group by complete (2) year(m) )*-2^ -1   // kept\nY:=f(\n1 ,\n   ) ;Z:=(1)\n  // end";
        let expected = "/// Doc\ncube A(k: text = \"K\") -> v from values ((\"a\", -1))\n    with (rows = 4..9)\n\n\
                        X := sum(A,\n    group by complete(2) year(m)) * -2 ^ -1 // kept\nY := f(\n    1,\n); Z := (1)\n// end\n";
        assert_eq!(format(text), expected);
    }

    #[test]
    fn keeps_line_ends_the_byte_order_mark_and_broken_statements() {
        assert_eq!(format("\u{feff}A:=1\r\nB:=( 2+\r\nC:=3"), "\u{feff}A := 1\r\nB:=( 2+\r\nC := 3\r\n");
        assert_eq!(format("A:=(\r \nB:=1"), "A:=(\r\rB := 1\r");
    }

    fn programs() -> impl Strategy<Value = String> {
        let pieces = vec![
            "\nA:=",
            "B :=",
            "\r\n",
            "\n",
            " ",
            "  ",
            "\t",
            "X",
            "é",
            "1",
            ".5",
            "-",
            "+ X",
            "*2",
            "(X)",
            "f(X ,-1)",
            "(",
            ")",
            ",",
            ";",
            "// c ",
            "/* c\n */",
            "/// d\n",
            "\"s \"",
            "\ncube C from \"p\" ",
            "with(rows=1..)",
            "\noutput X",
            "\ndef g(a):=a",
            "if X>1 then 2 else 3",
            "`a b`",
            "\"",
        ];
        prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
    }

    /// Each statement's tokens and whether it parses: all that its meaning depends on.
    fn meaning(text: &str) -> Vec<(Vec<&str>, bool)> {
        let statement = |chunk| {
            let tokens = lexer::tokens(chunk).map(|token| token.text.trim_end()).collect();
            (tokens, matches!(crate::parse(chunk).kind, StatementKind::Broken(_)))
        };
        scan::split(text).into_iter().map(statement).collect()
    }

    proptest! {
        #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn is_idempotent_and_keeps_meaning_and_comments(text in programs()) {
            let formatted = format(&text);
            prop_assert_eq!(meaning(&formatted), meaning(&text));
            prop_assert_eq!(format(&formatted), formatted);
        }
    }
}
