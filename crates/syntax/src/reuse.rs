//! Carrying the statements that an edit has not touched over to the next tree of a wrangle or ATLaS file.

use exl_model::diagnostic::Span;

use crate::options::Written;

/// The start and the end that two texts have in common.
pub struct Unchanged {
    prefix: usize,
    /// Where that end starts in the earlier text, and in the later.
    suffix: (usize, usize),
}

impl Unchanged {
    pub fn between(earlier: &str, later: &str) -> Unchanged {
        let (earlier, later) = (earlier.as_bytes(), later.as_bytes());
        let prefix = earlier.iter().zip(later).take_while(|(one, other)| one == other).count();
        let ends = earlier[prefix..].iter().rev().zip(later[prefix..].iter().rev());
        let suffix = ends.take_while(|(one, other)| one == other).count();
        Unchanged { prefix, suffix: (earlier.len() - suffix, later.len() - suffix) }
    }

    /// Where a stretch of the later text started in the earlier, if it is all unchanged.
    pub fn earlier_start(&self, span: Span) -> Option<usize> {
        let (earlier, later) = self.suffix;
        if span.end <= self.prefix { Some(span.start) } else { Some(span.start.checked_sub(later)? + earlier) }
    }
}

/// A part of a tree whose text can move.
pub trait Shift {
    fn shift(&mut self, by: isize);
}

/// Implements `Shift` for structs, each by those of its fields that hold spans.
macro_rules! shift_fields {
    ($($owner:ty: $($field:ident),+;)+) => {
        $(impl $crate::reuse::Shift for $owner {
            fn shift(&mut self, by: isize) {
                $(self.$field.shift(by);)+
            }
        })+
    };
}
pub(crate) use shift_fields;

shift_fields! {
    Written: name_span, value_span;
}

impl Shift for Span {
    fn shift(&mut self, by: isize) {
        *self = Span::new(self.start.wrapping_add_signed(by), self.end.wrapping_add_signed(by));
    }
}

impl<T: Shift> Shift for Option<T> {
    fn shift(&mut self, by: isize) {
        self.iter_mut().for_each(|part| part.shift(by));
    }
}

impl<T: Shift> Shift for Vec<T> {
    fn shift(&mut self, by: isize) {
        self.iter_mut().for_each(|part| part.shift(by));
    }
}

impl<T: Shift> Shift for Box<T> {
    fn shift(&mut self, by: isize) {
        (**self).shift(by);
    }
}

impl<A: Shift, B: Shift> Shift for (A, B) {
    fn shift(&mut self, by: isize) {
        self.0.shift(by);
        self.1.shift(by);
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Debug;

    const SNIPPETS: [&str; 20] = [
        "",
        "",
        " ",
        "\n",
        ";",
        "(",
        ")",
        "{",
        "}",
        "/*",
        "*/",
        "--",
        "'",
        "\"",
        "é",
        "x",
        ":",
        " set ",
        "\nSELECT ",
        "<<",
    ];

    /// Makes small edits, each to the text of the one before or to the first.
    fn agrees_with_a_fresh_parse<F: PartialEq + Debug>(
        start: &str,
        parse: fn(&str) -> F,
        reparse: fn(&str, &str, &F) -> F,
    ) {
        let mut random = fastrand::Rng::with_seed(5);
        let (mut text, mut tree) = (start.to_owned(), parse(start));
        for round in 0..3000 {
            let mut edited = if round % 4 == 0 { start.to_owned() } else { text.clone() };
            let from = edited.floor_char_boundary(random.usize(..=edited.len()));
            let to = edited.floor_char_boundary(from + [0, 0, 1, 9][random.usize(..4)]);
            edited.replace_range(from..to, SNIPPETS[random.usize(..SNIPPETS.len())]);
            tree = reparse(&edited, &text, &tree);
            assert_eq!(tree, parse(&edited), "from\n{text}\nto\n{edited}");
            text = edited;
        }
    }

    #[test]
    fn atlas() {
        let start =
            "TABLE t(a Int, b Text) BTREE(a) SOURCE 't.csv' WITH (header = 2); TABLE u(a Int) AS VALUES (1), (2);
-- The mean.
AGGREGATE m(x Real): Real { TABLE s(n Int); INITIALIZE: ITERATE: { UPDATE s z SET n = -n WHERE x IS NULL; } }
FUNCTION f(x Int): (y Int) { INSERT INTO RETURN (y) VALUES (x) }
SELECT t.*, count(*) AS n, CASE a WHEN 1 THEN cast(b AS Int) ELSE sum(SELECT 1) END
FROM t [PARTITION BY a ROWS 2 PRECEDING WHERE a > 0] JOIN (SELECT 1) q(a) USING (a) LEFT JOIN TABLE(f(a)) r ON r.y = 1
WHERE (a, b) IN (SELECT * FROM t) AND EXISTS (SELECT 1) GROUP BY a HAVING (SELECT 1) = 1;
DELETE FROM u; SELECT 1 UNION (SELECT 2) ORDER BY 1 LIMIT 1 OFFSET 2";
        assert_eq!(crate::atlas::parse(start).errors, []);
        agrees_with_a_fresh_parse(start, crate::atlas::parse, crate::atlas::reparse);
    }

    #[test]
    fn wrangle() {
        let start = r#"from "a.json" at t"rows"
/// The first.
"a" << if not t"x.[0]" then -(1 + 2) else t"y" -> round(2)
let "b" << t"z" filter t"." > 0 iterate struct("c" << t"$.d")
where t"a" -> abs > 1; "e" << array(1, null)
explode "e"
"#;
        assert!(crate::wrangle::parse(start).statements.iter().all(|statement| statement.error().is_none()));
        agrees_with_a_fresh_parse(start, crate::wrangle::parse, crate::wrangle::reparse);
    }
}
