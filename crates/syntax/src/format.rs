//! The formatter. It settles the space between tokens and the indentation, and keeps the author's line breaks, so it
//! cannot change a program's meaning. A broken statement stays as it is.

use crate::ast::StatementKind;
use crate::lexer::{self, Kind, Token};
use crate::scan;

pub(crate) const INDENT: &str = "    ";

pub fn format(text: &str) -> String {
    let (mark, text) = text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest));
    let newline = lexer::line_end(text);
    let mut printer = Printer { out: String::with_capacity(text.len()), newline };
    let chunks = scan::split(text);
    for (index, chunk) in chunks.iter().enumerate() {
        match crate::parse(chunk).kind {
            StatementKind::Broken(_) => printer.out.push_str(chunk),
            _ => printer.statement(chunk, index + 1 == chunks.len()),
        }
    }
    format!("{mark}{}", printer.out)
}

struct Printer {
    out: String,
    newline: &'static str,
}

impl Printer {
    fn statement(&mut self, chunk: &str, is_last: bool) {
        let tokens: Vec<Token> = lexer::tokens(chunk).collect();
        let last_code = tokens.iter().rposition(|token| token.kind != Kind::Comment);
        // For each open bracket, the indentation of the line that holds it.
        let mut brackets: Vec<usize> = Vec::new();
        let mut indentation = 0;
        let mut code: Vec<Token> = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if index == 0 {
                self.open_statement(token.breaks_before);
            } else if token.breaks_before > 0 {
                let is_inside = !code.is_empty() && Some(index) <= last_code;
                indentation = match brackets.last() {
                    Some(opened_at) => opened_at + usize::from(token.text != ")"),
                    None => usize::from(is_inside),
                };
                self.out.push_str(&self.newline.repeat(token.breaks_before.min(2) as usize));
                self.out.push_str(&INDENT.repeat(indentation));
            } else if token.kind == Kind::Comment || tokens[index - 1].kind == Kind::Comment || is_spaced(&code, token)
            {
                self.out.push(' ');
            }
            self.out.push_str(token.text.trim_end());
            match token.text {
                "(" => brackets.push(indentation),
                ")" => drop(brackets.pop()),
                _ => {}
            }
            if token.kind != Kind::Comment {
                code.push(*token);
            }
        }
        if !tokens.is_empty() && (is_last || chunk.ends_with(['\n', '\r'])) {
            self.out.push_str(self.newline);
        }
    }

    fn open_statement(&mut self, empty_lines: u32) {
        match self.out.chars().next_back() {
            None => {}
            Some('\n' | '\r') if empty_lines == 0 => {}
            Some('\n' | '\r') => self.out.push_str(self.newline),
            Some(_) => self.out.push(' '),
        }
    }
}

/// Whether a space goes between the code so far and the next token on the same line.
fn is_spaced(before: &[Token], token: &Token) -> bool {
    let Some((previous, earlier)) = before.split_last() else { return false };
    let is_sign = matches!(previous.text, "-" | "+") && !earlier.last().is_some_and(Token::ends_operand);
    match (previous.text, token.text) {
        (_, "," | ")" | ";" | ":" | "..") | ("(" | "..", _) | ("complete", "(") => false,
        (word, "(") if previous.kind == Kind::Name => {
            let is_declaration = matches!(before[0].text, "cube" | "mapping");
            word.eq_ignore_ascii_case("values") && is_declaration && earlier.len() > 1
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
