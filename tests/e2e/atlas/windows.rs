//! Windows on random streams, against each window computed from scratch.

use fastrand::Rng;

use super::{assert_close, tables};

const AGGREGATES: &str = "
AGGREGATE revised(x Int): Int {
    TABLE s(total Int) AS VALUES (0);
    INITIALIZE: ITERATE: {
        UPDATE s SET total = total + coalesce(x, 0);
        INSERT INTO RETURN SELECT total FROM s;
    }
    REVISE: {
        UPDATE s SET total = total + coalesce(x, 0) - sum(SELECT x FROM EXPIRED);
        INSERT INTO RETURN SELECT total FROM s;
    }
}
AGGREGATE recomputed(x Int): Text {
    TABLE s(list Text) AS VALUES ('');
    INITIALIZE: ITERATE: { UPDATE s SET list = list || coalesce(x, 0) || '/'; }
    TERMINATE: { INSERT INTO RETURN SELECT 'of ' || list FROM s; }
}";

const ITEMS: &str = "count(*), count(v), count(DISTINCT v), sum(v), sum(DISTINCT v), avg(v), min(v), max(v), \
                     variance(v), median(v), revised(v), recomputed(v)";

#[derive(Clone, Copy)]
struct Tuple {
    partition: u8,
    group: u8,
    value: Option<i64>,
    second: i64,
}

fn from_scratch(window: &[Tuple]) -> String {
    let mut values: Vec<f64> = window.iter().filter_map(|tuple| Some(tuple.value? as f64)).collect();
    values.sort_by(f64::total_cmp);
    let mut distinct = values.clone();
    distinct.dedup();
    let (count, sum) = (values.len(), values.iter().sum::<f64>());
    let mean = sum / count as f64;
    let with =
        |least: usize, figure: &dyn Fn() -> f64| if count >= least { figure().to_string() } else { String::new() };
    let list: String = window.iter().map(|tuple| format!("{}/", tuple.value.unwrap_or(0))).collect();
    let cells = [
        window.len().to_string(),
        count.to_string(),
        distinct.len().to_string(),
        with(1, &|| sum),
        with(1, &|| distinct.iter().sum()),
        with(1, &|| mean),
        with(1, &|| values[0]),
        with(1, &|| values[count - 1]),
        with(2, &|| values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1) as f64),
        with(1, &|| (values[count / 2] + values[(count - 1) / 2]) / 2.0),
        sum.to_string(),
        format!("of {list}"),
    ];
    cells.join(",")
}

/// A random query, and the rows that it must give.
fn case(random: &mut Rng, stream: &[Tuple]) -> (String, Vec<String>) {
    let [is_partitioned, counts_rows, is_filtered, is_grouped, has_where] = [(); 5].map(|()| random.bool());
    let size = random.i64(1..12);
    let clause = |is_there: bool, text: &'static str| if is_there { text } else { "" };
    let query = format!(
        "SELECT {ITEMS} FROM s [{} {} PRECEDING {}] {} {}",
        clause(is_partitioned, "PARTITION BY p"),
        if counts_rows { format!("ROWS {size}") } else { format!("RANGE {size} SECONDS") },
        clause(is_filtered, "WHERE v <> 3"),
        clause(has_where, "WHERE g < 2"),
        clause(is_grouped, "GROUP BY g"),
    );
    let passed = stream.iter().filter(|tuple| !is_filtered || tuple.value.is_some_and(|value| value != 3));
    let passed: Vec<Tuple> = passed.copied().collect();
    let is_wanted = |tuple: &Tuple| !has_where || tuple.group < 2;
    let rows = passed.iter().enumerate().filter(|(_, last)| is_wanted(last)).map(|(end, last)| {
        let mut window = passed[..=end].to_vec();
        window.retain(|tuple| !is_partitioned || tuple.partition == last.partition);
        match counts_rows {
            true => drop(window.drain(..window.len().saturating_sub(size as usize))),
            false => window.retain(|tuple| tuple.second >= last.second - size),
        }
        window.retain(|tuple| is_wanted(tuple) && (!is_grouped || tuple.group == last.group));
        from_scratch(&window)
    });
    (query, rows.collect())
}

#[test]
fn windows_agree_with_recomputation() {
    let mut random = Rng::with_seed(7);
    let mut second = 0;
    let mut tuple = |_| {
        second += random.choice([0, 0, 1, 1, 2, 15]).unwrap();
        let value = (random.u8(..6) > 0).then(|| random.i64(-5..9));
        Tuple { partition: random.u8(..3), group: random.u8(..3), value, second }
    };
    let stream: Vec<Tuple> = (0..150).map(&mut tuple).collect();
    let line = |Tuple { partition, group, value, second }: &Tuple| {
        let value = value.map(|value| value.to_string()).unwrap_or_default();
        format!("{partition},{group},{value},2020-01-01 00:{:02}:{:02}\n", second / 60, second % 60)
    };
    let data = format!("p,g,v,Tstamp\n{}", stream.iter().map(line).collect::<String>());
    let (queries, expected): (Vec<_>, Vec<_>) = (0..80).map(|_| case(&mut random, &stream)).unzip();
    let program = format!("{AGGREGATES} STREAM s(p Int, g Int, v Int) SOURCE 's.csv'; {}", queries.join(";\n"));
    let found = tables(&program, &[("s.csv", &data)]);
    assert_eq!(found.len(), queries.len());
    for ((found, expected), query) in found.iter().zip(&expected).zip(&queries) {
        assert_close(found, expected, query);
    }
}

#[test]
fn a_huge_value_leaves_no_error_behind() {
    let program = "TABLE t(v Real) AS VALUES (1e300), (0.1), (0.25), (0.5); SELECT sum(v) FROM t [ROWS 2 PRECEDING] LIMIT 9 OFFSET 2";
    assert_eq!(super::results(program, &[]), ["0.35 0.75"]);
}
