//! A small relational tree, and its text. Names in it are already quoted.

use std::fmt::Write;
use std::rc::Rc;

use exl_mappings::Binding;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Piece {
    Text(String),
    /// The table is left out where a query reads only one.
    Column {
        table: String,
        name: String,
    },
    Nested(Sql),
}

/// A scalar expression. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sql {
    pieces: Rc<[Piece]>,
    binding: Binding,
    length: usize,
}

impl Sql {
    fn new(pieces: Vec<Piece>, binding: Binding) -> Sql {
        let length = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.len(),
            Piece::Column { table, name } => table.len() + name.len() + 1,
            Piece::Nested(sql) => sql.length,
        });
        Sql { length: length.sum(), pieces: pieces.into(), binding }
    }

    /// A literal or a keyword.
    pub fn atom(text: impl ToString) -> Sql {
        Sql::new(vec![Piece::Text(text.to_string())], Binding::Atom)
    }

    pub fn column(table: &str, name: &str) -> Sql {
        Sql::new(vec![Piece::Column { table: table.into(), name: name.into() }], Binding::Atom)
    }

    /// Puts arguments into a template: at `{0}` as they are, and at `[0]` in brackets unless they are atoms.
    pub fn fill(template: &str, arguments: &[&Sql]) -> Sql {
        let mut pieces = Vec::new();
        let (bytes, mut start) = (template.as_bytes(), 0);
        for (at, window) in bytes.windows(3).enumerate() {
            let argument = match *window {
                [b'{', digit @ b'0'..=b'9', b'}'] => arguments[usize::from(digit - b'0')].clone(),
                [b'[', digit @ b'0'..=b'9', b']'] => arguments[usize::from(digit - b'0')].at_least(Binding::Atom),
                _ => continue,
            };
            pieces.extend([Piece::Text(template[start..at].into()), Piece::Nested(argument)]);
            start = at + 3;
        }
        pieces.push(Piece::Text(template[start..].into()));
        Sql::new(pieces, binding_of(template))
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Sql>) -> Sql {
        let arguments = Piece::Nested(Sql::joined(arguments, ", ", Binding::Atom));
        Sql::new(vec![Piece::Text(format!("{function}(")), arguments, Piece::Text(")".into())], Binding::Atom)
    }

    pub fn joined(parts: impl IntoIterator<Item = Sql>, separator: &str, binding: Binding) -> Sql {
        let pieces = parts.into_iter().flat_map(|part| [Piece::Text(separator.into()), Piece::Nested(part)]);
        Sql::new(pieces.skip(1).collect(), binding)
    }

    pub fn infix(&self, operator: &str, right: &Sql) -> Sql {
        let (binding, of_left, of_right) = match operator {
            // Spark takes `OVER w - t` for a name with a hyphen.
            "-" if self.ends_in_window() => {
                return Sql::fill("({0})", &[self]).infix(operator, right);
            }
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            "*" | "/" => (Binding::Product, Binding::Product, Binding::Atom),
            _ => (Binding::Comparison, Binding::Sum, Binding::Sum),
        };
        Sql::joined([self.at_least(of_left), right.at_least(of_right)], &format!(" {operator} "), binding)
    }

    /// Adds a whole number, which may be negative or zero.
    pub fn plus(&self, number: i64) -> Sql {
        match number {
            0 => self.clone(),
            _ => self.infix(if number < 0 { "-" } else { "+" }, &Sql::atom(number.unsigned_abs())),
        }
    }

    pub fn is_null(&self) -> Sql {
        self.infix("IS", &Sql::atom("NULL"))
    }

    pub fn is_not_null(&self) -> Sql {
        self.infix("IS NOT", &Sql::atom("NULL"))
    }

    pub fn all(parts: Vec<Sql>) -> Sql {
        Sql::connect(parts, " AND ", Binding::And, "TRUE")
    }

    pub fn any(parts: Vec<Sql>) -> Sql {
        Sql::connect(parts, " OR ", Binding::Or, "FALSE")
    }

    /// Long lists are bracketed in runs, since parsers limit the depth of an expression.
    fn connect(mut parts: Vec<Sql>, word: &str, binding: Binding, neutral: &str) -> Sql {
        const RUN: usize = 50;
        let join = |parts: &[Sql]| Sql::joined(parts.iter().map(|part| part.at_least(binding)), word, binding);
        while parts.len() > RUN {
            parts = parts.chunks(RUN).map(|run| join(run).at_least(Binding::Atom)).collect();
        }
        match parts.as_slice() {
            [] => Sql::atom(neutral),
            [only] => only.clone(),
            _ => join(&parts),
        }
    }

    /// This value where the condition is true, and null elsewhere.
    pub fn when(&self, condition: &Sql) -> Sql {
        Sql::fill("CASE WHEN {0} THEN {1} END", &[condition, self])
    }

    pub fn over(&self, window: &str) -> Sql {
        Sql::joined([self.clone(), Sql::atom(window)], " OVER ", Binding::Atom)
    }

    fn ends_in_window(&self) -> bool {
        match &*self.pieces {
            [.., Piece::Text(word), _] if word == " OVER " => true,
            [.., Piece::Nested(last)] => last.ends_in_window(),
            _ => false,
        }
    }

    fn at_least(&self, binding: Binding) -> Sql {
        if self.binding < binding { Sql::fill("({0})", &[self]) } else { self.clone() }
    }

    /// Whether it is short enough to be written twice, and cheap enough to be computed twice.
    pub fn is_short(&self) -> bool {
        self.length <= 48 && !self.text(false).contains("nullif(")
    }

    fn column_name(&self) -> Option<&str> {
        if let [Piece::Column { name, .. }] = &*self.pieces { Some(name) } else { None }
    }

    /// The text in a select list, where a long `CASE` has a line for each of its parts.
    fn column_text(&self, is_qualified: bool) -> String {
        let text = self.text(is_qualified);
        if text.len() <= LINE || !matches!(self.pieces.first(), Some(Piece::Text(start)) if start.starts_with("CASE "))
        {
            return text;
        }
        let broken = |piece: &Piece| match piece {
            Piece::Text(words) if !words.starts_with("CASE ") => {
                let on_new_line =
                    |words: String, word| words.replace(&format!(" {word} "), &format!("\n            {word} "));
                Piece::Text(["WHEN", "THEN", "ELSE"].into_iter().fold(words.clone(), on_new_line))
            }
            _ => piece.clone(),
        };
        Sql::new(self.pieces.iter().map(broken).collect(), self.binding).text(is_qualified)
    }

    pub fn text(&self, is_qualified: bool) -> String {
        let mut text = String::with_capacity(self.length);
        let mut pending: Vec<&Piece> = self.pieces.iter().rev().collect();
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(piece) => text += piece,
                Piece::Column { table, name } if is_qualified => text.extend([table, ".", name]),
                Piece::Column { name, .. } => text += name,
                Piece::Nested(sql) => pending.extend(sql.pieces.iter().rev()),
            }
        }
        text
    }
}

