use super::{Data, says};

/// `a` lacks 2021-Q1 and 2021-Q2, and `b` has one value.
const GAPPY: Data = Data {
    declarations: "cube X(q: quarter, k: text) -> v from \"x.csv\"\nA := slice(X, k = \"a\")\noutput R",
    files: &[(
        "x.csv",
        "q,k,v\n2020-Q3,a,2\n2020-Q4,a,3\n2021-Q3,a,9\n2021-Q4,a,5\n2022-Q1,a,4\n2022-Q2,a,6\n2022-Q3,b,7\n",
    )],
};

#[test]
fn running_totals_end_at_the_first_gap() {
    says(&GAPPY.gives("cumsum(X)", "2020-Q3,a,2 2020-Q4,a,5 2022-Q3,b,7"), "4 keys lost for want of a partner");
    GAPPY.gives("cumprod(A)", "2020-Q3,2 2020-Q4,6");
}

#[test]
fn year_to_date_needs_the_first_period_and_diff_undoes_it() {
    GAPPY.gives("cumsum(X, within year)", "2022-Q1,a,4 2022-Q2,a,10");
    GAPPY.gives("diff(cumsum(A, within year), within year)", "2022-Q1,4 2022-Q2,6");
    GAPPY.gives("diff(X)", "2020-Q4,a,1 2021-Q4,a,-4 2022-Q1,a,-1 2022-Q2,a,2");
}

#[test]
fn windows_need_all_their_periods() {
    GAPPY.gives("moving_sum(A, 2)", "2020-Q4,5 2021-Q4,14 2022-Q1,9 2022-Q2,10");
    GAPPY.gives("moving_avg(X, 3)", "2022-Q1,a,6 2022-Q2,a,5");
    GAPPY.gives("moving_sum(X, 1000000)", "");
}

#[test]
fn gaps_are_closed_inside_a_series_only() {
    GAPPY.gives(
        "filter(fill(X), year(q) = 2021 or k = \"b\")",
        "2021-Q1,a,3 2021-Q2,a,3 2021-Q3,a,9 2021-Q4,a,5 2022-Q3,b,7",
    );
    GAPPY.gives("filter(interpolate(A, max_gap = 2), year(q) = 2021)", "2021-Q1,5 2021-Q2,7 2021-Q3,9 2021-Q4,5");
    GAPPY.gives("count(fill(X, max_gap = 1))", "7");
}

#[test]
fn densify_spans_the_periods_that_have_values() {
    GAPPY.gives("count(densify(X, 0), group by k)", "a,9 b,9");
    GAPPY.gives("densify(filter(X, q > \"2022-Q1\"), -1)", "2022-Q2,a,6 2022-Q2,b,-1 2022-Q3,a,-1 2022-Q3,b,7");
    GAPPY.gives("densify(filter(X, X < 0), 0)", "");
}

#[test]
fn the_latest_run_follows_the_last_gap() {
    GAPPY.gives("latest_run(filter(X, X <> 5))", "2022-Q1,a,4 2022-Q2,a,6 2022-Q3,b,7");
}

#[test]
fn rebase_drops_a_series_without_the_base() {
    GAPPY.gives("filter(rebase(X, \"2020\"), year(q) = 2022)", "2022-Q1,a,160 2022-Q2,a,240");
    GAPPY.gives("rebase(X, \"2022-Q3\")", "2022-Q3,b,100");
}

#[test]
fn a_trend_counts_calendar_time() {
    GAPPY.gives("round(trend(filter(X, X in (3, 9, 7))), 9)", "2020-Q4,a,3 2021-Q3,a,9");
    GAPPY.gives("round(trend(filter(A, A in (2, 3, 9))) * 26, 9)", "2020-Q3,43 2020-Q4,90 2021-Q3,231");
}

#[test]
fn stl_names_the_series_that_it_cannot_decompose() {
    GAPPY.refuses("stl_T(X)", "the series k = \"a\": it has a gap at 2021-Q1");
    GAPPY.refuses("stl_S(fill(X))", "too short, with 8 values");
    GAPPY.refuses("stl_SA(fill(A) - 2, period = 2, log = true)", "it has 0 at 2020-Q3");
}

#[test]
fn stl_separates_a_pure_season_from_its_level() {
    let rows: String =
        (0..16).map(|at| format!("{}-Q{},{}\n", 2000 + at / 4, at % 4 + 1, [9, 12, 11, 8][at % 4])).collect();
    let data =
        Data { declarations: "cube X(q: quarter) -> v from \"x.csv\"", files: &[("x.csv", &format!("q,v\n{rows}"))] };
    data.gives("round(max(abs(stl_T(X) - 10) + abs(stl_R(X)) + abs(stl_SA(X) - 10)), 9)", "0");
    data.gives("round(filter(stl_S(X), year(q) = 2001), 9)", "2001-Q1,-1 2001-Q2,2 2001-Q3,1 2001-Q4,-2");
}
