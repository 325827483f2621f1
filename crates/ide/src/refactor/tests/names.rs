use super::{references, refuses, renames};

#[test]
fn a_cube_is_renamed_in_every_file_but_not_where_a_dimension_or_a_parameter_hides_it() {
    renames(
        "net income",
        r#"cube [k→`net income`](x: text) -> v from "k.csv"
cube B(k: text) -> v from "b.csv"
//- other.exl
def f(k) := k * 2
C := filter(B, k = "a") * sum(f([|k→`net income`])) // k
assert positive: [k→`net income`] > 0
output C, [k→`net income`]
"#,
    );
}

#[test]
fn a_cube_is_renamed_in_broken_statements_too() {
    renames("B", "[|A→B] := 1\nC := ([A→B] +\nD := nothing([A→B], ([A→B], 2))");
}

#[test]
fn a_cube_stays_pinned_to_its_engine() {
    renames("net pay", "[|A→`net pay`] := 1\n//- exl.toml\nengines.[A→\"net pay\"] = \"duckdb\"\n");
}

#[test]
fn a_duplicate_is_renamed_alone() {
    renames("B", "A := 1\n[|A→B] := 2\nC := A");
}

#[test]
fn backticks_are_optional_and_added_to_reserved_words() {
    renames("`B`", "[`a |b`→B] := 1\nC := [`a b`→B]");
    renames("test", "[|A→`test`] := 1\nC := [A→`test`]");
    renames("abc", "[|ABC→abc] := 1\nC := [ABC→abc]");
}

#[test]
fn defs_their_parameters_and_checks() {
    renames("twice", "def [f→twice](X) := X * 2\ndef g(X) := [f→twice](X)\nf := [|f→twice](1) + g(2)");
    renames("key", "cube A(k: text) -> v from \"a\"\ndef f(X, [n→key]) := rename(X, k as [|n→key])\nn := f(A, j)");
    renames("fine", "A := 1\nassert [|A→fine]: A > 0");
}

#[test]
fn a_parameter_is_renamed_in_paths() {
    let program = "param [|REF→MONTH]: month = \"2024-01\"\n\
                   cube A(k: text) -> v from \"{[REF→MONTH]}.csv\" where m = [REF→MONTH]\nB := A";
    renames("MONTH", program);
    refuses("the month", "param |P: text\ncube A(k: text) -> v from \"{P}.csv\"", "in a path of `A`");
    refuses("code", "param |P: text\ncube A(k: text = code) -> v from \"a.csv\"", "would become this parameter");
}

#[test]
fn a_mapping_keeps_its_column_and_the_dimensions_named_after_it() {
    renames(
        "zone",
        r#"mapping [|area→zone](geo: text) -> text[→ = "area"] from "m.csv"
cube A(geo: text) -> v from "a.csv"
T := sum(A, group by [area→zone](geo)[→ as area])
U := sum(filter(A, [area→zone](geo) = "EU"), group by [area→zone](geo) as z)
S := A / spread([→rename(]T[→, area as zone)], A)
"#,
    );
}

#[test]
fn clashes_are_refused() {
    refuses("B", "|A := 1\nB := 2", "already defined");
    refuses("b", "|A := 1\nB := 2", "only in case");
    refuses("Sum", "def |f(X) := X", "built-in");
    refuses("a`b", "|A := 1", "backtick");
    refuses(" ", "|A := 1", "one line");
    refuses("x", "A := |sum(1)", "built in");
    refuses("x", "A := |B", "not defined");
    refuses("x", "A := |1", "nothing to rename");
    refuses("B", "B := 1\ndef f(|X) := X * B", "already means");
}

#[test]
fn a_name_that_would_be_hidden_is_refused() {
    refuses("X", "|B := 3\ndef f(X) := X * B\nC := f(2)", "figures would change");
    refuses("n", "cube A(n: int) -> v from \"a\"\n|N := 3\nC := filter(A, N > 1)", "figures would change");
}

#[test]
fn references_of_a_name() {
    let program = "A := 1\nB := |A + A\n//- other.exl\nC := A\n";
    assert_eq!(references(program, false), "‹‹A›› := 1\nB := ‹A› + ‹A›\n//- other.exl\nC := ‹A›\n");
    assert_eq!(references(program, true), "‹‹A›› := 1\nB := ‹A› + ‹A›\n//- other.exl\nC := A\n");
    assert_eq!(references("def f(X) := |X\nX := 1", false), "def f(‹‹X››) := ‹X›\nX := 1");
}

#[test]
fn an_attribute_is_followed_into_its_readers_and_the_tables_read_with_it() {
    renames(
        "code",
        r#"cube A(id: text[→ = "code"]) -> n from one, two where [id→"code"] <> "x"
cube B(k: text = ["ID"→"code"]) -> n from one
cube C[→(id: text = "code") -> n] from one
D := sum(A) + sum(B) + sum(C)
//- one.wrangle
from "one.json"
"[|id→code]" << "a"
"n" << t"[id→code]" -> length
//- two.wrangle
from "two.json"
"[id→code]" << "b"
"n" << 1
//- later.wrangle
from two
"both" << struct([→"id" << ]t"[id→code]")
"#,
    );
    refuses("n", "//- one.wrangle\n\"|id\" << 1\n\"n\" << 2\n", "already");
    refuses(
        "k",
        "cube A(id: int) -> v from one, \"a.csv\"\n//- one.wrangle\n\"|id\" << 1\n\"v\" << 2\n",
        "from a file",
    );
}