/// Judges a template by what stands outside its brackets.
fn binding_of(template: &str) -> Binding {
    let mut depth = 0;
    let mut outside = template.to_owned();
    outside.retain(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    });
    match outside {
        _ if outside.starts_with("CASE ") && outside.ends_with(" END") => Binding::Atom,
        _ if ["<", ">", "=", "NOT ", " IN ", " IS "].iter().any(|sign| outside.contains(sign)) => Binding::Comparison,
        _ if outside.contains([' ', '-']) => Binding::Sum,
        _ => Binding::Atom,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Full,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub table: String,
    pub alias: String,
    pub on: Vec<Sql>,
}

#[derive(Clone, Debug, Default)]
pub struct Select {
    pub is_distinct: bool,
    pub columns: Vec<(String, Sql)>,
    pub from: Vec<Join>,
    pub filters: Vec<Sql>,
    /// The number of leading columns that it groups by.
    pub groups: usize,
    pub having: Vec<Sql>,
    pub windows: Vec<(String, Sql)>,
}

/// The longest list of columns or conditions that stays on one line.
const LINE: usize = 88;

impl Select {
    pub fn text(&self) -> String {
        let text = |sql: &Sql| sql.text(self.from.len() > 1);
        let conditions = |parts: &[Sql]| {
            let binding = if parts.len() > 1 { Binding::And } else { Binding::Or };
            listed(parts.iter().map(|part| text(&part.at_least(binding))), " AND ", "\n  AND ")
        };
        let columns = self.columns.iter().map(|(name, sql)| match sql.column_name() {
            Some(column) if column == name => text(sql),
            _ => format!("{} AS {name}", sql.column_text(self.from.len() > 1)),
        });
        let distinct = if self.is_distinct { "DISTINCT " } else { "" };
        let mut out = format!("SELECT {distinct}{}", listed(columns, ", ", ",\n       "));
        for (position, Join { kind, table, alias, on }) in self.from.iter().enumerate() {
            let keyword = match kind {
                _ if position == 0 => "FROM",
                JoinKind::Inner if on.is_empty() => "CROSS JOIN",
                JoinKind::Inner => "JOIN",
                JoinKind::Left => "LEFT JOIN",
                JoinKind::Full => "FULL JOIN",
            };
            let _ = write!(out, "\n{keyword} {table}");
            if alias != table {
                let _ = write!(out, " AS {alias}");
            }
            if !on.is_empty() {
                let _ = write!(out, " ON {}", conditions(on));
            } else if position > 0 && *kind != JoinKind::Inner {
                out += " ON TRUE";
            }
        }
        if !self.filters.is_empty() {
            let _ = write!(out, "\nWHERE {}", conditions(&self.filters));
        }
        if self.groups > 0 {
            let group = |(position, (_, sql)): (usize, &(String, Sql))| match sql.column_name() {
                Some(_) => text(sql),
                None => (position + 1).to_string(),
            };
            let groups = self.columns[..self.groups].iter().enumerate().map(group);
            let _ = write!(out, "\nGROUP BY {}", listed(groups, ", ", ",\n         "));
        }
        if !self.having.is_empty() {
            let _ = write!(out, "\nHAVING {}", conditions(&self.having));
        }
        if !self.windows.is_empty() {
            let windows = self.windows.iter().map(|(name, window)| format!("{name} AS ({})", text(window)));
            let _ = write!(out, "\nWINDOW {}", listed(windows, ", ", ",\n       "));
        }
        out
    }
}

pub fn listed(items: impl Iterator<Item = String>, on_one_line: &str, on_several: &str) -> String {
    let items: Vec<String> = items.collect();
    let length: usize = items.iter().map(|item| item.len() + on_one_line.len()).sum();
    items.join(if length > LINE { on_several } else { on_one_line })
}

/// A query with its named subqueries, each of which is a union of selects. No literal or name holds a line break, so
/// lines can be indented.
pub fn with(subqueries: &[(String, String)], query: &str, materializes: bool) -> String {
    let mut out = String::new();
    let hint = if materializes { "MATERIALIZED " } else { "" };
    for (position, (name, subquery)) in subqueries.iter().enumerate() {
        let opening = if position == 0 { "WITH " } else { "" };
        let closing = if position + 1 < subqueries.len() { "," } else { "" };
        let _ = writeln!(out, "{opening}{name} AS {hint}(\n  {}\n){closing}", subquery.replace('\n', "\n  "));
    }
    out + query
}
