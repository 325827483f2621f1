//! `exl run`, `exl test` and `exl preview` on the embedded engine.

mod aggregates;
mod checks;
#[cfg(unix)]
mod hard_use;
mod large;
mod limits;
mod publishing;
mod series;
mod tuples;

use crate::sandbox::Sandbox;

/// Declarations, and the files that they read.
struct Data<'a> {
    declarations: &'a str,
    files: &'a [(&'a str, &'a str)],
}

impl Data<'_> {
    fn project(&self, statements: &str) -> Sandbox {
        let sandbox = Sandbox::new(self.files);
        sandbox.write("main.exl", format!("{statements}\n{}", self.declarations));
        sandbox.write("exl.toml", "[lints]\nunused = \"allow\"\nnot-composable = \"allow\"");
        sandbox
    }

    /// Checks an expression's rows, written with a space between them, and returns the run's notes.
    #[track_caller]
    fn gives(&self, expression: &str, rows: &str) -> String {
        let sandbox = self.project(&format!("R := {expression}"));
        let notes = sandbox.succeeds(&["run"]).stderr;
        assert_eq!(sandbox.read("out/R.csv").lines().skip(1).collect::<Vec<_>>().join(" "), rows, "{expression}");
        notes
    }

    #[track_caller]
    fn refuses(&self, expression: &str, message: &str) {
        let sandbox = self.project(&format!("R := {expression}"));
        says(&sandbox.fails(&["run"]).stderr, message);
        assert!(!sandbox.path("out/R.csv").exists());
    }
}

#[track_caller]
fn says(output: &str, part: &str) {
    assert!(output.contains(part), "expected {part:?} in:\n{output}");
}
