//! The same job in each language. The peers have the tables `x` and `y`, and `t`, which counts months.

pub struct Job {
    pub name: &'static str,
    pub exl: &'static str,
    /// For DuckDB and DataFusion.
    pub sql: &'static str,
    pub polars: &'static str,
}

pub const JOBS: &[Job] = &[
    Job {
        name: "arithmetic",
        exl: "sqrt(X) * 100 / (X + Y)",
        sql: "select geo, month, sqrt(x.v) * 100 / (x.v + y.v) as value from x join y using (geo, month)",
        polars: "x.join(y, on=keys).select(*keys, value=c.v.sqrt() * 100 / (c.v + c.v_right))",
    },
    Job {
        name: "union",
        exl: "outer(X - Y, 0)",
        sql: "select coalesce(x.geo, y.geo) as geo, coalesce(x.month, y.month) as month, \
              coalesce(x.v, 0) - coalesce(y.v, 0) as value from x full join y on x.geo = y.geo and x.month = y.month",
        polars: "x.join(y, on=keys, how='full', coalesce=True)\
                 .select(*keys, value=c.v.fill_null(0) - c.v_right.fill_null(0))",
    },
    Job {
        name: "filter",
        exl: "filter(X, X > 900 and year(month) >= 2010)",
        sql: "select geo, month, v as value from x where v > 900 and month >= '2010'",
        polars: "x.filter(c.v > 900, c.month >= '2010').rename({'v': 'value'})",
    },
    Job {
        name: "if",
        exl: "if X > Y then X - Y else 0",
        sql: "select geo, month, case when x.v > y.v then x.v - y.v else 0 end as value \
              from x join y using (geo, month)",
        polars: "x.join(y, on=keys).select(*keys, value=pl.when(c.v > c.v_right).then(c.v - c.v_right).otherwise(0))",
    },
    Job {
        name: "shift",
        exl: "X / shift(X, 12)",
        sql: "select x.geo, x.month, x.v / p.v as value \
                 from x join x as p on x.geo = p.geo and t(x.month) = t(p.month) + 12",
        polars: "x.with_columns(t=t).join(x.select('geo', t=t + 12, p='v'), on=['geo', 't'])\
                 .select(*keys, value=c.v / c.p)",
    },
    Job {
        name: "share",
        exl: "X / spread(sum(X, group by geo, year(month)), X)",
        sql: "select geo, month, v / sum(v) over (partition by geo, left(month, 4)) as value from x",
        polars: "x.select(*keys, value=c.v / c.v.sum().over('geo', c.month.str.head(4)))",
    },
    Job {
        name: "sum-few-groups",
        exl: "sum(X, group by month)",
        sql: "select month, sum(v) as value from x group by all",
        polars: "x.group_by('month').agg(value=c.v.sum())",
    },
    Job {
        name: "complete-many-groups",
        exl: "avg(X, group by geo, complete year(month))",
        sql: "select geo, left(month, 4) as year, avg(v) as value from x group by all having count(*) = 12",
        polars: "x.group_by('geo', year=c.month.str.head(4)).agg(value=c.v.mean(), n=pl.len())\
                 .filter(c.n == 12).drop('n')",
    },
    Job {
        name: "mapping",
        exl: "sum(X, group by region(geo), month)",
        sql: "select region, month, sum(v) as value from x join 'regions.csv' as r using (geo) group by all",
        polars: "x.join(pl.scan_csv('regions.csv'), on='geo').group_by('region', 'month').agg(value=c.v.sum())",
    },
    Job {
        name: "median-few-groups",
        exl: "median(X, group by year(month))",
        sql: "select left(month, 4) as year, median(v) as value from x group by all",
        polars: "x.group_by(year=c.month.str.head(4)).agg(value=c.v.median())",
    },
    Job {
        name: "stddev-many-groups",
        exl: "stddev(X, group by geo, year(month))",
        sql: "select geo, left(month, 4) as year, stddev(v) as value from x group by all",
        polars: "x.group_by('geo', year=c.month.str.head(4)).agg(value=c.v.std())",
    },
    Job {
        name: "correlation",
        exl: "corr(X, Y, group by geo)",
        sql: "select geo, corr(x.v, y.v) as value from x join y using (geo, month) group by all",
        polars: "x.join(y, on=keys).group_by('geo').agg(value=pl.corr('v', 'v_right'))",
    },
    Job {
        name: "rank",
        exl: "rank(X, group by month)",
        sql: "select geo, month, rank() over (partition by month order by v desc) as value from x",
        polars: "x.select(*keys, value=c.v.rank('min', descending=True).over('month'))",
    },
    Job {
        name: "cumsum",
        exl: "cumsum(X)",
        sql: "select geo, month, value from (\
              select geo, month, sum(v) over w as value, first_value(t(month)) over w + count(*) over w as next \
              from x window w as (partition by geo order by month rows unbounded preceding)) where t(month) + 1 = next",
        polars: "x.sort(keys).with_columns(t=t)\
                 .select(*keys, value=pl.when(c.t - c.t.first() == pl.int_range(pl.len())).then(c.v.cum_sum()).over('geo'))",
    },
    Job {
        name: "moving-average",
        exl: "moving_avg(X, 12)",
        sql: "select geo, month, value from (select geo, month, avg(v) over w as value, count(*) over w as n from x \
              window w as (partition by geo order by t(month) range 11 preceding)) where n = 12",
        polars: "x.sort(keys)\
                 .select(*keys, value=pl.when(t.diff(11) == 11, c.geo == c.geo.shift(11)).then(c.v.rolling_mean(12)))",
    },
    Job {
        name: "fill",
        exl: "fill(X)",
        sql: "select geo, concat(((n - n % 12) / 12)::int, '-', lpad((n % 12 + 1)::text, 2, '0')) as month, v as value \
              from (select geo, v, unnest(range(t(month), coalesce(next, t(month) + 1))) as n from (\
              select *, lead(t(month)) over (partition by geo order by month) as next from x))",
        polars: "x.sort(keys).with_columns(t=t)\
                 .with_columns(t=pl.int_ranges(c.t, c.t.shift(-1).over('geo').fill_null(c.t + 1))).explode('t')\
                 .select('geo', month=pl.format('{}-{}', c.t // 12, (c.t % 12 + 1).cast(pl.String).str.zfill(2)), value='v')",
    },
    Job {
        name: "rebase",
        exl: "rebase(X, \"2010\")",
        sql: "select geo, month, v * 100 / base as value \
                 from x join (select geo, avg(v) as base from x where month like '2010%' group by all) as b using (geo)",
        polars: "x.select(*keys, value=c.v * 100 / c.v.filter(c.month.str.starts_with('2010')).mean().over('geo'))",
    },
];

pub const WIDE_JOBS: &[Job] = &[
    Job {
        name: "twelve-dimensions-arithmetic",
        exl: "X / Y",
        sql: "select * exclude (v, w), v / w as value from x natural join (select * exclude (v), v as w from y) as z",
        polars: "x.join(y, on=keys).select(*keys, value=c.v / c.v_right)",
    },
    Job {
        name: "twelve-dimensions-few-groups",
        exl: "sum(X, group by k3, month)",
        sql: "select k3, month, sum(v) as value from x group by all",
        polars: "x.group_by('k3', 'month').agg(value=c.v.sum())",
    },
    Job {
        name: "twelve-dimensions-many-groups",
        exl: "sum(X, group except month)",
        sql: "select * exclude (month, v), sum(v) as value from x group by all",
        polars: "x.group_by(keys[:-1]).agg(value=c.v.sum())",
    },
];
