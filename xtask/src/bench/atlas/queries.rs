//! Plain SQL, which the general engines can run too.

use anyhow::Result;

use super::{general_engines, ours};
use crate::bench::{Bench, Case};

struct Query {
    name: &'static str,
    atlas: &'static str,
    /// If standard SQL puts it otherwise.
    sql: Option<&'static str>,
    polars: &'static str,
}

const SALES: &str = "
TABLE sales(id Int, shop Text, items Int, amount Real) SOURCE 'receipts.csv';
TABLE shops(shop Text, region Text) SOURCE 'shops.csv';
TABLE tags(shop Text, tag Text) SOURCE 'tags.csv';
TABLE refunds(id Int, reason Text) SOURCE 'refunds.csv';
TABLE visits(customer Text, amount Real) SOURCE 'customers.csv';";

const QUERIES: &[Query] = &[
    Query {
        name: "filtered-groups",
        atlas: "SELECT shop, count(*) AS n, sum(amount / items) AS prices FROM sales WHERE items > 2 GROUP BY shop",
        sql: None,
        polars: "sales.filter(c.items > 2).group_by('shop').agg(n=pl.len(), prices=(c.amount / c.items).sum())",
    },
    Query {
        name: "join",
        atlas: "SELECT region, sum(amount) AS total FROM sales JOIN shops ON sales.shop = shops.shop GROUP BY region",
        sql: None,
        polars: "sales.join(shops, on='shop').group_by('region').agg(total=c.amount.sum())",
    },
    Query {
        name: "selection",
        atlas: "SELECT id, shop, amount * 2 AS twice FROM sales WHERE items = 1 AND amount > 100",
        sql: None,
        polars: "sales.filter(c.items == 1, c.amount > 100).select('id', 'shop', twice=c.amount * 2)",
    },
    Query {
        name: "projection",
        atlas: "SELECT id, shop, amount * items AS total FROM sales",
        sql: None,
        polars: "sales.select('id', 'shop', total=c.amount * c.items)",
    },
    Query {
        name: "moving-mean",
        atlas: "SELECT id, avg(amount) AS recent FROM sales [PARTITION BY shop ROWS 10 PRECEDING]",
        sql: Some("SELECT id, avg(amount) OVER (PARTITION BY shop ORDER BY id ROWS 9 PRECEDING) AS recent FROM sales"),
        polars: "sales.select('id', recent=c.amount.rolling_mean(10, min_samples=1).over('shop'))",
    },
    Query {
        name: "moving-sum",
        atlas: "SELECT shop, sum(items) AS recent FROM sales [PARTITION BY shop ROWS 10 PRECEDING]",
        sql: Some("SELECT shop, sum(items) OVER (PARTITION BY shop ORDER BY id ROWS 9 PRECEDING) AS recent FROM sales"),
        polars: "sales.select('shop', recent=c.items.rolling_sum(10, min_samples=1).over('shop'))",
    },
    Query {
        name: "two-keys",
        atlas: "SELECT shop, items, avg(amount) AS mean FROM sales GROUP BY shop, items",
        sql: None,
        polars: "sales.group_by('shop', 'items').agg(mean=c.amount.mean())",
    },
    Query {
        name: "many-groups",
        atlas: "SELECT id % 1000000 AS card, max(amount) AS most FROM sales GROUP BY card",
        sql: None,
        polars: "sales.group_by(card=c.id % 1000000).agg(most=c.amount.max())",
    },
    Query {
        name: "text",
        atlas: "SELECT upper(substr(shop, 1, 7)) AS kind, count(*) AS n FROM sales WHERE shop LIKE '%7%' GROUP BY kind",
        sql: None,
        polars: "sales.filter(c.shop.str.contains('7')).group_by(kind=c.shop.str.head(7).str.to_uppercase()).len()",
    },
    Query {
        name: "distinct",
        atlas: "SELECT DISTINCT shop, items FROM sales",
        sql: None,
        polars: "sales.select('shop', 'items').unique()",
    },
    Query {
        name: "count-distinct",
        atlas: "SELECT shop, count(DISTINCT items) AS sizes FROM sales GROUP BY shop",
        sql: None,
        polars: "sales.group_by('shop').agg(sizes=c.items.n_unique())",
    },
    Query {
        name: "top",
        atlas: "SELECT id, shop, amount FROM sales ORDER BY amount DESC, id LIMIT 100",
        sql: None,
        polars: "sales.select('id', 'shop', 'amount').sort('amount', 'id', descending=[True, False]).head(100)",
    },
    Query {
        name: "sort",
        atlas: "SELECT id, shop, amount FROM sales ORDER BY shop, amount DESC",
        sql: None,
        polars: "sales.select('id', 'shop', 'amount').sort('shop', 'amount', descending=[False, True])",
    },
    Query {
        name: "in-subquery",
        atlas: "SELECT count(*) AS n FROM sales WHERE shop IN (SELECT shop FROM shops WHERE region < 'region-2')",
        sql: None,
        polars: "sales.join(shops.filter(c.region < 'region-2'), on='shop', how='semi').select(pl.len())",
    },
    Query {
        name: "scalar-subquery",
        atlas: "SELECT count(*) AS n FROM sales WHERE amount > (SELECT avg(amount) FROM sales)",
        sql: None,
        polars: "sales.filter(c.amount > c.amount.mean()).select(pl.len())",
    },
    Query {
        name: "nested",
        atlas: "SELECT shop, sum(paid) AS total FROM (SELECT shop, amount * items AS paid FROM sales) AS s GROUP BY shop",
        sql: None,
        polars: "sales.select('shop', paid=c.amount * c.items).group_by('shop').agg(total=c.paid.sum())",
    },
    Query {
        name: "repeating-join",
        atlas: "SELECT tag, sum(amount) AS total FROM sales JOIN tags ON sales.shop = tags.shop GROUP BY tag",
        sql: None,
        polars: "sales.join(tags, on='shop').group_by('tag').agg(total=c.amount.sum())",
    },
    Query {
        name: "large-join",
        atlas: "SELECT reason, sum(amount) AS total FROM sales JOIN refunds ON sales.id = refunds.id GROUP BY reason",
        sql: None,
        polars: "sales.join(refunds, on='id').group_by('reason').agg(total=c.amount.sum())",
    },
    Query {
        name: "exists",
        atlas: "SELECT count(*) AS n FROM sales WHERE EXISTS (SELECT * FROM refunds WHERE refunds.id = sales.id)",
        sql: None,
        polars: "sales.join(refunds, on='id', how='semi').select(pl.len())",
    },
    Query {
        name: "correlated",
        atlas: "SELECT count(*) AS n FROM sales s WHERE amount > (SELECT avg(amount) FROM sales t WHERE t.shop = s.shop)",
        sql: None,
        polars: "sales.filter(c.amount > c.amount.mean().over('shop')).select(pl.len())",
    },
    Query {
        name: "many-texts",
        atlas: "SELECT customer, sum(amount) AS total FROM visits GROUP BY customer",
        sql: None,
        polars: "visits.group_by('customer').agg(total=c.amount.sum())",
    },
    Query {
        name: "like",
        atlas: "SELECT count(*) AS n FROM visits WHERE customer LIKE '%77%'",
        sql: None,
        polars: "visits.filter(c.customer.str.contains('77')).select(pl.len())",
    },
];

