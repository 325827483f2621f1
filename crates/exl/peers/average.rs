//! The average of `v` for each `k` of a file, as a hand-written loop over the product's reader. The benchmarks time a
//! user-defined average against it.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use exl_data::DataFile;
use exl_data::atlas::Values;
use exl_model::atlas::{Column, Input, Table, TableSource, Type};
use rustc_hash::FxHashMap;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).context("name a file")?;
    let source = TableSource {
        input: Input::Path(path.clone()),
        options: Default::default(),
        time: None,
        used: [0, 1].into(),
        readers: 1,
    };
    let columns = ["k", "v"].map(|name| Column { name: name.into(), ty: Type::Int }).into();
    let table = Table { name: "t".into(), columns, is_stream: false, source: Some(source), ordered: vec![] };
    let declaration = table.declaration(Path::new(""), &path).context("the table has a source")?;

    let (mut groups, mut outcome) = (FxHashMap::<i64, (i64, i64)>::default(), Ok(()));
    exl_data::atlas::read(&table, &declaration, DataFile::find(Path::new(""), &path)?, |tuples| {
        outcome = tuples.map(|tuples| {
            let [(_, Values::Whole(keys, _)), (_, Values::Whole(values, _))] = &tuples.columns[..] else { return };
            for (key, value) in keys.iter().zip(values) {
                let (sum, count) = groups.entry(*key).or_default();
                (*sum, *count) = (*sum + value, *count + 1);
            }
        });
        true
    });
    outcome?;

    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "k,mean")?;
    for (key, (sum, count)) in groups {
        writeln!(out, "{key},{}", sum as f64 / count as f64)?;
    }
    Ok(out.flush()?)
}
