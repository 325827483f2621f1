//! Completion in a `cube` or a `mapping`, from its tokens and what is known of its data.

use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::names::{self, written};
use exl_model::operator::{Builtin, OPERATORS};
use exl_model::period::Period;
use exl_model::report::abridged;
use exl_model::schema::DimType;
use exl_model::source::{ColumnSample, matching_columns};
use exl_syntax::lexer::{self, Kind as TokenKind, Token};

use super::offer::Offer;
use super::words::{keyword, operator_item};
use crate::completing::{path_completions, source_options};
use crate::exl::columns::{column, columns};

use crate::types::{Completion, Kind};

const CLAUSES: [&str; 3] = ["where", "combine", "with"];

pub(super) fn complete(offer: &mut Offer) {
    let spot = offer.spot;
    let is_part = |token: &&Token| matches!(token.text, "->" | "from") || CLAUSES.contains(&token.text);
    let part = spot.before.iter().rfind(is_part).map_or("", |token| token.text);
    let is_outermost = spot.nesting.depth() == 0;
    if spot.follows_operand() {
        match part {
            "" if is_outermost && spot.back(1) == ")" => offer.add([Completion::keyword("->")]),
            "where" => offer.keywords(&["and", "or", "in", "not in"]),
            _ => {}
        }
        if is_outermost && (spot.before.len() == 2 || !part.is_empty()) {
            offer.clauses(&spot.before);
        }
        return;
    }
    match (part, spot.back(1)) {
        ("", ":") => offer.types(false),
        ("->", "->") if spot.before[0].text == "mapping" => offer.types(false),
        ("", "=") => {
            offer.keywords(&["columns"]);
            offer.quoted_columns();
        }
        ("->", "=") => offer.quoted_columns(),
        ("" | "->", "(" | ",") if spot.nesting.innermost().opened_after == "=" => offer.quoted_columns(),
        ("", "(" | ",") => offer.fields(false),
        ("->", "->") => offer.fields(true),
        ("from", "from" | ",") if is_outermost => offer.sources(),
        ("where", _) => offer.row_filter(),
        ("combine", "combine") => offer.aggregates(),
        ("with", "(" | ",") if spot.nesting.depth() == 1 => offer.source_options(),
        ("with", "=") => offer.option_values(spot.back(2)),
        _ => {}
    }
}

