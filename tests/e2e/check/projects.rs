//! Which files make a project, and program files as they are really saved.

use super::found;
use crate::sandbox::Sandbox;

#[test]
fn settings_join_subfolders_and_other_folders_stand_alone() {
    let sandbox = Sandbox::new(&[
        ("joined/exl.toml", ""),
        ("joined/a.exl", "A := 1"),
        ("joined/deep/b.exl", "B := A"),
        ("joined/inner/exl.toml", ""),
        ("joined/inner/c.exl", "C := A"),
        ("loose/a.exl", "A := 1"),
        ("loose/deep/b.exl", "B := A"),
    ]);
    assert_eq!(
        found(&sandbox, 1, "."),
        ["joined/inner/c.exl:1 error unknown-name", "loose/deep/b.exl:1 error unknown-name"]
    );
    assert_eq!(found(&sandbox, 0, "joined/deep/b.exl"), [""; 0]);
}

#[test]
fn the_later_file_holds_the_duplicate() {
    let sandbox = Sandbox::new(&[("b.exl", "A := 2"), ("a.exl", "\n\nA := 1")]);
    assert_eq!(found(&sandbox, 1, "."), ["b.exl:1 error duplicate-definition"]);
}

#[test]
fn every_way_to_end_a_line_counts_the_same_lines() {
    for newline in ["\n", "\r\n", "\r"] {
        let sandbox = Sandbox::new(&[("main.exl", &["A := 1 // one", "", "B :=\u{a0}C", ""].join(newline))]);
        assert_eq!(found(&sandbox, 1, "."), ["main.exl:3 error unknown-name"]);
        assert!(sandbox.fails(&["check"]).stdout.contains("main.exl:3:6"), "{newline:?}");
    }
}

#[test]
fn a_file_in_another_encoding_gets_one_error() {
    let sandbox = Sandbox::new(&[]);
    let utf16: Vec<u8> = "\u{feff}A := 1\nB := A\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, line) in [(&b"A := 1\nCitt\xe0 := A\nB := Citt\xe0\n"[..], 2), (&utf16, 1)] {
        sandbox.write("main.exl", bytes);
        assert_eq!(found(&sandbox, 1, "."), [format!("main.exl:{line} error syntax")]);
    }
}

#[test]
fn a_path_that_is_not_there_is_an_error() {
    assert!(Sandbox::new(&[]).fails(&["check", "nowhere"]).stderr.contains("cannot open nowhere"));
}
