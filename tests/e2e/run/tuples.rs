use super::{Data, says};

const FRUIT: Data = Data {
    declarations: r#"
        cube A(k: text) -> v from values (("fig", 8), ("kiwi", 3), ("lime", 6))
        cube B(k: text) -> v from values (("kiwi", 0), ("lime", 2), ("plum", 5))
        cube P(y: year, k: text) -> v from values ((2021, "fig", 4), (2020, "lime", 2), (2021, "lime", 3))
        cube Q(k: text, y: year) -> v from values (("lime", 2020, 10), ("fig", 2021, 20))
        cube M(m: month, k: text) -> v from values (("2020-12", "lime", 1), ("2021-01", "lime", 1), ("2020-12", "fig", 1))
        cube C(colour: text) -> v from values (("green", 100))
        cube N(n: int) -> v from values ((-5, 1), (9000000000000000000, 2))
        mapping colour(k: text) -> text from values (("kiwi", "green"), ("lime", "green"))
        mapping grade(k: text, y: year) -> int from values (("lime", 2020, 1), ("lime", 2021, 2))
    "#,
    files: &[],
};

#[test]
fn arithmetic_reports_each_lost_key_once() {
    let notes = FRUIT.gives("(A + B) / B + A", "lime,10");
    says(&notes, "R (main.exl:1): 2 keys lost for want of a partner, first k = \"fig\"");
    says(&notes, "1 key lost to an undefined result: k = \"kiwi\"");
    assert_eq!(FRUIT.gives("-A * 2 + floor(A / 2)", "fig,-12 kiwi,-5 lime,-9"), "");
}

#[test]
fn statements_that_share_an_operator_both_report_its_losses() {
    let notes = FRUIT.project("R := (A + B) * 2\nS := (A + B) * 3\nT := S + 1").succeeds(&["run"]).stderr;
    says(&notes, "R (main.exl:1): 2 keys");
    says(&notes, "S (main.exl:2): 2 keys");
    assert!(!notes.contains("T ("), "{notes}");
}

#[test]
fn an_absent_value_stays_absent() {
    FRUIT.gives("1 / (1 / B)", "lime,2 plum,5");
    FRUIT.gives("A * sum(filter(A, A > 99))", "");
}

#[test]
fn zero_is_written_without_a_sign() {
    FRUIT.gives("-B * 0", "kiwi,0 lime,0 plum,0");
}

#[test]
fn operands_match_by_name_in_any_order() {
    FRUIT.gives("P * Q", "2020,lime,20 2021,fig,80");
    FRUIT.gives("Q * P", "fig,2021,80 lime,2020,20");
    let notes = FRUIT.gives("A * P", "2020,lime,12 2021,fig,32 2021,lime,18");
    says(&notes, "1 key lost for want of a partner: k = \"kiwi\"");
}

#[test]
fn unions_keep_every_key() {
    FRUIT.gives("outer(A - B * 2, 0)", "fig,8 kiwi,3 lime,2 plum,-10");
    FRUIT.gives("outer(A / B, 1)", "fig,8 lime,3 plum,0.2");
    FRUIT.gives("coalesce(A / B, B, A)", "fig,8 kiwi,0 lime,3 plum,5");
    FRUIT.gives("outer(abs(A / B) + 1, 0)", "lime,4");
}

#[test]
fn many_small_cubes_stack_into_one() {
    let layers: Vec<String> = (1..=9).map(|layer| format!("extend(A * {layer}, n = {})", layer / 2)).collect();
    FRUIT.gives(&format!("sum(coalesce({}), group by n)", layers.join(", ")), "0,17 1,34 2,68 3,102 4,136");
}

#[test]
fn conditions_have_three_values() {
    says(&FRUIT.gives("filter(A, not A < B)", "kiwi,3 lime,6"), "partner: k = \"fig\"");
    FRUIT.gives("filter(A, A < B or k = \"fig\")", "fig,8");
    FRUIT.gives("filter(A, not (A < B and k <> \"fig\"))", "fig,8 kiwi,3 lime,6");
    FRUIT.gives("filter(A, not defined(B))", "fig,8");
    FRUIT.gives("filter(P, y >= 2021 and k > \"g\" and k in (\"lime\", \"yam\"))", "2021,lime,3");
    FRUIT.gives("filter(A, length(k) = 4 and left(k, 1) <> \"k\")", "lime,6");
}

#[test]
fn if_needs_only_the_chosen_branch() {
    FRUIT.gives("if B = 0 then -1 else A / B", "kiwi,-1 lime,3");
    FRUIT.gives("if defined(B) then B else A", "fig,8 kiwi,0 lime,2 plum,5");
    FRUIT.gives("if A > 7 then P else 0 - P", "2020,lime,-2 2021,fig,4 2021,lime,-3");
}

#[test]
fn dimensions_can_be_fixed_added_and_renamed() {
    FRUIT.gives("slice(P, k = \"lime\")", "2020,2 2021,3");
    FRUIT.gives("slice(P, k = \"lime\", y = 2021) + 1", "4");
    FRUIT.gives("slice(P, k = \"yam\")", "");
    FRUIT.gives(
        "coalesce(extend(Q, of = \"q\"), extend(slice(extend(P, z = 1), z = 1) * 0, of = \"p\"))",
        "fig,2021,p,0 fig,2021,q,20 lime,2020,p,0 lime,2020,q,10 lime,2021,p,0",
    );
    FRUIT.gives("rename(slice(rename(P, k as colour), y = 2021), colour as k) + A", "fig,12 lime,9");
}

#[test]
fn spread_reaches_through_roll_ups_and_mappings() {
    FRUIT.gives("spread(sum(M, group by year(m)), M)", "2020-12,fig,2 2020-12,lime,2 2021-01,lime,1");
    FRUIT.gives("spread(C, filter(A, defined(colour(k))))", "kiwi,100 lime,100");
}

#[test]
fn a_member_that_a_mapping_lacks_stops_the_run() {
    FRUIT.refuses("spread(C, A)", "the mapping colour does not cover k = \"fig\"");
    FRUIT.refuses("filter(B, colour(k) = \"green\")", "k = \"plum\"");
    FRUIT.refuses("sum(P, group by grade(k, y))", "does not cover k = \"fig\", y = 2021");
    FRUIT.gives("sum(A + B, group by colour(k))", "green,11");
    FRUIT.gives("sum(filter(P, defined(grade(k, y))), group by grade(k, y))", "1,2 2,3");
}

#[test]
fn shift_moves_keys_forward_within_the_limits() {
    FRUIT.gives("P - shift(P, 1)", "2021,lime,1");
    FRUIT.gives("shift(N, -1, n)", "-6,1 8999999999999999999,2");
    FRUIT.refuses("shift(P, 7979)", "outside the years 1 to 9999");
    FRUIT.gives("shift(filter(P, y = 2020), 7979)", "9999,lime,2");
}

#[test]
fn strict_fails_only_for_keys_of_the_leftmost_cube() {
    FRUIT.gives("strict(P / A)", "2020,lime,0.3333333333333333 2021,fig,0.5 2021,lime,0.5");
    FRUIT.refuses("strict(A / B)", "`strict` lost 2 keys, first k = \"fig\"\n  in R (main.exl:1)");
    FRUIT.refuses("strict(A * P)", "lost the key k = \"kiwi\"");
}
