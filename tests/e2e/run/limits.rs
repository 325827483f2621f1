use super::{Data, says};

const ONE: Data = Data { declarations: "cube S0(k: text) -> v from values ((\"a\", 1))", files: &[] };

#[test]
fn a_chain_of_ten_thousand_statements_is_ordinary() {
    let chain: String = (1..=10_000).map(|link| format!("S{link} := S{} + 1\n", link - 1)).collect();
    let project = ONE.project(&chain);
    project.succeeds(&["run"]);
    assert_eq!(project.read("out/S10000.csv"), "k,value\na,10001\n");
}

#[test]
fn a_sum_of_five_thousand_terms_is_ordinary() {
    let terms: Vec<String> = (1..=5000).map(|term| format!("S0 * {term}")).collect();
    ONE.gives(&terms.join(" + "), "a,12502500");
}

/// Series that have the first and the last day of the calendar, and nothing between.
fn sparse_series(count: usize) -> String {
    "k,d,v\n".to_owned() + &(0..count).map(|k| format!("{k},0001-01-01,1\n{k},9999-12-31,2\n")).collect::<String>()
}

const SPARSE: &str = "cube X(k: int, d: day) -> v from \"x.csv\"";

#[test]
fn too_many_added_keys_are_refused() {
    let data = Data { declarations: SPARSE, files: &[("x.csv", &sparse_series(28))] };
    for expression in ["fill(X)", "interpolate(X)", "densify(X, 0)"] {
        data.refuses(expression, "would add 102,257,596 keys, and the limit is 100,000,000 keys");
    }
    data.gives("count(fill(X, max_gap = 1000))", "56");
}

#[cfg(target_os = "linux")]
#[test]
fn data_that_does_not_fit_is_an_error() {
    let project = Data { declarations: SPARSE, files: &[("x.csv", &sparse_series(27))] }.project("R := fill(X)");
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -v 400000 && exec \"$0\" run", env!("CARGO_BIN_EXE_exl")]);
    let output = capped.current_dir(project.root()).env("RAYON_NUM_THREADS", "2").output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    says(&String::from_utf8_lossy(&output.stderr), "does not fit in memory\nhelp: cubes larger than memory");
    assert_eq!(std::fs::read_dir(project.path("out")).unwrap().count(), 0);
}
