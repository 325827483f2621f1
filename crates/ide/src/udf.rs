//! User functions in the editor.

use exl_syntax::wrangle::ast::{ExprKind, File, Label};

/// The name in each call of a wrangle file.
pub(crate) fn calls(file: &File) -> impl Iterator<Item = &Label> {
    file.exprs.iter().filter_map(|expr| if let ExprKind::Call(call) = &expr.kind { Some(&call.function) } else { None })
}
