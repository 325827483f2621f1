//! PostgreSQL as an engine, as a source and as a place to publish.

use std::os::unix::fs::PermissionsExt;

use super::server::Server;
use super::{assert_agrees, assert_runs_everything, everything};
use crate::sandbox::Sandbox;

const DOUBLED: &str = "cube X(k: text) -> v from values ((\"a\", 1), (\"b\", 2))\nY := X * 2\n";

#[test]
fn postgres_runs_every_operator() {
    let server = Server::start();
    assert_runs_everything(
        &Sandbox::new(&[("main.exl", &everything(20)), ("exl.toml", &server.settings())]),
        "postgres",
    );
    assert_eq!(server.query("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), "0");
}

#[test]
fn a_step_that_overflows_runs_embedded() {
    let server = Server::start();
    let program = "cube X(k: int) -> v from values ((1, 1e200), (2, 1e-200), (3, 3))\nY := X * X\nZ := Y + 1";
    let sandbox = Sandbox::new(&[("main.exl", program), ("exl.toml", &server.settings())]);
    let places = assert_agrees(&sandbox, "postgres", &["--all"]);
    assert_eq!(places, ["ran embedded (postgres: value out of range: overflow): Y", "ran on postgres: Z"]);
}

#[test]
fn a_cube_reads_a_table_or_a_view() {
    let server = Server::start();
    server.query(
        "CREATE SCHEMA raw;
         CREATE TABLE raw.\"Sales\" (shop varchar(9), \"Day\" date, amount numeric);
         INSERT INTO raw.\"Sales\" VALUES ('a', '2020-01-05', 1.125), ('a', '2020-01-06', 2), ('b', '2020-02-01', NULL);
         CREATE VIEW prices AS SELECT ' a ' AS shop, '2020M01' AS month, 10 AS price",
    );
    let program = r#"
        cube SALES(shop: text, month: month = "Day") -> amount from table "raw.Sales" combine sum
        cube prices(shop: text, month: month) -> price from table "prices"
        WORTH := SALES * prices
    "#;
    let sandbox = Sandbox::new(&[("main.exl", program), ("exl.toml", &server.settings())]);
    assert_eq!(assert_agrees(&sandbox, "postgres", &[]), ["read by postgres: SALES", "ran on postgres: WORTH"]);
    assert_eq!(assert_agrees(&sandbox, "duckdb", &[]), ["ran on duckdb: WORTH"]);
    assert_eq!(sandbox.read("found/WORTH.csv"), "shop,month,value\na,2020-01,31.25\n");

    sandbox.write("main.exl", program.replace("combine sum", ""));
    let said = sandbox.fails(&["run", "--engine", "postgres"]).stderr;
    assert!(said.contains("raw.Sales") && said.contains("2020-01") && said.contains("combine"), "{said}");
    sandbox.write("main.exl", program.replace("raw.Sales", "raw.gone"));
    assert!(sandbox.fails(&["run"]).stderr.contains("no table or view raw.gone"));
}

#[test]
fn publishing_replaces_only_its_own_tables_and_all_or_none() {
    let server = Server::start();
    let sandbox =
        Sandbox::new(&[("main.exl", DOUBLED), ("exl.toml", &format!("{}publish = \"figures\"", server.settings()))]);
    sandbox.succeeds(&["run"]);
    server.query("CREATE VIEW total AS SELECT sum(value) FROM figures.\"Y\"; CREATE TABLE figures.\"Z\" AS SELECT 7");
    assert_eq!(server.query("TABLE total"), "6");
    sandbox.write("main.exl", DOUBLED.replace("* 2", "* 3"));
    sandbox.succeeds(&["run", "--engine", "postgres"]);
    assert_eq!(server.query("TABLE total"), "9");

    sandbox.write("main.exl", format!("{DOUBLED}Z := X + 1"));
    assert!(sandbox.fails(&["run"]).stderr.contains("no run of exl made it"));
    sandbox.write("main.exl", format!("{DOUBLED}assert small: Y < 3"));
    sandbox.fails(&["run"]);
    assert_eq!((server.query("TABLE total"), server.query("TABLE figures.\"Z\"")), ("9".into(), "7".into()));
    assert_eq!(sandbox.read("out/Y.csv"), "k,value\na,3\nb,6\n");
}

#[test]
fn tls_and_passwords_follow_the_usual_variables() {
    let server = Server::start();
    server.query("ALTER ROLE tester PASSWORD 'sesame:1'");
    let sandbox = Sandbox::new(&[("main.exl", DOUBLED), ("passwords", "127.0.0.1:*:*:tester:sesame\\:1\n")]);
    std::fs::set_permissions(sandbox.path("passwords"), PermissionsExt::from_mode(0o600)).unwrap();
    let [authority, stranger] =
        ["authority.crt", "stranger.crt"].map(|name| server.folder().join(name).display().to_string());
    let connects = |variables: &[(&str, &str)]| {
        let mut command = sandbox.command(&["run", "--engine", "postgres"]);
        command.env_clear().env("HOME", sandbox.root()).env("PGPORT", server.port.to_string());
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGUSER", "tester"),
            ("PGDATABASE", "postgres"),
            ("PGPASSFILE", "passwords"),
        ]);
        let output = command.envs(variables.iter().copied()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!said.contains("sesame") && (output.status.success() || said.contains("cannot connect")), "{said}");
        output.status.success()
    };
    assert!(connects(&[]));
    assert!(connects(&[("PGPASSFILE", "none"), ("PGPASSWORD", "sesame:1"), ("PGSSLMODE", "require")]));
    assert!(!connects(&[("PGPASSWORD", "sesame:2")]));
    assert!(!connects(&[("PGSSLMODE", "disable")]));
    assert!(connects(&[("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", &authority)]));
    assert!(!connects(&[("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", &stranger)]));
    for (mode, is_accepted) in [("verify-ca", true), ("verify-full", false)] {
        let other_name = [("PGHOST", "localhost"), ("PGHOSTADDR", "127.0.0.1"), ("PGPASSWORD", "sesame:1")];
        assert_eq!(
            connects(&[&other_name[..], &[("PGSSLMODE", mode), ("PGSSLROOTCERT", &authority)]].concat()),
            is_accepted
        );
    }
}
