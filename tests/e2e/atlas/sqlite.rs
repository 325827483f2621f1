//! Random statements over tables with nulls, against SQLite.

use fastrand::Rng;
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::{assert_close, tables};

/// Writes statements that mean the same in both languages. Each table has `a` and `b`, whole, `r`, real, and `s`, a text.
struct Writer {
    random: Rng,
    /// The aliases that an expression can use.
    visible: Vec<String>,
    aliases: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.choice(choices).unwrap()
    }

    fn column(&mut self, names: &[&'static str]) -> String {
        let table = self.random.choice(&self.visible).cloned();
        table.map_or("NULL".into(), |table| format!("{table}.{}", self.pick(names)))
    }

    fn whole(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 4 } else { 11 }) {
            0..3 => self.column(&["a", "b"]),
            3 => self.pick(&["0", "1", "3", "(-2)", "NULL"]).into(),
            4 | 5 => {
                format!("({} {} {})", self.whole(depth - 1), self.pick(&["+", "-", "*", "%"]), self.whole(depth - 1))
            }
            6 => format!("{}({}, {})", self.pick(&["coalesce", "nullif"]), self.whole(depth - 1), self.whole(0)),
            7 => format!(
                "CASE WHEN {} THEN {} ELSE {} END",
                self.condition(depth - 1),
                self.whole(0),
                self.whole(depth - 1)
            ),
            8 => format!(
                "CASE {} WHEN 1 THEN length({}) WHEN {} THEN abs({}) END",
                self.whole(0),
                self.text(),
                self.whole(0),
                self.whole(0)
            ),
            9 => self.subquery(depth, |this, own| format!("{}({own}.b)", this.pick(&["sum", "min", "max", "count"]))),
            _ => format!("({})", self.condition(depth - 1)),
        }
    }

    fn number(&mut self, depth: u8) -> String {
        match self.random.u8(..5) {
            0 => self.column(&["r"]),
            1 => format!("({} * 1.0 / {})", self.whole(depth), self.whole(0)),
            _ => self.whole(depth),
        }
    }

    fn text(&mut self) -> String {
        match self.random.u8(..6) {
            0 => self.pick(&["'ab'", "'b'"]).into(),
            1 => format!("substr({} || 'a', {}, 2)", self.column(&["s"]), self.pick(&["1", "2"])),
            _ => self.column(&["s"]),
        }
    }

    fn condition(&mut self, depth: u8) -> String {
        let (comparison, not) = (self.pick(&["=", "=", "<>", "<", "<=", ">", ">="]), self.pick(&["", "NOT"]));
        match self.random.u8(..if depth == 0 { 7 } else { 14 }) {
            0 | 1 => format!("{} {comparison} {}", self.column(&["a", "b", "r"]), self.number(depth)),
            2 => format!("{} {comparison} {}", self.text(), self.text()),
            3 => format!("{} IS {not} NULL", self.number(depth)),
            4 => format!("{} {not} LIKE {}", self.text(), self.pick(&["'a%'", "'%b'", "'_'", "'%a%b_'"])),
            5 => format!("{} {not} BETWEEN {} AND {}", self.number(0), self.whole(0), self.number(0)),
            6 => format!("{} {not} IN ({}, {}, 2)", self.number(0), self.whole(0), self.whole(0)),
            7..10 => format!(
                "{not} ({} {} {})",
                self.condition(depth - 1),
                self.pick(&["AND", "AND", "OR"]),
                self.condition(depth - 1)
            ),
            10 => format!("{not} EXISTS {}", self.subquery(depth, |_, _| "*".into())),
            11 => format!(
                "({}, {}) {not} IN {}",
                self.whole(0),
                self.text(),
                self.subquery(depth, |_, own| format!("{own}.a, {own}.s"))
            ),
            _ => format!(
                "{} {not} IN {}",
                self.number(0),
                self.subquery(depth, |this, own| format!("{own}.{}", this.pick(&["a", "r"])))
            ),
        }
    }

    /// A table under a new alias, which becomes visible.
    fn relation(&mut self) -> String {
        let relation = self.pick(&["t", "u", "v", "t", "(SELECT DISTINCT a, b + 1 AS b, r, s FROM u WHERE a < 4)"]);
        self.aliases += 1;
        self.visible.push(format!("x{}", self.aliases));
        format!("{relation} x{}", self.aliases)
    }

    fn filter(&mut self, depth: u8) -> String {
        if self.random.u8(..4) == 0 { String::new() } else { format!("WHERE {}", self.condition(depth)) }
    }

    fn subquery(&mut self, depth: u8, items: impl FnOnce(&mut Self, &str) -> String) -> String {
        let relation = self.relation();
        let own = format!("x{}", self.aliases);
        let query = format!("(SELECT {} FROM {relation} {})", items(self, &own), self.filter(depth - 1));
        self.visible.pop();
        query
    }

    /// Its results are a number, a text and a number.
    fn select(&mut self) -> String {
        self.visible.clear();
        let mut from = self.relation();
        for _ in 0..self.random.u8(..5).saturating_sub(2) {
            from += &format!(" {} {} ON {}", self.pick(&["JOIN", "LEFT JOIN"]), self.relation(), self.condition(1));
        }
        let (filter, distinct) = (self.filter(2), self.pick(&["", "", "DISTINCT"]));
        let total = format!(
            "{}({distinct} {} + {})",
            self.pick(&["sum", "avg", "min", "max", "count"]),
            self.column(&["a", "r"]),
            self.whole(0)
        );
        match self.random.u8(..4) {
            0 => format!(
                "SELECT count(*), min({} || {}), {total} FROM {from} {filter}",
                self.column(&["s"]),
                self.text()
            ),
            1 => {
                let (key, text, least) =
                    (self.column(&["a", "b"]) + self.pick(&["", " % 2"]), self.column(&["s"]), self.random.u8(..3));
                format!(
                    "SELECT {key} + 1, {text}, {total} FROM {from} {filter} GROUP BY {key}, {text} HAVING count(*) > {least}"
                )
            }
            _ => {
                format!("SELECT {distinct} {}, {}, {} FROM {from} {filter}", self.whole(2), self.text(), self.number(1))
            }
        }
    }

    fn query(&mut self) -> String {
        let mut query = self.select();
        for _ in 0..self.random.u8(..8).saturating_sub(5) {
            query += &format!(" {} {}", self.pick(&["UNION", "UNION ALL", "EXCEPT", "INTERSECT"]), self.select());
        }
        let limit = self.pick(&["", "", "LIMIT 3", "LIMIT 5 OFFSET 2"]);
        format!("{query} ORDER BY 2 {} NULLS LAST, 1 NULLS FIRST, 3 DESC NULLS LAST {limit}", self.pick(&["", "DESC"]))
    }

    fn rows(&mut self, table: &str, count: usize) -> String {
        let wholes = ["0", "1", "2", "3", "4", "-1", "NULL"];
        let mut row = |_| {
            let (real, text) = (
                self.pick(&["0.5", "2.0", "-1.25", "3.0", "NULL"]),
                self.pick(&["'a'", "'ab'", "'b'", "'bab'", "NULL"]),
            );
            format!("({}, {}, {real}, {text})", self.pick(&wholes), self.pick(&wholes))
        };
        format!("INSERT INTO {table} VALUES {}", (0..count).map(&mut row).collect::<Vec<_>>().join(", "))
    }

    /// SQLite's `UPDATE` lets a subquery see rows that it has changed, so none is written there.
    fn change(&mut self) -> String {
        let table = self.pick(&["t", "u"]);
        self.visible = vec![table.into()];
        match self.random.u8(..3) {
            0 => format!(
                "UPDATE {table} SET a = {} % 5, b = {}, s = {} {}",
                self.whole(0),
                self.whole(0),
                self.text(),
                self.filter(0)
            ),
            1 => format!("DELETE FROM {table} WHERE {}", self.condition(0)),
            _ => self.rows(table, 5),
        }
    }
}