impl Offer<'_> {
    /// The keywords that can go on with a declaration that has these tokens.
    pub fn clauses(&mut self, tokens: &[Token]) {
        let lacks = |word: &&str| tokens.iter().all(|token| token.text != *word);
        if lacks(&"from") {
            return self.add([keyword("from").with_snippet("from \"$1\"")]);
        }
        let fits = |word: &&str| *word != "combine" || tokens[0].text == "cube";
        let item = |word| if word == "with" { keyword(word).with_snippet("with ($1)") } else { keyword(word) };
        self.add(CLAUSES.into_iter().filter(lacks).filter(fits).map(item));
    }

    fn headings(&self) -> Vec<String> {
        columns(self.document, &self.spot.site.chunk).into_iter().map(|column| column.heading).collect()
    }

    fn quoted_columns(&mut self) {
        self.strings(self.headings(), Kind::Field);
    }

    /// The columns that the structure does not have yet, each written out as a dimension or as the measure.
    fn fields(&mut self, is_measure: bool) {
        let others = lexer::code_tokens(&self.spot.site.text).take_while(|token| token.text != "from");
        let others = others.skip(2).filter(|token| Some(*token) != self.spot.current);
        let used: Vec<&str> = others.map(|token| token.text.trim_matches(['"', '`'])).collect();
        let is_only_name = self.is_before(":") || self.is_before("=");
        let item = |ColumnSample { heading, dimension, could_be_measure, cells }: ColumnSample| {
            let is_key = !could_be_measure || dimension.ty == DimType::Int;
            let is_taken = used.contains(&heading.as_str()) || used.contains(&dimension.name.as_str());
            let is_named = dimension.name.starts_with(names::is_name_start) && !heading.contains(['\n', '\r']);
            let fits = if is_measure { could_be_measure } else { is_key && dimension.name != "value" };
            if is_taken || !is_named || !fits {
                return None;
            }
            let mut label =
                if is_measure || is_only_name { written(&dimension.name).into() } else { dimension.to_string() };
            if !is_only_name && matching_columns(&dimension.name, &[&heading]).is_empty() {
                label += &format!(" = {}", names::quoted(&heading));
            }
            Some(Completion { detail: examples(&cells), ..Completion::new(label, Kind::Field) })
        };
        let columns = columns(self.document, &self.spot.site.chunk);
        let across = columns.iter().filter_map(|column| Period::parse(&column.heading)).nth(1);
        self.add(columns.into_iter().filter_map(item));
        let label = match across.map(|period| period.frequency.name()) {
            _ if is_only_name || is_measure != used.contains(&"columns") => return,
            _ if is_measure => "value".to_owned(),
            Some(frequency) => format!("{frequency}: {frequency} = columns"),
            None => return,
        };
        self.add([Completion::new(label, Kind::Field)]);
    }

    fn sources(&mut self) {
        if !self.spot.is_in_string() {
            self.add([Completion::new("\"…\"", Kind::File).with_insert("\"\"").with_snippet("\"$1\"")]);
            self.definitions(Namespace::Table, |_, _| true);
            let inline = keyword("values").with_snippet("values (($1))");
            return self.add([inline, keyword("table").with_snippet("table \"$1\"")]);
        }
        let (typed, span) = (self.spot.typed(), self.list.span);
        if let Some((before, name)) = typed.rsplit_once('{').filter(|(_, name)| name.chars().all(names::is_name_part)) {
            self.list.span = Span::new(span.start + before.len() + 1, self.spot.site.offset);
            self.list.items = self.defined(Namespace::Cube, name, |_, it| matches!(it, Meaning::Parameter(_)));
        } else {
            self.list = path_completions(typed, span);
        }
    }

    fn row_filter(&mut self) {
        let spot = self.spot;
        let is_comparison = |text: &str| matches!(text, "=" | "<>" | "!=" | "<" | "<=" | ">" | ">=" | "in");
        if !is_comparison(spot.back(1)) && spot.nesting.innermost().opened_after != "in" {
            if spot.is_in_string() {
                return self.quoted_columns();
            }
            let item = |ColumnSample { heading, cells, .. }| {
                let insert = if written(&heading) == heading { heading.clone() } else { names::quoted(&heading) };
                Completion { detail: examples(&cells), ..Completion::new(heading, Kind::Field).with_insert(insert) }
            };
            self.add(columns(self.document, &spot.site.chunk).into_iter().map(item));
            return self.keywords(&["not"]);
        }
        let from_comparison = spot.before.iter().rev().skip_while(|token| !is_comparison(token.text));
        let name = from_comparison.skip(1).find(|token| token.text != "not").map(|token| match token.kind {
            TokenKind::String => lexer::text_of(token.text),
            _ => lexer::name_of(token.text).to_string(),
        });
        if let Some(name) = name.filter(|_| spot.back(1) != "in") {
            let cells = column(self.document, &spot.site.chunk, &name).into_iter().flat_map(|column| column.cells);
            self.strings(cells, Kind::Member);
            self.parameters(None);
        }
    }

    fn aggregates(&mut self) {
        let takes_one = |builtin: &Builtin| matches!(builtin, Builtin::Aggregate(function) if !function.is_paired());
        let aggregates = OPERATORS.iter().filter(|operator| takes_one(&operator.builtin));
        self.add(aggregates.map(|operator| Completion { detail: None, ..operator_item(operator) }));
    }

    fn source_options(&mut self) {
        let (given, has_value) = (&self.spot.nesting.innermost().arguments, self.is_before("="));
        self.add(source_options(|option| given.contains(&option), has_value));
    }

    fn option_values(&mut self, option: &str) {
        let texts: &[&str] = match option {
            "format" => &["csv", "tsv", "sdmx-csv", "eurostat", "xlsx", "xls", "ods", "parquet", "json"],
            "delimiter" => &[",", ";", "tab", "|"],
            "decimal" => &[",", "."],
            "date" => &["dd/MM/yyyy", "MM/dd/yyyy", "M/d/yy", "dd.MM.yyyy", "yyyyMMdd"],
            "encoding" => &["latin1", "windows-1252", "utf-16", "utf-8"],
            "other_periods" => &["skip"],
            "scale" => return self.quoted_columns(),
            "header" => return self.add([Completion::keyword("none")]),
            _ => &[],
        };
        self.strings(texts.iter().copied(), Kind::Member);
    }
}

/// The first few cells, to show beside a column's name.
fn examples(cells: &[String]) -> Option<String> {
    let shown = cells.iter().take(12).map(|cell| cell.replace(char::is_control, " ")).collect::<Vec<_>>().join(", ");
    (!shown.is_empty()).then(|| abridged(&shown, 32))
}
