//! A long program in each language, over little data.

use std::fmt::Write;

use anyhow::Result;

use super::Case;

pub struct Program {
    /// Also the extension of its file, `main`.
    pub language: &'static str,
    /// Takes the number of statements.
    pub write: fn(&Case, usize) -> Result<()>,
    /// How the statement with this number starts, if it is a multiple of ten, and a name that it uses.
    pub landmark: fn(usize) -> (String, String),
}

pub const CUBES: Program =
    Program { language: "exl", write: cubes, landmark: |number| (format!("S{number} :="), format!("S{}", number - 1)) };

pub const RECORDS: Program = Program {
    language: "wrangle",
    write: records,
    landmark: |number| (format!("\"a{number}\" <<"), format!("a{}", number - 1)),
};

pub const QUERIES: Program = Program {
    language: "atlas",
    write: queries,
    landmark: |number| (format!("SELECT {number} AS"), format!("scaled{}", number - 1)),
};

/// A chain in which every third cube is used twice, over four years of two series.
fn cubes(case: &Case, statements: usize) -> Result<()> {
    let mut data = String::from("geo,month,v\n");
    for row in 0..96 {
        writeln!(data, "G{},{}-{:02},{}", row / 48, 2020 + row / 12 % 4, row % 12 + 1, 100 + row)?;
    }
    let mut program = String::from("cube S0(geo: text, month: month) -> v from \"data.csv\"\n");
    for number in 1..=statements {
        let last = format!("S{}", number - 1);
        match number % 3 {
            0 => writeln!(program, "S{number} := {last} * 100 / sum({last}, group by month)")?,
            1 => writeln!(program, "S{number} := if S0 > 120 then {last} else S0 + {number}")?,
            _ => writeln!(program, "S{number} := round(sqrt({last}) + S0, 2)")?,
        }
    }
    writeln!(program, "test whole: count(S{statements}) = count(S0)")?;
    case.write("data.csv", data)?;
    case.write("main.exl", program)
}

/// Attributes that each use the one before.
fn records(case: &Case, statements: usize) -> Result<()> {
    let mut program = String::from("from \"data.jsonl\"\n\"a0\" << t\"id\"\n");
    for number in 1..=statements {
        let last = format!("t\"a{}\"", number - 1);
        match number % 2 {
            0 => writeln!(program, "\"a{number}\" << {last} + {number}")?,
            _ => writeln!(program, "\"a{number}\" << (t\"parts\" iterate t\"n\" * {number}) -> sum")?,
        }
    }
    case.write("data.jsonl", "{\"id\": 1, \"parts\": [{\"n\": 2}, {\"n\": 3}]}\n".repeat(10))?;
    case.write("main.wrangle", program)
}

/// Aggregates, each with a query that calls it.
fn queries(case: &Case, statements: usize) -> Result<()> {
    let mut program = String::from("TABLE t(k Text, v Real) SOURCE 'pairs.csv';\n");
    for number in 1..=statements {
        match number % 2 {
            0 => writeln!(program, "SELECT {number} AS query, k, scaled{}(v) FROM t GROUP BY k;", number - 1)?,
            _ => writeln!(
                program,
                "AGGREGATE scaled{number}(x Real): Real {{
    TABLE s(total Real);
    INITIALIZE: {{ INSERT INTO s VALUES (x); }}
    ITERATE: {{ UPDATE s SET total = total + x; }}
    TERMINATE: {{ INSERT INTO RETURN SELECT total * {number} FROM s; }}
}}"
            )?,
        }
    }
    case.write("pairs.csv", format!("k,v\n{}", "a,1.5\nb,2\n".repeat(10)))?;
    case.write("main.atlas", program)
}
