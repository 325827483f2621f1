//! Programs with one operator in each statement, and the SQL that a careful person would write for each.

pub const SOURCES: &str = r#"
cube pop(d: day, region: text) -> v from "pop.csv"
cube income(quarter: quarter, region: text) -> v from "quarters.csv"
cube costs(quarter: quarter, region: text) -> v from "quarters.csv"
"#;

pub struct Workload {
    pub name: &'static str,
    /// Both compute `result`.
    pub program: &'static str,
    pub by_hand: &'static str,
}

pub const WORKLOADS: [Workload; 5] = [
    Workload {
        name: "roll-up and product",
        program: "mean := avg(pop, group by quarter(d), region)
                  regional := income * mean
                  result := sum(regional, group by quarter)",
        by_hand: "CREATE TABLE result AS
                  SELECT i.quarter, sum(i.value * p.value) AS value
                  FROM (SELECT date_trunc('quarter', d::timestamp)::date AS quarter, region, avg(value) AS value
                        FROM pop GROUP BY 1, 2) AS p
                  JOIN income AS i ON i.quarter = p.quarter AND i.region = p.region
                  GROUP BY 1;",
    },
    Workload {
        name: "growth",
        program: "earlier := shift(income, 4)
                  change := income - earlier
                  scaled := change * 100
                  result := scaled / costs",
        by_hand: "CREATE TABLE result AS
                  SELECT i.quarter, i.region, (i.value - e.value) * 100 / c.value AS value
                  FROM income AS i
                  JOIN income AS e ON e.quarter = (i.quarter - INTERVAL '1 year')::date AND e.region = i.region
                  JOIN costs AS c ON c.quarter = i.quarter AND c.region = i.region
                  WHERE c.value <> 0;",
    },
    Workload {
        name: "shares",
        program: "total := sum(income, group by quarter)
                  share := income / total
                  result := share * 100",
        by_hand: "CREATE TABLE result AS
                  SELECT i.quarter, i.region, i.value / t.value * 100 AS value
                  FROM income AS i
                  JOIN (SELECT quarter, sum(value) AS value FROM income GROUP BY 1) AS t ON t.quarter = i.quarter
                  WHERE t.value <> 0;",
    },
    Workload {
        name: "union of keys",
        program: "net := outer(income - costs, 0)
                  result := sum(net, group by year(quarter), region)",
        by_hand: "CREATE TABLE result AS
                  SELECT date_part('year', quarter)::integer AS year, region,
                         sum(coalesce(i.value, 0) - coalesce(c.value, 0)) AS value
                  FROM income AS i FULL JOIN costs AS c USING (quarter, region)
                  GROUP BY 1, 2;",
    },
    Workload {
        name: "moving average",
        program: "result := moving_avg(income, 4)",
        by_hand: "CREATE TABLE result AS
                  SELECT quarter, region, value
                  FROM (SELECT quarter, region, avg(value) OVER w AS value, lag(quarter, 3) OVER w AS start
                        FROM income WINDOW w AS (PARTITION BY region ORDER BY quarter ROWS 3 PRECEDING)) AS m
                  WHERE start = (quarter - INTERVAL '9 months')::date;",
    },
];
