//! Completion in a `cube` or a `mapping`, from its tokens and what is known of its data.

use exl_analysis::facts::Facts;
use exl_analysis::meaning::Meaning;
use exl_model::diagnostic::{Namespace, Span};
use exl_model::names::{self, written};
use exl_model::operator::{Builtin, OPERATORS};
use exl_model::source::Inspection;
use exl_syntax::lexer::{self, Kind as TokenKind, Token};
use exl_syntax::options::OPTIONS;
use exl_syntax::scan;

use super::offer::Offer;
use super::words::{keyword, operator_item};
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
            offer.quoted_columns();
            offer.keywords(&["columns"]);
        }
        ("->", "=") => offer.quoted_columns(),
        ("" | "->", "(" | ",") if spot.nesting.innermost().opened_after == "=" => offer.quoted_columns(),
        ("", "(" | ",") | ("->", "->") => offer.fields(),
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

    /// The latest sample of the declaration's files, which outlasts the typing that breaks it.
    fn inspected<T>(&self, read: impl FnOnce(&Inspection) -> T) -> Option<T> {
        match self.document.analysis.facts(self.spot.site.chunk.id).as_deref() {
            Some(Facts::Inspection(_, inspection)) => Some(read(inspection)),
            _ => None,
        }
    }

    fn columns(&self) -> Vec<String> {
        let mut columns = self.inspected(|inspection| inspection.columns.clone()).unwrap_or_default();
        let mentions = scan::outline(&self.spot.site.text).mentions;
        if let Some(table) = mentions.iter().find(|mention| mention.namespace == Namespace::Table)
            && let Meaning::Table(record) = self.document.meaning(Namespace::Table, &table.name)
        {
            columns = record.fields().into_iter().flat_map(|fields| fields.names()).map(str::to_owned).collect();
        }
        columns
    }

    fn quoted_columns(&mut self) {
        self.strings(self.columns(), Kind::Field);
    }

    /// The columns as the names of dimensions or of the measure, less those that the structure has.
    fn fields(&mut self) {
        let is_gap = |character: char| character.is_whitespace() || character == '-';
        let used: Vec<&str> = self.spot.before.iter().map(|token| token.text.trim_matches('"')).collect();
        let item = |column: String| {
            let words: Vec<&str> = column.split(is_gap).filter(|word| !word.is_empty()).collect();
            let name = words.join("_").to_lowercase();
            let is_new = !used.contains(&name.as_str()) && !used.contains(&column.as_str()) && !name.contains('`');
            let item = Completion::new(&name, Kind::Field).with_insert(written(&name));
            is_new.then(|| item.with_detail(format!("the column {}", names::quoted(&column))))
        };
        let columns = self.narrowed(self.columns());
        self.add(columns.into_iter().filter_map(item));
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
            let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
            self.list.span = Span::new(span.start + folder.len(), span.end);
            self.list.folder = Some(folder.to_owned());
        }
    }

    fn row_filter(&mut self) {
        let spot = self.spot;
        let is_comparison = |text: &str| matches!(text, "=" | "<>" | "!=" | "<" | "<=" | ">" | ">=" | "in");
        if !is_comparison(spot.back(1)) && spot.nesting.innermost().opened_after != "in" {
            if spot.is_in_string() {
                return self.quoted_columns();
            }
            let item = |column: String| {
                let is_plain = written(&column) == column;
                let insert = if is_plain { column.clone() } else { names::quoted(&column) };
                Completion::new(column, Kind::Field).with_insert(insert)
            };
            let columns = self.narrowed(self.columns());
            self.add(columns.into_iter().map(item));
            return self.keywords(&["not"]);
        }
        let from_comparison = spot.before.iter().rev().skip_while(|token| !is_comparison(token.text));
        let column = from_comparison.skip(1).find(|token| token.text != "not").map(|token| match token.kind {
            TokenKind::String => lexer::text_of(token.text),
            _ => lexer::name_of(token.text).to_string(),
        });
        if let Some(column) = column.filter(|_| spot.back(1) != "in") {
            self.cells(&column);
            self.parameters(None);
        }
    }

    fn cells(&mut self, _column: &str) {}

    fn aggregates(&mut self) {
        let takes_one = |builtin: &Builtin| matches!(builtin, Builtin::Aggregate(function) if !function.is_paired());
        let aggregates = OPERATORS.iter().filter(|operator| takes_one(&operator.builtin));
        self.add(aggregates.map(|operator| Completion { detail: None, ..operator_item(operator) }));
    }

    fn source_options(&mut self) {
        let (given, has_value) = (&self.spot.nesting.innermost().arguments, self.is_before("="));
        self.add(OPTIONS.iter().filter(|option| !given.contains(&option.name)).map(|option| {
            let item = Completion::new(option.name, Kind::Field).with_documentation(option.documentation);
            let item = item.with_detail(format!("= {}", option.example));
            if has_value { item } else { item.with_insert(format!("{} = ", option.name)) }
        }));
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
