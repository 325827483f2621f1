//! Which types go together, and the conversions that this needs.

use exl_model::atlas::{Column, Expr, Op, Type, timestamp};
use exl_model::diagnostic::{Code, Diagnostic, Span};

use super::Checker;

pub fn converted(value: Expr, ty: Type) -> Expr {
    match (&value.op, value.ty, ty) {
        (_, own, _) if own == ty || own == Type::Null || ty == Type::Null => value,
        (Op::Int(whole), Type::Int, Type::Real) => Expr::leaf(Op::Real((*whole as f64).into()), ty),
        (Op::Text(text), _, Type::Timestamp) if let Some(micros) = timestamp::parse(text) => {
            Expr::leaf(Op::Int(micros), ty)
        }
        _ => Expr::new(Op::Convert, vec![value], ty),
    }
}

/// With its article.
pub fn a(ty: Type) -> String {
    format!("{} {}", if ty == Type::Int { "an" } else { "a" }, ty.name())
}

impl Checker<'_> {
    /// A value for a column or a parameter.
    pub(super) fn stored(&mut self, value: Expr, column: &Column, span: Span) -> Expr {
        match (value.ty, column.ty) {
            (Type::Null, _) | (Type::Int | Type::Real, Type::Int | Type::Real) | (Type::Text, Type::Timestamp) => {}
            (own, wanted) if own == wanted => {}
            (own, wanted) => {
                let message = format!("`{}` is {}, but this is {}", column.name, a(wanted), a(own));
                let error = Diagnostic::new(Code::TypeMismatch, span, message);
                self.report(match own == Type::Text || wanted == Type::Text {
                    true => error.with_help(format!("`CAST(… AS {})` converts it", wanted.name())),
                    false => error,
                });
                return Expr::null();
            }
        }
        converted(value, column.ty)
    }

    fn expect(&mut self, value: Expr, is_right: bool, wanted: &str, span: Span) -> Expr {
        if is_right || value.ty == Type::Null {
            return value;
        }
        self.error(Code::TypeMismatch, span, format!("expected {wanted}, but this is {}", a(value.ty)));
        Expr::null()
    }

    pub(super) fn number(&mut self, value: Expr, span: Span) -> Expr {
        let is_right = value.ty.is_number();
        self.expect(value, is_right, "a number", span)
    }

    pub(super) fn text_operand(&mut self, value: Expr, span: Span) -> Expr {
        let is_right = value.ty == Type::Text;
        self.expect(value, is_right, "a Text", span)
    }

    pub(super) fn truth(&mut self, value: Expr, span: Span) -> Expr {
        let is_right = value.ty == Type::Int;
        self.expect(value, is_right, "a condition", span)
    }

    /// Makes `common` a type that holds values of `ty` too.
    pub(super) fn widen(&mut self, common: &mut Type, ty: Type, span: Span) {
        match (*common, ty) {
            (Type::Null, _) | (Type::Int, Type::Real) => *common = ty,
            (_, Type::Null) | (Type::Real, Type::Int) => {}
            (earlier, _) if earlier == ty => {}
            (earlier, _) => {
                self.error(
                    Code::TypeMismatch,
                    span,
                    format!("this is {}, but an earlier value is {}", a(ty), a(earlier)),
                );
            }
        }
    }

    /// Values of which any may be the result, in their common type.
    pub(super) fn unified(&mut self, values: Vec<(Expr, Span)>) -> (Vec<Expr>, Type) {
        let mut common = Type::Null;
        values.iter().for_each(|(value, span)| self.widen(&mut common, value.ty, *span));
        (values.into_iter().map(|(value, _)| converted(value, common)).collect(), common)
    }

    /// Two values that are to be compared. A text beside a number or a timestamp is parsed.
    pub(super) fn comparable(&mut self, left: Expr, right: Expr, span: Span) -> [Expr; 2] {
        match (left.ty, right.ty) {
            (one, other) if one == other || one.is_number() && other.is_number() => [left, right],
            (Type::Null, _) | (_, Type::Null) => [left, right],
            (Type::Text, other) => [self.parsed(left, other, span), right],
            (other, Type::Text) => [left, self.parsed(right, other, span)],
            (one, other) => {
                self.error(Code::TypeMismatch, span, format!("{} cannot be compared with {}", a(one), a(other)));
                [Expr::null(), Expr::null()]
            }
        }
    }

    fn parsed(&mut self, text: Expr, like: Type, span: Span) -> Expr {
        if let Op::Text(literal) = &text.op {
            let fits = match like.is_number() {
                true => literal.trim().parse().is_ok_and(f64::is_finite),
                false => timestamp::parse(literal.trim()).is_some(),
            };
            if !fits {
                self.error(
                    Code::TypeMismatch,
                    span,
                    format!("'{literal}' is compared with {}, and is not one", a(like)),
                );
            }
        }
        if like.is_number() { Expr::new(Op::ParseNumber, vec![text], Type::Real) } else { converted(text, like) }
    }
}