pub fn run(bench: &mut Bench) {
    for query in QUERIES {
        bench.case(&format!("atlas/{}", query.name), |case| plain_query(case, query));
    }
}

fn plain_query(case: &mut Case, query: &Query) -> Result<()> {
    const SHOPS: u32 = 2000;
    let rows = case.scaled(5_000_000);
    case.data("receipts.csv", |out, rng| {
        writeln!(out, "id,shop,items,amount")?;
        for id in 0..rows {
            let (shop, items, cents) = (rng.u32(..SHOPS), rng.u32(1..10), rng.u32(..50_000));
            writeln!(out, "{id},shop-{shop},{items},{}.{:02}", cents / 100, cents % 100)?;
        }
        Ok(())
    })?;
    let shops = String::from_iter((0..SHOPS).map(|shop| format!("shop-{shop},region-{}\n", shop % 40)));
    case.write("shops.csv", format!("shop,region\n{shops}"))?;
    let tags = String::from_iter((0..3 * SHOPS).map(|tag| format!("shop-{},tag-{}\n", tag / 3, tag % 50)));
    case.write("tags.csv", format!("shop,tag\n{tags}"))?;
    case.data("refunds.csv", |out, rng| {
        writeln!(out, "id,reason")?;
        let mut ids = Vec::from_iter((0..rows).filter(|_| rng.u32(..5) == 0));
        rng.shuffle(&mut ids);
        ids.iter().try_for_each(|id| Ok(writeln!(out, "{id},reason-{}", rng.u32(..12))?))
    })?;
    case.data("customers.csv", |out, rng| {
        writeln!(out, "customer,amount")?;
        (0..rows).try_for_each(|_| Ok(writeln!(out, "customer-{},{}.5", rng.usize(..=rows / 6), rng.u32(..500))?))
    })?;
    let ours = ours(case, &format!("{SALES} {}", query.atlas))?.stdout("exl.csv").result("exl.csv");
    let tables = [
        ("sales", "receipts.csv"),
        ("shops", "shops.csv"),
        ("tags", "tags.csv"),
        ("refunds", "refunds.csv"),
        ("visits", "customers.csv"),
    ];
    case.race(ours, general_engines(&tables, query.sql.unwrap_or(query.atlas), query.polars)).map(drop)
}
