use exl_model::diagnostic::Code;

use crate::ast::StatementKind;

#[test]
fn brackets_have_a_limit_and_long_sums_do_not() {
    let nested = |depth| format!("A := {}1{}", "(".repeat(depth), ")".repeat(depth));
    assert!(matches!(crate::parse(&nested(256)).kind, StatementKind::Assignment { .. }));
    assert!(matches!(crate::parse(&nested(257)).kind, StatementKind::Broken(_)));
    assert_eq!(crate::parse(&format!("A := 1{}", " + B".repeat(20_000))).exprs.len(), 40_001);
    let endless = crate::parse(&format!("A := 1{}", "+B".repeat(1_000_001)));
    assert!(matches!(endless.kind, StatementKind::Broken(error) if error.code == Code::Limit));
}