fn rows_of(connection: &Connection, query: &str) -> Vec<String> {
    let cell = |value: ValueRef| match value {
        ValueRef::Integer(whole) => whole.to_string(),
        ValueRef::Real(real) => real.to_string(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let mut statement = connection.prepare(query).unwrap();
    let rows = statement.query_map([], |row| Ok([0, 1, 2].map(|column| cell(row.get_ref_unwrap(column))).join(",")));
    rows.unwrap().map(Result::unwrap).collect()
}

#[test]
fn plain_sql_agrees_with_sqlite() {
    let mut rows_seen = 0;
    for seed in 0..8 {
        let mut writer = Writer { random: Rng::with_seed(seed), visible: vec![], aliases: 0 };
        let connection = Connection::open_in_memory().unwrap();
        let mut program = String::new();
        for (table, index) in [("t", "BTREE(a) BTREE(r) BTREE(s)"), ("u", "MEMORY"), ("v", "")] {
            connection.execute_batch(&format!("CREATE TABLE {table}(a Int, b Int, r Real, s Text)")).unwrap();
            program += &format!("TABLE {table}(a Int, b Int, r Real, s Text) {index};\n");
        }
        let mut changes = vec![writer.rows("t", 16), writer.rows("u", 11), writer.rows("v", seed as usize % 3 + 1)];
        let mut expected = vec![];
        for _ in 0..100 {
            for change in changes.drain(..) {
                connection.execute_batch(&change).unwrap();
                program += &format!("{change};\n");
            }
            let query = writer.query();
            program += &format!("{query};\n");
            expected.push((rows_of(&connection, &query), query));
            changes.extend((writer.random.u8(..8) == 0).then(|| writer.change()));
        }
        let found = tables(&program, &[]);
        assert_eq!(found.len(), expected.len());
        for (found, (expected, query)) in found.iter().zip(&expected) {
            assert_close(found, expected, &format!("seed {seed}: {query}"));
            rows_seen += found.len();
        }
    }
    assert!(rows_seen > 2000, "{rows_seen} rows say too little");
}
