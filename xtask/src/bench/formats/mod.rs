//! Each input and output format.

mod inputs;
mod outputs;

use std::io::Write;

use anyhow::Result;
use fastrand::Rng;

use super::Bench;

pub fn run(bench: &mut Bench) {
    inputs::run(bench);
    outputs::run(bench);
}

/// One day's sales in one shop.
struct Sale {
    shop: usize,
    year: usize,
    month: usize,
    day: usize,
    cents: u32,
}

impl Sale {
    fn date(&self) -> String {
        format!("{}-{:02}-{:02}", self.year, self.month, self.day)
    }

    fn amount(&self, mark: char) -> String {
        format!("{}{mark}{:02}", self.cents / 100, self.cents % 100)
    }
}

/// Writes a header and a line for each sale: shop after shop, each with ten years of 28-day months.
fn write_sales(
    out: &mut dyn Write,
    random: &mut Rng,
    rows: usize,
    header: &str,
    line: impl Fn(&Sale) -> String,
) -> Result<()> {
    out.write_all(header.as_bytes())?;
    for row in 0..rows {
        let (day, month, year, shop) = (row % 28 + 1, row / 28 % 12 + 1, row / 336 % 10 + 2010, row / 3360);
        writeln!(out, "{}", line(&Sale { shop, year, month, day, cents: random.u32(..1_000_000) }))?;
    }
    Ok(())
}

const PLAIN_HEADER: &str = "shop,day,amount\n";

fn plain_line(sale: &Sale) -> String {
    format!("S{:04},{},{}", sale.shop, sale.date(), sale.amount('.'))
}
