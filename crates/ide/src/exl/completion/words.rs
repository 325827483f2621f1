//! The items that are the language's own: statements, keywords, types and operators.

use exl_model::diagnostic::{Code, Span};
use exl_model::operator::{Class, OPERATORS, Operator};
use exl_model::schema::DimType;
use exl_syntax::lexer;
use exl_syntax::scan::Head;

use super::offer::Offer;
use crate::exl::describe::operator_documentation;
use crate::exl::head;
use crate::exl::keywords::{explanation, type_explanation};
use crate::types::{Completion, Kind};
use crate::udf::Callee;

/// The path comes first, so that the rest can be completed from the data.
const STATEMENTS: [(&str, &str); 8] = [
    ("cube", "cube ${1:NAME} from \"$2\""),
    ("mapping", "mapping ${1:name}(${3:code}: text) -> text from \"$2\""),
    ("param", "param ${1:NAME}: ${2:number} = $3"),
    ("def", "def ${1:name}(${2:X}) := $0"),
    ("output", "output $0"),
    ("assert", "assert ${1:name}: $0"),
    ("warn", "warn ${1:name}: $0"),
    ("test", "test ${1:name}: ${2:A} = ${3:B}"),
];

pub(super) fn keyword(word: &str) -> Completion {
    let explained = word.rsplit(' ').next().and_then(explanation);
    Completion::keyword(word).with_documentation(explained.unwrap_or_default())
}

impl Offer<'_> {
    pub fn keywords(&mut self, words: &[&str]) {
        self.add(words.iter().map(|word| keyword(word)));
    }

    /// What starts a statement, or goes on with the declaration before it.
    pub fn statements(&mut self) {
        let site = self.spot.site;
        if let Some(earlier) = site.after.as_ref().filter(|earlier| matches!(head(earlier), Head::Cube | Head::Mapping))
        {
            self.clauses(&lexer::code_tokens(&earlier.text).collect::<Vec<_>>());
        }
        let next = lexer::code_tokens(&site.text[self.spot.span().end..]).next();
        if next.is_some_and(|next| next.breaks_before == 0) {
            if !self.is_before(":=") {
                self.keywords(&STATEMENTS.map(|(word, _)| word));
            }
        } else {
            self.add(STATEMENTS.map(|(word, snippet)| keyword(word).with_snippet(snippet)));
        }
    }

    /// The codes that a `// exl: allow(…)` comment can silence.
    pub fn lints(&mut self) {
        let Some((directive, codes)) = self.spot.typed().split_once("allow(") else { return };
        if directive.trim_end().ends_with("exl:") && !codes.contains(')') {
            let offset = self.spot.site.offset;
            self.list.span = Span::new(offset - codes.rsplit([',', ' ']).next().unwrap_or(codes).len(), offset);
            self.add(Code::LINTS.map(|code| Completion::keyword(code.name())));
        }
    }

    pub fn types(&mut self, with_number: bool) {
        let types = with_number.then_some(None).into_iter().chain(DimType::all().map(Some));
        let item = |ty: Option<DimType>| {
            Completion::new(ty.map_or("number", DimType::name), Kind::Type).with_documentation(type_explanation(ty))
        };
        self.add(types.map(item));
    }

    pub fn user_functions(&mut self) {
        let item = |callee: Callee| {
            let more = if callee.function.takes_groups() { "${2:, group by $3}" } else { "" };
            self.called(callee.completion(), ["X"].into_iter(), more)
        };
        let callees = Callee::all(self.document.analysis, self.document.project, exl_analysis::Language::Exl);
        let items: Vec<Completion> = callees.into_iter().map(item).collect();
        self.add(items);
    }

    /// Adds the operators that pass the test, with snippets for their arguments.
    pub fn operators(&mut self, test: impl Fn(&Operator) -> bool) {
        let item = |operator: &Operator| {
            let required = operator.arity().0;
            let groups = format!("${{{}:, group by ${}}}", required + 1, required + 2);
            let more = if operator.class() == Class::Grouping { groups.as_str() } else { "" };
            self.called(operator_item(operator), operator.parameters[..required].iter().copied(), more)
        };
        let items: Vec<Completion> = OPERATORS.iter().filter(|operator| test(operator)).map(item).collect();
        self.add(items);
    }
}

pub(super) fn operator_item(operator: &Operator) -> Completion {
    let item = Completion::new(operator.name, Kind::Function);
    item.with_detail(operator.signature()).with_documentation(operator_documentation(operator))
}
