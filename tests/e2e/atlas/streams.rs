//! Pipes that stay open.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::project;
use crate::sandbox::Sandbox;

struct Pipe {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    _folder: Sandbox,
}

impl Pipe {
    fn open(statements: &str) -> Pipe {
        let folder = project(&format!("STREAM s(k Text, v Int) SOURCE input;\n{statements}"), &[]);
        let mut command = folder.command(&["atlas", "main.atlas", "--source", "input=-"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        Pipe { child, output, _folder: folder }
    }

    /// Waits for this many lines in answer.
    fn send(&mut self, text: &str, lines: usize) -> Vec<String> {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
        self.output.by_ref().take(lines).map(Result::unwrap).collect()
    }

    fn close(mut self) -> String {
        drop(self.child.stdin.take());
        let rest: Vec<String> = self.output.map(Result::unwrap).collect();
        assert!(self.child.wait().unwrap().success());
        rest.join(" ")
    }
}

#[test]
fn each_row_comes_out_before_the_next_goes_in() {
    let mut pipe = Pipe::open("SELECT k, sum(v) AS total FROM s [PARTITION BY k RANGE 1 HOUR PRECEDING]");
    assert_eq!(pipe.send("k,v\n", 0), [""; 0]);
    assert_eq!(pipe.send("a,1\n", 2), ["k,total", "a,1"]);
    assert_eq!(pipe.send("b,2\na,", 1), ["b,2"]);
    assert_eq!(pipe.send("4\n", 1), ["a,5"]);
    assert_eq!(pipe.close(), "");
}

#[test]
fn a_limit_or_a_bad_cell_ends_the_run_while_the_pipe_is_open() {
    for (statement, input, status) in [("SELECT v FROM s LIMIT 2", "a,2\n", 0), ("SELECT v FROM s", "a,x\n", 1)] {
        let mut pipe = Pipe::open(statement);
        assert_eq!(pipe.send("k,v\na,1\n", 2), ["v", "1"]);
        pipe.send(input, 0);
        let _open = pipe.child.stdin.take();
        assert_eq!(pipe.child.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn several_queries_share_one_pass() {
    let mut pipe = Pipe::open(
        "TABLE big(v Int);
        SELECT v FROM s;
        SELECT 0 AS between_them;
        INSERT INTO big SELECT v FROM s WHERE v > 1;
        SELECT max(total) AS most FROM (SELECT sum(v) AS total FROM s [ROWS 2 PRECEDING] LIMIT 2);
        SELECT v FROM big",
    );
    assert_eq!(pipe.send("k,v\na,1\n", 2), ["v", "1"]);
    assert_eq!(pipe.send("a,2\na,3\n", 2), ["2", "3"]);
    assert_eq!(pipe.close(), " between_them 0  most 3  v 2 3");
}

#[test]
fn a_pipe_that_is_needed_twice_in_one_query_is_kept() {
    let mut pipe = Pipe::open("SELECT v FROM s WHERE v > (SELECT avg(v) FROM s)");
    pipe.send("k,v\na,1\nb,5\n", 0);
    assert_eq!(pipe.close(), "v 5");
}
