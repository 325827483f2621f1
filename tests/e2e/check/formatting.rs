use crate::sandbox::Sandbox;

#[test]
fn programs_are_rewritten_in_place_with_their_line_ends() {
    let sandbox = Sandbox::new(&[
        ("exl.toml", "[lints]\nunused='allow'"),
        ("main.exl", "\u{feff}A:=sum( B,group by k )*2   // kept\r\nC:=( 1+\r\nD:=1"),
        ("deep/feed.wrangle", "\"a\"<<t\"x\"->toInt"),
    ]);
    sandbox.succeeds(&["fmt"]);
    assert_eq!(sandbox.read("main.exl"), "\u{feff}A := sum(B, group by k) * 2 // kept\r\nC:=( 1+\r\nD := 1\r\n");
    assert_eq!(sandbox.read("deep/feed.wrangle"), "\"a\" << t\"x\" -> toInt\n");
    assert_eq!(sandbox.read("exl.toml"), "[lints]\nunused='allow'");
    assert_eq!(sandbox.succeeds(&["fmt", "--check"]).stderr, "");
}

#[test]
fn check_names_the_files_and_changes_none() {
    let sandbox = Sandbox::new(&[("a.exl", "A:=1\n"), ("b.exl", "B := 1\n")]);
    assert_eq!(sandbox.fails(&["fmt", "--check"]).stderr, "a.exl is not formatted\n");
    assert_eq!(sandbox.read("a.exl"), "A:=1\n");
}

#[test]
fn one_file_leaves_the_rest_of_its_project_alone() {
    let sandbox = Sandbox::new(&[("a.exl", "A:=1\n"), ("b.exl", "B:=1\n")]);
    sandbox.succeeds(&["fmt", "b.exl"]);
    assert_eq!([sandbox.read("a.exl"), sandbox.read("b.exl")], ["A:=1\n", "B := 1\n"]);
}

#[test]
fn a_file_that_is_not_text_is_left_as_it_is() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("a.exl", b"Citt\xe0:=1");
    assert!(sandbox.fails(&["fmt"]).stderr.contains("cannot read a.exl"));
    assert_eq!(std::fs::read(sandbox.path("a.exl")).unwrap(), b"Citt\xe0:=1");
}
