//! The language server, through its protocol.

mod client;
mod disk;
mod features;
mod lake;
mod preview;
mod random;
mod session;

use crate::sandbox::Sandbox;

const SOURCES: &str = r#"/// Residents on each day.
cube POP(d: day, region: text) -> residents from "data/pop.csv"
cube INCOME(quarter: quarter, region: text) -> amount from "data/income.csv"
"#;

const MAIN: &str = "MEAN := avg(POP, group by quarter(d), region)
REGIONAL := INCOME * MEAN
TOTAL := sum(REGIONAL, group by quarter)
";

const ORDERS: &str = r#"from "data/orders.jsonl"
"city" << t"buyer.city"
"paid" << (t"lines" iterate t"price") -> sum
"#;

const FILES: [(&str, &str); 7] = [
    ("exl.toml", ""),
    ("sources.exl", SOURCES),
    ("main.exl", MAIN),
    ("orders.wrangle", ORDERS),
    ("data/pop.csv", "d,region,residents\n2015-01-01,Nord,10\n2015-01-02,Nord,20\n2015-01-01,Süd,5\n"),
    ("data/income.csv", "quarter,region,amount\n2015-Q1,Nord,3\n2015-Q1,Süd,2\n"),
    (
        "data/orders.jsonl",
        "{\"buyer\": {\"city\": \"Forlì\", \"age\": 31}, \"lines\": [{\"price\": 2}, {\"price\": 3.5}]}\n",
    ),
];

fn project() -> Sandbox {
    Sandbox::new(&FILES)
}
