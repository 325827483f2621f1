use super::{Data, says};

const SALES: Data = Data {
    declarations: r#"
        cube X(shop: text, q: quarter) -> v from "x.csv"
        cube W(shop: text) -> v from values (("east", 1), ("west", 3))
        cube T(sent: quarter, due: year) -> v from values (
            ("2020-Q1", 2021, 1), ("2020-Q2", 2021, 2), ("2020-Q1", 2022, 4), ("2020-Q3", 2022, 8), ("2020-Q4", 2022, 16))
    "#,
    files: &[(
        "x.csv",
        "shop,q,v\nwest,2020-Q4,9\neast,2020-Q1,4\neast,2020-Q2,1\neast,2020-Q3,4\neast,2020-Q4,7\n\
         east,2021-Q1,2\nwest,2020-Q1,5\nwest,2020-Q3,1\n",
    )],
};

#[test]
fn each_aggregate_of_one_operand() {
    for (function, rows) in [
        ("sum", "east,18 west,15"),
        ("avg", "east,3.6 west,5"),
        ("min", "east,1 west,1"),
        ("max", "east,7 west,9"),
        ("count", "east,5 west,3"),
        ("median", "east,4 west,5"),
        ("variance", "east,5.3 west,16"),
        ("first", "east,4 west,5"),
        ("last", "east,2 west,9"),
    ] {
        SALES.gives(&format!("round({function}(X, group by shop), 9)"), rows);
    }
    SALES.gives("quantile(X, 0.25, group except q)", "east,2 west,3");
}

#[test]
fn keys_lost_earlier_are_in_no_group() {
    SALES.gives("count(filter(X, X > 1), group by shop)", "east,4 west,2");
    SALES.gives("last(filter(X, X < 9), group by shop)", "east,2 west,1");
    SALES.gives("max(filter(X, X <> 2), group by year(q))", "2020,9");
}

#[test]
fn only_an_ungrouped_count_of_nothing_is_zero() {
    SALES.gives("count(filter(X, X < 0))", "0");
    SALES.gives("count(filter(X, X < 0), group by year(q))", "");
    SALES.gives("median(filter(X, X < 0))", "");
}

#[test]
fn one_value_has_no_spread() {
    let notes = SALES.gives("stddev(slice(filter(X, X <> 4), shop = \"east\"), group by year(q)) ^ 0", "2020,1");
    says(&notes, "1 key lost to an undefined result: year = 2021");
}

#[test]
fn paired_aggregates_use_the_keys_that_both_have() {
    SALES.gives("wavg(X, W, group by q)", "2020-Q1,4.75 2020-Q2,1 2020-Q3,1.75 2020-Q4,8.5 2021-Q1,2");
    SALES.gives("round(slope(X * 3 + 1, filter(X, X > 1), group by shop), 9)", "east,3 west,3");
    SALES.gives("round(intercept(X * 3 + 1, X), 9)", "1");
    SALES.gives("round(corr(X, -X), 9)", "-1");
    SALES.gives("slope(X, W / 10, group by shop)", "");
}

#[test]
fn groups_cut_short_are_reported_and_inner_gaps_are_not() {
    let notes = SALES.gives("sum(X, group by year(q), shop)", "2020,east,16 2020,west,15 2021,east,2");
    says(&notes, "1 group cut short by the start or end of a series: year = 2021, shop = \"east\"");
}

#[test]
fn complete_asks_every_series_for_its_periods() {
    says(&SALES.gives("sum(X, group by complete year(q), shop)", "2020,east,16"), "2 groups left out as incomplete");
    SALES.gives("sum(X, group by complete year(q))", "");
    SALES.gives("sum(X, group by complete(3) year(q))", "2020,31");
    SALES.gives("sum(T, group by complete semester(sent), due)", "2020-S1,2021,3 2020-S2,2022,24");
}

#[test]
fn ties_share_a_rank() {
    SALES.gives(
        "slice(rank(X - 4, group by shop), shop = \"east\")",
        "2020-Q1,2 2020-Q2,5 2020-Q3,2 2020-Q4,1 2021-Q1,4",
    );
    SALES.gives("rank(filter(X, X > 5))", "east,2020-Q4,2 west,2020-Q4,1");
}

#[test]
fn combine_merges_repeated_keys_in_the_order_of_the_rows() {
    let files = [("r.csv", "k,v\nb,5\na,1\nb,2\nb,3\n")];
    for (function, rows) in [("sum", "a,1 b,10"), ("first", "a,1 b,5"), ("last", "a,1 b,3"), ("median", "a,1 b,3")] {
        let declarations = &format!("cube X(k: text) -> v from \"r.csv\" combine {function}");
        Data { declarations, files: &files }.gives("X * 1", rows);
    }
    let plain = Data { declarations: "cube X(k: text) -> v from \"r.csv\"", files: &files };
    plain.refuses("X * 1", "r.csv");
    plain.refuses("sum(X)", "combine");
}
